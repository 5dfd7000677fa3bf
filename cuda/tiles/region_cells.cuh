// A warp's cells of a region, for mma.sync. A stage in shared memory is the region's panels, each
// 32 of the inner size deep, in its factor's order and swizzled.
#pragma once

#include "cuda/tiles/mma.cuh"
#include "cuda/tiles/sample_results.cuh"

namespace libspla::core::gpu {

inline constexpr int region_sums = sums_of_a_warp / lanes;

template <bool across, int panel>
__device__ __forceinline__ constexpr uint32_t in_region(uint32_t line, uint32_t inner) {
  return swizzled<across, 2 * (across ? panel : region_depth), region_depth>(line, inner);
}

template <class T, int cell>
class WarpCells {
 public:
  __device__ __forceinline__ void take(const RegionView &layout, int32_t index, int warp,
                                       const TileSamples &samples) {
    const Region &region = layout.regions[index];
    first_ = region.first_cell + region.cells * warp / region_warps;
    count_ = region.first_cell + region.cells * (warp + 1) / region_warps - first_;
    const auto runs_before = [](const Factor &factor, uint32_t unit) {
      return (factor.across ? in_region<true, panel>(unit * unit_lines, 0)
                            : in_region<false, panel>(unit * unit_lines, 0)) /
             16;
    };
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
      const CellUnits its = slot < count_ ? layout.cells[first_ + slot] : CellUnits{};
      offsets_[slot] = runs_before(samples.left, its.left) | runs_before(samples.right, its.right)
                                                                 << 16;
    }
  }

  __device__ __forceinline__ void multiply(float (&sums)[region_sums], uint32_t stage,
                                           const TileSamples &samples) const {
    with_constants(samples.left.across, samples.right.across, [&](auto left, auto right) {
      multiply_in_order<decltype(left)::value, decltype(right)::value>(sums, stage);
    });
  }

  __device__ __forceinline__ void store(float (&sums)[region_sums], const RegionView &layout,
                                        const TileSamples &samples, int32_t batch) const {
    const int across = cell / samples.arrangement.side;
    store_samples<T, cell>(
        sums, samples, batch,
        [](int patch) {
          return int2{patch % units * patch_side, patch / units % units * patch_side};
        },
        [&](int patch) {
          const int slot = patch / (units * units);
          return slot < count_ ? layout.places + int64_t{first_ + slot} * across * across : nullptr;
        });
  }

 private:
  static constexpr int panel = panel_lines_for(cell);
  static constexpr int slots = sums_of_a_warp / (cell * cell), units = cell / unit_lines;
  // Of 16 of the inner size, that a cell takes at once: as many as registers allow.
  static constexpr int steps = region_depth / cell;

  // The left factor's squares go down first, and the right one's along the inner size.
  template <bool across, bool is_left>
  __device__ __forceinline__ static void load(uint32_t (&squares)[steps][units][4], uint32_t stage,
                                              uint32_t runs, int first_inner) {
    const int square = lane_index() / 8, run = lane_index() % 8;
    const uint32_t of_lane =
        runs * 16 ^
        in_region<across, panel>((is_left ? square % 2 : square / 2) * 8 + (across ? 0 : run),
                                 (is_left ? square / 2 : square % 2) * 8 + (across ? run : 0));
#pragma unroll
    for (int k = 0; k < steps * units; ++k) {
      const uint32_t step =
          in_region<across, panel>(k % units * unit_lines, first_inner + k / units * 16);
      load_squares<across>(squares[k / units][k % units], stage + moved(of_lane, step));
    }
  }

  template <bool left_across, bool right_across>
  __device__ __forceinline__ void multiply_in_order(float (&sums)[region_sums],
                                                    uint32_t stage) const {
#pragma unroll
    for (int inner = 0; inner < region_depth; inner += steps * 16) {
      uint32_t left[steps][units][4], right[steps][units][4];
#pragma unroll
      for (int slot = 0; slot < slots; ++slot) {
        if (slot >= count_) break;
        if (slot == 0 || (offsets_[slot] ^ offsets_[slot - 1]) % (1 << 16) != 0) {
          load<left_across, true>(left, stage, offsets_[slot] % (1 << 16), inner);
        }
        load<right_across, false>(right, stage, offsets_[slot] >> 16, inner);
#pragma unroll
        for (int k = 0; k < steps * units * units; ++k) {
          const int step = k / (units * units), patch = k % (units * units);
          float *its = sums + (slot * units * units + patch) * patch_sums;
          mma_16<T>(its, left[step][patch % units], right[step][patch / units]);
          mma_16<T>(its + 4, left[step][patch % units], right[step][patch / units] + 2);
        }
      }
    }
  }

  int32_t first_, count_;
  uint32_t offsets_[slots];  // of each cell's lines of both factors, in runs
};

}  // namespace libspla::core::gpu
