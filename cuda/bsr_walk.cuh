// The columns of a block row's blocks as one list, walked in equal steps without a division.
#pragma once

#include <cstdint>

namespace libspla::core::gpu {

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
