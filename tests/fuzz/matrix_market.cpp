// Any bytes are a matrix or are refused, and a matrix that is written reads back as it was.
#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "target.hpp"

namespace fuzz {
namespace {

class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor_); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }
  void append(const void *data, size_t size) const {
    REQUIRE(write(descriptor_, data, size) == static_cast<ssize_t>(size));
  }
  std::string text() const {
    std::string all(lseek(descriptor_, 0, SEEK_END), '\0');
    REQUIRE(pread(descriptor_, all.data(), all.size(), 0) == std::ssize(all));
    return all;
  }

 private:
  int descriptor_ = memfd_create("fuzz", 0);
};

Matrix read_from(const MemoryFile &file, int32_t type) {
  auto options = blank<spla_read_options>();
  options.type = type;
  spla_matrix *matrix = nullptr;
  const spla_status status = spla_matrix_read(context(), file.path().c_str(), &options, &matrix);
  REQUIRE((status == SPLA_OK) == (matrix != nullptr));
  REQUIRE(status == SPLA_OK || status == SPLA_ERROR_DATA ||
          (status == SPLA_ERROR_ARGUMENT && type != SPLA_TYPE_DEFAULT));
  return Matrix(matrix);
}

void check(const uint8_t *data, size_t size) {
  // The size chooses the type, so that an input is a plain file.
  const auto type = static_cast<int32_t>(size % (SPLA_TYPE_BF16 + 1));
  const MemoryFile given, first, second;
  given.append(data, size);
  const Matrix matrix = read_from(given, type);
  if (!matrix) return;
  REQUIRE(spla_matrix_write(matrix.get(), first.path().c_str(), nullptr) == SPLA_OK);
  const Matrix again = read_from(first, type);
  REQUIRE(again != nullptr);
  REQUIRE(spla_matrix_write(again.get(), second.path().c_str(), nullptr) == SPLA_OK);
  REQUIRE(first.text() == second.text());
}

}  // namespace
}  // namespace fuzz

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz::check(data, size);
  return 0;
}
