#include "capi/structs.hpp"

namespace libspla::capi {

size_t declared_size(const void *given, const char *name) {
  constexpr uint32_t largest = 4096;  // beyond it, the field was surely never set
  core::require(given != nullptr, name, " is NULL; pass a valid pointer");
  uint32_t size = 0;
  std::memcpy(&size, given, sizeof size);
  core::require(size >= sizeof size && size <= largest && size % sizeof size == 0, name,
                ".size is ", size, "; zero the struct and set size to its sizeof");
  return size;
}

void read_struct_bytes(void *known, size_t known_size, const void *given, const char *name) {
  const size_t size = declared_size(given, name);
  std::memcpy(known, given, std::min(size, known_size));
  for (size_t byte = known_size; byte < size; ++byte) {
    core::require(static_cast<const char *>(given)[byte] == 0, name, " sets a field at byte ", byte,
                  ", beyond the ", known_size,
                  " that this libspla knows; leave it zero, or use a newer libspla");
  }
}

}  // namespace libspla::capi
