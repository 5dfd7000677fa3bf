// Numbers as text, whatever the locale.
#pragma once

#include <cstdint>

namespace libspla::core::io {

// The room that either function needs, as for -2.2250738585072014e-308.
inline constexpr int longest_number = 24;

// Both return the end of what they wrote.
char *format_integer(char *out, int64_t number);

// `number` is a value, or one part of a value, of the SPLA_TYPE_* `type`. It gets the fewest digits
// with which reading it as that type gives the same bits.
char *format_number(char *out, double number, int32_t type);

}  // namespace libspla::core::io
