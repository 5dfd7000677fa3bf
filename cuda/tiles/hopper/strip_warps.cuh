// A multiplying warp's share of a strip's task, for each size of tile. A thread keeps `count` sums.
//
// Its patches go down `tall` patches of the strip from first_patch(), of which patches_down() are
// its own, and begin at column(patch) of the task.
//
// A test for a tile costs as much as a small tile's product, so the warps divide the rows between
// them, and each tests few slots for many columns.
#pragma once

#include "cuda/tiles/hopper/strip_loads.cuh"
#include "cuda/tiles/mma.cuh"
#include "cuda/tiles/product_results.cuh"

namespace libspla::core::gpu {

// Tiles of 64 fill wgmma's m. Each of two warpgroups takes one row of them, and all the columns.
template <class T, int count>
struct LargeTiles {
  using Value = T;
  static constexpr int side = 64, sums = count, tall = 1;
  static constexpr RingRoles roles{2, count == 32 ? 2 : 1};
  static constexpr bool m_is_row = true;

  const StripProduct &product;
  int warp;

  __device__ __forceinline__ int first_slot() const { return warp / group_warps; }
  __device__ __forceinline__ int slots() const { return 1; }

  template <bool x_across, bool tiles_across>
  __device__ __forceinline__ void start(float (&totals)[count], uint32_t stage,
                                        uint32_t word) const {
    if ((word & 1) != 0)
      queue_panels<T, tiles_across, x_across>(totals, stage + first_tile_of(word), stage);
  }
  __device__ __forceinline__ static void finish(float (&totals)[count]) { await_wgmmas(totals); }

  __device__ __forceinline__ int patches() const { return count / patch_sums; }
  __device__ __forceinline__ int first_patch() const { return warp; }
  __device__ __forceinline__ int patches_down() const { return 1; }
  __device__ __forceinline__ int column(int patch) const { return patch * patch_side; }
};

// With tiles of 16 or 32, x fills wgmma's m. Each warpgroup takes up to 64 rows, and all the
// columns: two take 64 of them, or four take 128.
template <class T, int tile_side, int count>
struct SmallTiles {
  using Value = T;
  static constexpr int side = tile_side, sums = count, tall = 4;
  static constexpr RingRoles roles = count == 32 ? RingRoles{2, 2} : RingRoles{4};
  static constexpr bool m_is_row = false;
  static constexpr int most_rows = 64, slots_in_row = stage_depth / side;
  static constexpr int halves = 2 * count / most_rows;

  const StripProduct &product;
  int warp;

  __device__ __forceinline__ int rows() const {
    return max(side, product.layout.rows / (2 * halves));
  }

  __device__ __forceinline__ int slots() const { return rows() / side * slots_in_row; }
  __device__ __forceinline__ int first_slot() const { return warp / group_warps * slots(); }

  template <bool x_across, bool tiles_across>
  __device__ __forceinline__ void start(float (&totals)[count], uint32_t stage,
                                        uint32_t word) const {
    constexpr uint32_t width = halves * group_lines, step = step_runs(x_across, 128);
    const int slab = product.layout.slab;
    const uint32_t row_bytes = x_across ? 128 : 2 * slab;
    const Panel x(stage, row_bytes);
    // A second slab of column-major x is a panel of its own.
    const uint32_t second_slab =
        x_across || slab == stage_depth ? 2 * step : width * row_bytes / 16;
    Panel tile(stage + first_tile_of(word), 2 * side);
#pragma unroll
    for (int row = 0; row < most_rows / side; ++row) {
      const uint32_t of_row = word >> row * slots_in_row;
      if (of_row % (1 << slots_in_row) == 0) continue;
#pragma unroll
      for (int slot = 0; slot < slots_in_row; ++slot) {
        if ((of_row >> slot & 1) == 0) continue;
        open_wgmmas();
#pragma unroll
        for (int k = 0; k < side / 16 * halves; ++k) {
          const int half = k % halves, of_tile = k / halves, of_stage = slot * side / 16 + of_tile;
          wgmma<T, side, x_across, tiles_across>(
              totals + (half * most_rows + row * side) / 2,
              x.after(half * group_lines * row_bytes / 16 + of_stage / 2 * second_slab +
                      of_stage % 2 * step),
              tile.after(of_tile * step_runs(tiles_across, 2 * side)));
        }
        close_wgmmas();
        tile = tile.after(2 * side * side / 16);
      }
    }
  }
  __device__ __forceinline__ static void finish(float (&totals)[count]) { await_wgmmas(totals); }

  __device__ __forceinline__ int patches() const {
    return halves == 1 ? patches_down() : count / patch_sums;
  }
  __device__ __forceinline__ int first_patch() const { return warp / group_warps * patches_down(); }
  __device__ __forceinline__ int patches_down() const { return rows() / patch_side; }
  __device__ __forceinline__ int column(int patch) const {
    return patch / tall * group_lines + warp % group_warps * patch_side;
  }
};

// wgmma sums over 16 at least, so tiles of 8 take mma.sync, with x as its m. Each of 16 warps takes
// two rows of tiles, and 64 or 128 columns.
template <class T, int count>
struct TinyTiles {
  using Value = T;
  static constexpr int side = 8, sums = count, tall = 1;
  static constexpr RingRoles roles{4};
  static constexpr bool m_is_row = false;
  static constexpr int columns = 2 * count;

  const StripProduct &product;
  int warp;

  __device__ __forceinline__ int first_slot() const { return first_patch() * patch_side; }
  __device__ __forceinline__ int slots() const { return patch_side; }

  template <bool x_across, bool tiles_across>
  __device__ __forceinline__ void start(float (&totals)[count], uint32_t stage,
                                        uint32_t word) const {
    constexpr auto in_x = swizzled<x_across, 128, stage_depth>;
    const int square = lane_index() / 8, run = lane_index() % 8;
    const uint32_t of_lane =
        in_x(column(0) + square * 8 + (x_across ? 0 : run), x_across ? run : 0);
    uint32_t tile = stage + first_tile_of(word) + run * 16;
#pragma unroll
    for (int row = 0; row < 2; ++row) {
#pragma unroll 1
      for (uint32_t left = word >> row * 8 & 0xFF; left != 0; left &= left - 1) {
        const uint32_t of_slot = of_lane ^ (__ffs(left) - 1) * in_x(0, side);
        const uint32_t weights = load_square<tiles_across>(tile);
        tile += 2 * side * side;
        uint32_t x[columns / 32][4];
#pragma unroll
        for (int k = 0; k < columns / 32; ++k) {
          load_squares<x_across>(x[k], stage + moved(of_slot, in_x(k * 32, 0)));
        }
#pragma unroll
        for (int patch = 0; patch < columns / patch_side; ++patch) {
          mma_8<T>(totals + patch * patch_sums + row * 4, x[patch / 2] + patch % 2 * 2, weights);
        }
      }
    }
  }
  __device__ __forceinline__ static void finish(float (&)[count]) {}

  __device__ __forceinline__ int patches() const { return count / patch_sums; }
  __device__ __forceinline__ int first_patch() const {
    return warp & (product.layout.rows / patch_side - 1);
  }
  __device__ __forceinline__ int patches_down() const { return 1; }
  __device__ __forceinline__ int column(int patch) const {
    return (warp == first_patch() ? 0 : columns) + patch * patch_side;
  }
};

inline int multiplying_warps(int side, int rows, int width) {
  if (side == 8) return rows / patch_side * (width > group_lines ? 2 : 1);
  return std::min(rows / side, width > group_lines ? 4 : 2) * group_warps;
}

}  // namespace libspla::core::gpu
