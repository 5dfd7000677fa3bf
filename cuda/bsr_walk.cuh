// Finding the way through a block row.
#pragma once

#include "bsr/view.hpp"
#include "cuda/loads.cuh"

namespace libspla::core::gpu {

// An element of the caller's that neighbours will want too.
template <class T>
__device__ __forceinline__ T load_reused(const T *address) {
  if constexpr (is_complex<T>) {
    return {__ldca(&address->re), __ldca(&address->im)};
  } else {
    return load_as_word(address, [](const auto *word) { return __ldca(word); });
  }
}

// keep_loads_above for a loop that lanes leave at different times.
__device__ __forceinline__ void keep_own_loads_above() { __syncwarp(__activemask()); }

// The caller's values, or null for ones, with the strides of a row, a column and a block.
template <class T>
struct BlockValues {
  const T *values;
  int64_t down, across, apart;

  BlockValues(const BlockShape &shape, const ValueSource &source)
      : values(static_cast<const T *>(source.values)),
        down(shape.row_stride() * source.stride),
        across(shape.column_stride() * source.stride),
        apart(shape.size() * source.stride) {}
};

// The columns of a row's blocks are one list, which is walked in equal steps without a division.
struct WalkStep {
  uint32_t width;  // what a block takes of the list
  uint32_t blocks, columns;

  WalkStep(uint32_t block_width, uint32_t length)
      : width(block_width), blocks(length / block_width), columns(length % block_width) {}
};

struct BlockWalk {
  uint32_t block, column;

  __device__ BlockWalk(const WalkStep &step, uint32_t first_block, uint32_t skipped)
      : block(first_block + skipped / step.width), column(skipped % step.width) {}

  __device__ void advance(const WalkStep &step) {
    block += step.blocks;
    column += step.columns;
    if (column >= step.width) {
      column -= step.width;
      ++block;
    }
  }
};

}  // namespace libspla::core::gpu
