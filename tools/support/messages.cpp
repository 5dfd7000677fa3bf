#include "tools/support/messages.hpp"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <new>

namespace libspla::command {

std::string formatted(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = std::vsnprintf(nullptr, 0, format, arguments);
  va_end(arguments);
  std::string text(std::max(length, 0), '\0');
  va_start(arguments, format);
  std::vsnprintf(text.data(), text.size() + 1, format, arguments);
  va_end(arguments);
  return text;
}

std::string with_commas(int64_t count) {
  std::string text = std::to_string(count);
  for (auto position = std::ssize(text) - 3; position > 0; position -= 3) {
    text.insert(position, 1, ',');
  }
  return text;
}

std::string in_byte_units(int64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return formatted("%.2f GB", size / 1e9);
  if (size >= 1e6) return formatted("%.1f MB", size / 1e6);
  if (size >= 1e3) return formatted("%.1f kB", size / 1e3);
  return std::to_string(bytes) + " B";
}

std::string without_function_name(std::string_view message) {
  const size_t end = message.find_first_not_of("abcdefghijklmnopqrstuvwxyz_");
  if (message.starts_with("spla_") && end != message.npos && message.substr(end, 2) == ": ") {
    message.remove_prefix(end + 2);
  }
  return std::string(message);
}

std::string explain(const std::exception &error) {
  const bool too_large = dynamic_cast<const std::bad_alloc *>(&error) != nullptr ||
                         dynamic_cast<const std::length_error *>(&error) != nullptr;
  return too_large ? "out of host memory" : without_function_name(error.what());
}

void remark(const std::string &text) { std::fprintf(stderr, "spla: %s\n", text.c_str()); }

}  // namespace libspla::command
