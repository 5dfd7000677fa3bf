// A file that appears whole or not at all: it is written beside its place, then renamed. Pipes,
// devices and open descriptors cannot be replaced, and are written directly.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "io/system_file.hpp"

namespace libspla::core::io {

class OutputFile {
 public:
  // "-" is standard output, and a path that ends in ".gz" is compressed.
  explicit OutputFile(const std::string &path);

  void write(std::string_view bytes);

  // Puts the file in its place. Without this call, what was there stays.
  void commit();

 private:
  // Apart from OutputFile so that it also cleans up after a constructor that fails.
  struct Destination {
    Destination() = default;
    Destination(const Destination &) = delete;
    Destination &operator=(const Destination &) = delete;
    ~Destination();

    int descriptor = -1;
    std::filesystem::path temporary;  // empty if written directly
    std::filesystem::path target;
  };

  void open_path(const std::string &path);
  void share_descriptor(int descriptor);
  void create_temporary(const struct stat *replaced);
  void check(int zlib_code) const;

  std::string name_;
  Destination destination_;
  GzFile file_;
};

}  // namespace libspla::core::io
