#include "io/text_input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <new>

namespace libspla::core::io {
namespace {

using namespace std::string_view_literals;

constexpr size_t block_mebibytes = 8;
constexpr size_t block_bytes = block_mebibytes << 20;
constexpr std::string_view no_break_space = "\xC2\xA0";

struct Container {
  size_t offset;
  std::string_view magic;
  const char *name;
};

// The collections hand out matrices in these, so people do pass them.
constexpr std::array containers{Container{257, "ustar\0"sv, "a tar archive"},
                                Container{257, "ustar  \0"sv, "a tar archive"},
                                Container{0, "PK\3\4", "a zip archive"},
                                Container{0, "BZh", "compressed with bzip2"},
                                Container{1, "7zXZ\0"sv, "compressed with xz"},
                                Container{0, "(\xB5/\xFD", "compressed with zstd"},
                                Container{0, "\x1F\x8B", "gzipped twice"}};

}  // namespace

TextInput::TextInput(const std::string &path)
    : name_(input_name(path)), buffer_(new char[block_bytes]) {
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_file("open", name_);
  file_.reset(gzdopen(descriptor, "rb"));
  if (!file_) {
    close(descriptor);
    throw std::bad_alloc();
  }
  gzbuffer(file_.get(), gz_buffer_bytes);
  read_start();
}

void TextInput::read_start() {
  filled_ = read(buffer_.get(), 2);
  const std::string_view mark(buffer_.get(), filled_);
  if (mark == "\xFF\xFE" || mark == "\xFE\xFF") {
    encoding_ = mark == "\xFF\xFE" ? Encoding::utf16_little : Encoding::utf16_big;
    filled_ = 0;
  }
  fill();
  const std::string_view start(buffer_.get(), filled_);
  for (const Container &container : containers) {
    if (start.size() > container.offset &&
        start.substr(container.offset).starts_with(container.magic)) {
      refuse(1, "the file is ", container.name, "; unpack it and pass the .mtx file");
    }
  }
  if (start.starts_with("\xEF\xBB\xBF")) consumed_ = 3;
  find_whole_lines();
}

std::string_view TextInput::peek() {
  if (consumed_ == whole_ && !at_end_) {
    passed_bytes_ += static_cast<int64_t>(whole_);
    refuse_if_inflated();
    filled_ -= whole_;
    std::memmove(buffer_.get(), buffer_.get() + whole_, filled_);
    consumed_ = 0;
    fill();
    find_whole_lines();
  }
  return {buffer_.get() + consumed_, whole_ - consumed_};
}

void TextInput::consume(size_t bytes, int64_t lines) {
  consumed_ += bytes;
  line_ += lines;
}

// Entries are bounded by memory, but a small file could unpack to blanks and comments for hours.
void TextInput::refuse_if_inflated() const {
  constexpr int64_t free_mebibytes = 64, bytes_for_entry = 256;
  if (passed_bytes_ <= (free_mebibytes << 20) + entries_ * bytes_for_entry ||
      gzdirect(file_.get()) != 0) {
    return;
  }
  refuse(line_, "the gzip data has unpacked to ", passed_bytes_ >> 20, " MiB with only ", entries_,
         " entries, and the limit is ", free_mebibytes, " MiB and ", bytes_for_entry,
         " bytes an entry; if you trust the file, unpack it with gunzip");
}

void TextInput::fill() {
  while (!at_end_ && block_bytes - filled_ >= 2) {
    char *space = buffer_.get() + filled_;
    const size_t whole_units = (block_bytes - filled_) / 2 * 2;
    const size_t bytes = read(space, whole_units);
    filled_ += encoding_ == Encoding::bytes ? bytes : narrow_utf16(space, bytes);
  }
}

size_t TextInput::read(char *destination, size_t bytes) {
  const int count = gzread(file_.get(), destination, static_cast<unsigned>(bytes));
  const int system_code = errno;
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) fail_file("read", name_, system_code);
  if (code == Z_MEM_ERROR) throw std::bad_alloc();
  if (code != Z_OK) {
    fail(SPLA_ERROR_DATA, name_, ": the gzip data is ",
         code == Z_BUF_ERROR ? "truncated" : "damaged", "; copy or download the file again");
  }
  at_end_ = static_cast<size_t>(count) < bytes;
  return static_cast<size_t>(count);
}

// Only comments may go beyond ASCII, so other characters need not survive.
size_t TextInput::narrow_utf16(char *units, size_t bytes) const {
  const size_t low = encoding_ == Encoding::utf16_little ? 0 : 1;
  for (size_t i = 0; i < bytes / 2; ++i) {
    const char character = units[2 * i + low];
    const bool ascii = units[2 * i + 1 - low] == 0 && static_cast<unsigned char>(character) < 0x80;
    units[i] = ascii ? character : '?';
  }
  return bytes / 2;
}

void TextInput::find_whole_lines() {
  const std::string_view block(buffer_.get(), filled_);
  // A CR in the last byte waits for the next block, which may begin with its LF.
  for (size_t at = block.find('\r'); at != std::string_view::npos && at + 1 < block.size();
       at = block.find('\r', at + 1)) {
    if (block[at + 1] != '\n') buffer_[at] = '\n';
  }
  // Text pasted from a web page has no-break spaces.
  for (size_t at = block.find(no_break_space); at != std::string_view::npos;
       at = block.find(no_break_space, at)) {
    buffer_[at] = buffer_[at + 1] = ' ';
  }
  whole_ = at_end_ ? filled_ : block.rfind('\n') + 1;
  if (whole_ == 0 && !at_end_) {
    refuse(line_ + 1, "the line is longer than ", block_mebibytes,
           " MiB; Matrix Market is text with one entry a line");
  }
}

}  // namespace libspla::core::io
