#include "io/number_format.hpp"

#include <charconv>
#include <cmath>

#include "support/values.hpp"

namespace libspla::core::io {
namespace {

template <class Number, class... Style>
char *print(char *out, Number number, Style... style) {
  return std::to_chars(out, out + longest_number, number, style...).ptr;
}

double read_back(const char *begin, const char *end) {
  double number = 0;
  std::from_chars(begin, end, number);
  return number;
}

// Reading rounds twice, to f64 and then to f32, which misses f32's own shortest form of
// 7.038531e-26.
char *format_single(char *out, float number) {
  char *end = print(out, number);
  return static_cast<float>(read_back(out, end)) == number ? end : print(out, double{number});
}

template <class T>
char *format_half(char *out, double number) {
  constexpr int enough_digits = 5;
  for (int decimals = 0; decimals < enough_digits; ++decimals) {
    const double rounded =
        read_back(out, print(out, number, std::chars_format::scientific, decimals));
    if (widen(from_number<T>({rounded, 0})) == number) return print(out, rounded);
  }
  return print(out, number);
}

}  // namespace

char *format_integer(char *out, int64_t number) { return print(out, number); }

char *format_number(char *out, double number, int32_t type) {
  if (!std::isfinite(number)) return print(out, number);
  switch (type) {
    case SPLA_TYPE_F32:
    case SPLA_TYPE_COMPLEX64: return format_single(out, static_cast<float>(number));
    case SPLA_TYPE_F16: return format_half<Half>(out, number);
    case SPLA_TYPE_BF16: return format_half<BFloat>(out, number);
    default: return print(out, number);
  }
}

}  // namespace libspla::core::io
