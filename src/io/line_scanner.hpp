// The words and numbers of one line. Plain spellings take an inline path; rare ones, and the
// search for what is wrong with a bad one, are out of line.
#pragma once

#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/error.hpp"

namespace libspla::core::io {

// What is wrong with a line; whoever knows the line's number turns it into an Error.
struct BadLine : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Parts>
[[noreturn]] void bad_line(const Parts &...parts) {
  throw BadLine(text(parts...));
}

// The word in quotes, short and printable whatever the file holds.
std::string quote(std::string_view word);

class LineScanner {
 public:
  explicit LineScanner(std::string_view line) : at_(line.data()), end_(at_ + line.size()) {
    skip_blanks();
  }

  // Whether only a comment, if anything, is left. "#" needs a blank after it, so that a
  // spreadsheet's #N/A is an error and not a skipped line.
  bool done() const { return at_ == end_ || *at_ == '%' || (*at_ == '#' && ends_word(at_ + 1)); }

  // The next word, even in a comment; empty at the end of the line.
  std::string_view word() {
    const char *begin = at_;
    while (!ends_word(at_)) ++at_;
    const std::string_view result(begin, static_cast<size_t>(at_ - begin));
    skip_blanks();
    return result;
  }

  // `role` names the number in a message.
  int64_t integer(const char *role) {
    int64_t result = 0;
    return take_plain(result) ? result : unusual_integer(word(), role);
  }

  double value() {
    double result = 0;
    return take_plain(result) ? result : unusual_value(word());
  }

 private:
  static int64_t unusual_integer(std::string_view word, const char *role);
  static double unusual_value(std::string_view word);

  static bool is_blank(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
  }
  bool ends_word(const char *position) const { return position == end_ || is_blank(*position); }
  void skip_blanks() {
    while (at_ != end_ && is_blank(*at_)) ++at_;
  }

  template <class Number>
  bool take_plain(Number &number) {
    const auto [stop, problem] = std::from_chars(at_, end_, number);
    if (problem != std::errc() || !ends_word(stop)) return false;
    at_ = stop;
    skip_blanks();
    return true;
  }

  const char *at_;
  const char *end_;
};

}  // namespace libspla::core::io
