#include "io/line_scanner.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace libspla::core::io {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_digit(char character) { return character >= '0' && character <= '9'; }

bool has(std::string_view word, std::string_view part) { return word.find(part) != npos; }

// Rewrites a plus sign and Fortran's exponents (1D-3, 1.0-100) as from_chars wants them.
std::string respell(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string plain(word);
  const size_t letter = plain.find_first_of("dD");
  if (letter != npos) plain[letter] = 'e';
  const size_t sign = plain.find_last_of("+-");
  if (sign != npos && sign > 0 && sign + 4 == plain.size() && is_digit(plain[sign - 1]) &&
      plain.find('.') < sign) {
    plain.insert(sign, 1, 'e');
  }
  return plain;
}

// For a number outside f64's range, which from_chars reports alike at both ends.
bool is_tiny(std::string_view plain) {
  const size_t letter = plain.find_first_of("eE");
  const std::string_view digits = plain.substr(0, letter);
  const auto point = static_cast<int64_t>(std::min(digits.find('.'), digits.size()));
  const auto leading = static_cast<int64_t>(digits.find_first_of("123456789"));
  int64_t exponent = 0;
  if (letter != npos) {
    const std::string_view power = plain.substr(letter + (plain[letter + 1] == '+' ? 2 : 1));
    if (std::from_chars(power.data(), power.data() + power.size(), exponent).ec != std::errc()) {
      return power.starts_with('-');
    }
  }
  return exponent < leading - point;
}

std::optional<double> parse_value(std::string_view word) {
  const std::string plain = respell(word);
  const char *end = plain.data() + plain.size();
  double value = 0;
  const auto [stop, problem] = std::from_chars(plain.data(), end, value);
  if (problem == std::errc::invalid_argument || stop != end) return std::nullopt;
  if (problem == std::errc()) return value;
  if (!is_tiny(plain)) bad_line(quote(word), " is too large for f64; write inf if that is meant");
  return plain.starts_with('-') ? -0.0 : 0.0;
}

// The cause of a bad word, where it is one that indices and values share.
const char *likely_cause(std::string_view word) {
  if (has(word, "\xE2\x88\x92") || has(word, "\xE2\x80\x93")) {
    return ": it has a typographic minus sign; write '-'";
  }
  if (has(word, "\x1B")) return ": it has a terminal's colour codes; save plain text";
  if (has(word, ";")) return ": separate numbers with spaces, not semicolons";
  if (has(word, ",")) return ": separate numbers with spaces, and use no commas";
  if (word.starts_with('"') || word.starts_with('\'')) return ": remove the quotation marks";
  if (word.find('\0') != npos) return ": the file is binary, or UTF-16 with no byte-order mark";
  return "";
}

bool has_decimal_comma(std::string_view word) {
  const size_t comma = word.find(',');
  return comma != npos && comma == word.rfind(',') && comma + 1 < word.size() &&
         is_digit(word[comma + 1]) && !has(word, ";") && word.find('.', comma) == npos;
}

}  // namespace

std::string quote(std::string_view word) {
  constexpr size_t longest = 40;
  std::string shown(word.substr(0, longest));
  std::ranges::replace_if(
      shown, [](char character) { return character < ' ' || character > '~'; }, '?');
  return text("'", shown, word.size() > longest ? "...'" : "'");
}

// Programs that save a whole table as floating point write indices as 1.000000e+00.
int64_t LineScanner::unusual_integer(std::string_view word, const char *role) {
  const std::optional<double> value = parse_value(word);
  if (!value || *value != std::floor(*value)) {
    bad_line("the ", role, " ", quote(word), " is not a whole number", likely_cause(word));
  }
  if (std::abs(*value) > 0x1p53) bad_line("the ", role, " ", quote(word), " is too large");
  if (word.ends_with(".000")) {
    bad_line("the ", role, " ", quote(word), " may have a thousands separator; write only digits");
  }
  return static_cast<int64_t>(*value);
}

double LineScanner::unusual_value(std::string_view word) {
  if (const std::optional<double> value = parse_value(word)) return *value;
  if (has_decimal_comma(word)) {
    bad_line(quote(word), " has a decimal comma; write a decimal point, as in 1.5, ",
             "and no thousands separator");
  }
  bad_line(quote(word), " is not a number", likely_cause(word));
}

}  // namespace libspla::core::io
