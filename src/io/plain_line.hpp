// The quick way through a line of plainly written numbers, which nearly every line is. It needs no
// search for the line's end and explains nothing: a line that it declines goes to LineScanner.
#pragma once

#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace libspla::core::io {

// Each `take` is false, and leaves this object spoilt, unless it finds just what it names.
class PlainLine {
 public:
  // The line is the first of `lines`, which must end in LF: that stops every scan.
  explicit PlainLine(std::string_view lines) : at_(lines.data()), end_(at_ + lines.size()) {}

  // A number from 1 to `limit`, stored less one.
  bool take_index(int64_t limit, int32_t &index) {
    skip_blanks();
    if (end_ - at_ < 8) return false;
    int64_t number = take_up_to_eight_digits();
    while (is_digit(*at_) && number <= limit) number = 10 * number + (*at_++ - '0');
    index = static_cast<int32_t>(number - 1);
    return number >= 1 && number <= limit && take_word_end();
  }

  bool take_value(double &value) {
    skip_blanks();
    const auto [stop, problem] = std::from_chars(at_, end_, value);
    at_ = stop;
    return problem == std::errc() && take_word_end();
  }

  bool take_line_end() {
    skip_blanks();
    return *at_++ == '\n';
  }

  std::string_view rest() const { return {at_, static_cast<size_t>(end_ - at_)}; }

 private:
  static bool is_digit(char character) { return character >= '0' && character <= '9'; }
  static bool is_blank(char character) {
    return character == ' ' || character == '\t' || character == '\r';
  }

  void skip_blanks() {
    while (is_blank(*at_)) ++at_;
  }

  bool take_word_end() {
    if (*at_ == '\n') return true;
    return is_blank(*at_++);
  }

  // In one word, as a loop over digits mispredicts its end whenever lengths vary. Zero for none.
  int64_t take_up_to_eight_digits() {
    constexpr uint64_t each_byte = 0x0101010101010101;
    uint64_t digits = 0;
    std::memcpy(&digits, at_, sizeof digits);
    if constexpr (std::endian::native == std::endian::big) digits = __builtin_bswap64(digits);
    digits ^= '0' * each_byte;
    const uint64_t above_nine = (digits | (digits + 6 * each_byte)) & (0xF0 * each_byte);
    const int count = std::countr_zero(above_nine) / 8;
    if (count == 0) return 0;
    at_ += count;
    // The shift drops what follows the number and pads it with zeros; then neighbours are joined.
    digits <<= 64 - 8 * count;
    digits = (10 * digits + (digits >> 8)) & 0x00FF00FF00FF00FF;
    digits = (100 * digits + (digits >> 16)) & 0x0000FFFF0000FFFF;
    return static_cast<int64_t>((10000 * digits + (digits >> 32)) & 0xFFFFFFFF);
  }

  const char *at_;
  const char *end_;
};

}  // namespace libspla::core::io
