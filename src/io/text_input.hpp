// A text file as blocks of whole lines, however it was saved: gzipped or plain, UTF-8 or UTF-16,
// with LF, CRLF or CR. Only one block is in memory at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "io/system_file.hpp"

namespace libspla::core::io {

inline std::string input_name(const std::string &path) {
  return path == "-" ? "standard input" : path;
}

class TextInput {
 public:
  // "-" is standard input.
  explicit TextInput(const std::string &path);

  const std::string &name() const { return name_; }

  // The number of the last line consumed.
  int64_t line() const { return line_; }

  // The next whole lines, valid until the next call. Empty at the end of the file.
  std::string_view peek();

  // Moves past the first `bytes` of peek(), which hold `lines` lines.
  void consume(size_t bytes, int64_t lines);

  // Gzip data may unpack to only so much text for each entry that it has held so far.
  void note_entries(int64_t entries) { entries_ = entries; }

  template <class... Parts>
  [[noreturn]] void refuse(int64_t line, const Parts &...parts) const {
    fail(SPLA_ERROR_DATA, name_, ", line ", line, ": ", parts...);
  }

 private:
  enum class Encoding { bytes, utf16_little, utf16_big };

  void read_start();
  void refuse_if_inflated() const;
  void fill();
  size_t read(char *destination, size_t bytes);
  size_t narrow_utf16(char *units, size_t bytes) const;
  void find_whole_lines();

  std::string name_;
  GzFile file_;
  std::unique_ptr<char[]> buffer_;
  Encoding encoding_ = Encoding::bytes;
  size_t consumed_ = 0;  // consumed_ <= whole_ <= filled_
  size_t whole_ = 0;
  size_t filled_ = 0;
  bool at_end_ = false;
  int64_t line_ = 0;
  int64_t passed_bytes_ = 0;  // before the buffer
  int64_t entries_ = 0;
};

// Removes the first line from `lines`, and returns it without its LF.
inline std::string_view take_line(std::string_view &lines) {
  const size_t end = lines.find('\n');
  const std::string_view line = lines.substr(0, end);
  lines.remove_prefix(end == std::string_view::npos ? lines.size() : end + 1);
  return line;
}

}  // namespace libspla::core::io
