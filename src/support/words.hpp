// Words and counts in the system's settings, read alike in every locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace libspla::core {

// Removes the text up to the first `separator` from `rest`, and returns it without the separator.
inline std::string_view take_until(std::string_view &rest, char separator) {
  const std::string_view word = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  return word;
}

// Nothing unless the word is a positive whole number, perhaps with blanks around it.
inline std::optional<int64_t> positive_count(std::string_view word) {
  constexpr std::string_view blanks = " \t\r\n";
  word.remove_prefix(std::min(word.find_first_not_of(blanks), word.size()));
  if (word.starts_with('+')) word.remove_prefix(1);
  const char *end = word.data() + (word.find_last_not_of(blanks) + 1);
  int64_t count = 0;
  if (std::from_chars(word.data(), end, count).ptr != end || count <= 0) return std::nullopt;
  return count;
}

}  // namespace libspla::core
