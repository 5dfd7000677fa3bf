// Files in a scratch folder, and the C calls that read and write them.
#pragma once

#include <spla.h>

#include <complex>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace io_test {

using Value = std::complex<double>;
using Matrix = std::shared_ptr<spla_matrix>;

inline const std::string real_general = "%%MatrixMarket matrix coordinate real general\n";

// A banner that ends in `words`, as "array real general".
inline std::string banner(const std::string &words) {
  return "%%MatrixMarket matrix " + words + "\n";
}

class Folder {
 public:
  Folder();
  ~Folder();
  Folder(const Folder &) = delete;
  Folder &operator=(const Folder &) = delete;

  std::string path(const std::string &name) const { return root_ / name; }
  // Returns the file's path.
  std::string save(const std::string &name, const std::string &bytes) const;
  std::ptrdiff_t file_count() const;

 private:
  std::filesystem::path root_;
};

// Puts a file in the place of a standard stream while it lives.
class Redirection {
 public:
  Redirection(int stream, const std::string &path, int open_flags);
  ~Redirection();
  Redirection(const Redirection &) = delete;
  Redirection &operator=(const Redirection &) = delete;

 private:
  int stream_;
  int original_;
};

std::string load(const std::string &path);
std::string gzipped(const std::string &bytes);

std::shared_ptr<spla_context> make_context(int threads = 2);

struct Reading {
  spla_status status;
  std::string message;
  Matrix matrix;
};
Reading try_read(const std::string &path, int32_t type = SPLA_TYPE_DEFAULT, int threads = 2);
Reading try_read_text(const std::string &bytes, int32_t type = SPLA_TYPE_DEFAULT, int threads = 2);

// These require success.
Matrix read_file(const std::string &path, int32_t type = SPLA_TYPE_DEFAULT);
Matrix read_text(const std::string &bytes, int32_t type = SPLA_TYPE_DEFAULT, int threads = 2);
spla_matrix_info info_of(const Matrix &matrix);
std::vector<Value> elements_of(const Matrix &matrix);  // row by row
std::string written(const Matrix &matrix);

spla_dense column_view(void *data, int64_t rows, int32_t type);

}  // namespace io_test
