// Stores a warp's patches of a sampled product.
#pragma once

#include "cuda/tiles/patches.cuh"

namespace libspla::core::gpu {

// m counts rows. corner(patch) is a patch's first row and column in its
// cell, and cell(patch) the places of that cell's tiles, or null.
template <class T, int cell_side, int count, class Corner, class Cell>
__device__ __forceinline__ void store_samples(float (&sums)[count], const TileSamples &samples,
                                              int32_t batch, const Corner &corner,
                                              const Cell &cell) {
  constexpr int patches = count / patch_sums;
  const TileArrangement &tiles = samples.arrangement;
  const int shift = __ffs(tiles.side) - 1;
  const PatchPoint point(tiles.by_column);
  int32_t places[patches];
#pragma unroll
  for (int patch = 0; patch < patches; ++patch) {
    const int row = corner(patch).x + point.m, column = corner(patch).y + point.n;
    const int32_t *its = cell(patch);
    places[patch] = its == nullptr
                        ? no_tile
                        : __ldg(its + (row >> shift) * (cell_side >> shift) + (column >> shift));
  }

  const float alpha = samples.results.alpha.get();
  if (alpha != 1 || samples.gate != nullptr) {
#pragma unroll
    for (int patch = 0; patch < patches; ++patch) {
      float factor = alpha;
      if (samples.gate != nullptr && places[patch] != no_tile && alpha != 0) {
        const uint32_t block = first_line_of(places[patch]) / uint32_t(tiles.lines_in_block);
        factor *= __ldg(samples.gate + block * samples.gate_stride);
      }
#pragma unroll
      for (int j = 0; j < patch_sums; ++j) {
        scale_sum(sums[patch * patch_sums + j], __shfl_sync(all_lanes, factor, j / 2, 4));
      }
    }
  }

  store_patches<T>(sums, patches, samples.results, batch, tiles.by_column, [&](int patch) {
    const int row = (corner(patch).x + point.m) & (tiles.side - 1);
    const int column = (corner(patch).y + point.n) & (tiles.side - 1);
    return RunPlace{tiles.position(places[patch], tiles.by_column ? column : row,
                                   tiles.by_column ? row : column),
                    0, places[patch] == no_tile ? 0 : run_length};
  });
}

}  // namespace libspla::core::gpu
