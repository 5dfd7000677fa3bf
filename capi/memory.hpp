// Checks that the caller's pointers lead where they should, so that a mistake is not a fault.
#pragma once

#include <cstdint>

#include "plan/context.hpp"

namespace libspla::capi {

// Larger than any memory, and small enough that a few such sizes add up without overflow.
inline constexpr int64_t largest_bytes = int64_t{1} << 56;

// The bytes from `begin` up to `end`.
struct Extent {
  const char *begin = nullptr, *end = nullptr;
  bool empty() const { return begin == end; }
};

inline bool overlap(Extent a, Extent b) {
  return !a.empty() && !b.empty() && a.begin < b.end && b.begin < a.end;
}

// Refuses a null pointer, unless the array is empty, and a misaligned one.
Extent array_extent(const void *data, int64_t count, int64_t element_bytes, int64_t alignment,
                    const char *name);

// Whether a SPLA_MEMORY_* field means the device. A CPU context refuses that.
bool means_device(const core::Context &context, int32_t memory, const char *name,
                  const char *field);

// Refuses an extent that is not in the memory that the SPLA_MEMORY_* enumerator declares.
void require_memory(core::Context &context, Extent extent, int32_t memory, const char *name,
                    core::Stream stream);

// Refuses an extent that is in neither host memory nor the context's.
void require_copyable(core::Context &context, Extent extent, const char *name, core::Stream stream);

}  // namespace libspla::capi
