// How the command words things, and how it tells bad input from other failures.
#pragma once

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

namespace libspla::command {

// The user's mistake, in an argument or a file: the command exits with 2.
class BadInput : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[gnu::format(printf, 1, 2)]] std::string formatted(const char *format, ...);

// As "1,234,567".
std::string with_commas(int64_t count);

// As "1.2 MB".
std::string in_byte_units(int64_t bytes);

// A message of the library's without the name of the C function that leads it.
std::string without_function_name(std::string_view message);

// What went wrong, also where what() would only name a C++ class.
std::string explain(const std::exception &error);

// Writes one line to standard error.
void remark(const std::string &text);

}  // namespace libspla::command
