// How the copy engine (TMA) sees an operand: rows of neighbouring elements, and batches of those.
#pragma once

#include <cuda.h>

#include "cuda/tiles/operands.hpp"

namespace libspla::core::gpu {

struct TensorMap {
  CUtensorMap map;
  bool has_batches;
};

// Must come before the others, and not in a product.
void load_tensor_maps();

// A copy takes `lines` by `inner`, and zeros for what lies outside. The side that goes along the
// memory is 8, 16, 32 or 64. Both return false for an operand that the engine cannot read.
bool map_factor(TensorMap &result, const Factor &factor, int32_t batches, int32_t lines,
                int32_t inner);
bool map_tiles(TensorMap &result, const TileValues &values, int32_t batches);

struct FactorMaps {
  TensorMap left, right;
};

inline bool map_factors(FactorMaps &result, const TileSamples &samples, int32_t lines,
                        int32_t inner) {
  return map_factor(result.left, samples.left, samples.batches, lines, inner) &&
         map_factor(result.right, samples.right, samples.batches, lines, inner);
}

}  // namespace libspla::core::gpu
