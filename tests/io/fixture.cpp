#include "fixture.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdio>
#include <fstream>
#include <sstream>

namespace io_test {
namespace {

Matrix require_success(const Reading &reading) {
  INFO(reading.message);
  REQUIRE(reading.status == SPLA_OK);
  return reading.matrix;
}

}  // namespace

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "spla-io-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  root_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string Folder::save(const std::string &name, const std::string &bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::ptrdiff_t Folder::file_count() const {
  return std::distance(std::filesystem::directory_iterator(root_), {});
}

Redirection::Redirection(int stream, const std::string &path, int open_flags)
    : stream_(stream), original_(dup(stream)) {
  const int file = open(path.c_str(), open_flags);
  REQUIRE(file >= 0);
  std::fflush(stdout);
  dup2(file, stream);
  close(file);
}

Redirection::~Redirection() {
  dup2(original_, stream_);
  close(original_);
}

std::string load(const std::string &path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string gzipped(const std::string &bytes) {
  const Folder folder;
  gzFile file = gzopen(folder.path("packed").c_str(), "wb1");
  gzfwrite(bytes.data(), 1, bytes.size(), file);
  REQUIRE(gzclose(file) == Z_OK);
  return load(folder.path("packed"));
}

std::shared_ptr<spla_context> make_context(int threads) {
  spla_context_options options{};
  options.size = sizeof options;
  options.threads = threads;
  spla_context *context = nullptr;
  REQUIRE(spla_context_create(&options, &context) == SPLA_OK);
  return {context, spla_context_destroy};
}

Reading try_read(const std::string &path, int32_t type, int threads) {
  const spla_read_options options{sizeof options, type};
  spla_matrix *matrix = nullptr;
  const spla_status status =
      spla_matrix_read(make_context(threads).get(), path.c_str(), &options, &matrix);
  return {status, status == SPLA_OK ? "" : spla_last_error(), {matrix, spla_matrix_destroy}};
}

Reading try_read_text(const std::string &bytes, int32_t type, int threads) {
  return try_read(Folder().save("input.mtx", bytes), type, threads);
}

Matrix read_file(const std::string &path, int32_t type) {
  return require_success(try_read(path, type));
}

Matrix read_text(const std::string &bytes, int32_t type, int threads) {
  return require_success(try_read_text(bytes, type, threads));
}

spla_matrix_info info_of(const Matrix &matrix) {
  spla_matrix_info info{};
  info.size = sizeof info;
  REQUIRE(spla_matrix_get_info(matrix.get(), &info) == SPLA_OK);
  return info;
}

std::vector<Value> elements_of(const Matrix &matrix) {
  const spla_matrix_info info = info_of(matrix);
  std::vector<Value> elements(static_cast<size_t>(info.rows * info.columns));
  spla_dense view = column_view(elements.data(), info.rows, SPLA_TYPE_COMPLEX128);
  view.columns = info.columns;
  REQUIRE(spla_matrix_to_dense(matrix.get(), &view, nullptr) == SPLA_OK);
  return elements;
}

std::string written(const Matrix &matrix) {
  const Folder folder;
  const spla_status status = spla_matrix_write(matrix.get(), folder.path("out").c_str(), nullptr);
  INFO(spla_last_error());
  REQUIRE(status == SPLA_OK);
  return load(folder.path("out"));
}

spla_dense column_view(void *data, int64_t rows, int32_t type) {
  spla_dense view{};
  view.size = sizeof view;
  view.flags = SPLA_DENSE_CONTIGUOUS;
  view.type = type;
  view.data = data;
  view.rows = rows;
  view.columns = 1;
  return view;
}

}  // namespace io_test
