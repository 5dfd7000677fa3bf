// The sampled product with wgmma, for factors that the copy engine can read.
//
// Layout: sweeps (tiles/layout.hpp). A stage in shared memory is the sweep's panels, each 64 lines
// by 64 of the inner size. The copies gather the right factor's, so four make one operand.
//
// Work: a task is a sweep of one batch, through the whole inner size; see ring.cuh. Each warpgroup
// takes a half.
//
// Invariants: a half is multiplied whole, also with panels that were not loaded, but only the tiles
// that have a place are stored. Each sum needs its own two lines alone.
#include "cuda/tiles/hopper/ring.cuh"
#include "cuda/tiles/hopper/wgmma.cuh"
#include "cuda/tiles/patches.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int panel_bytes = sweep_cell * stage_depth * 2;
constexpr int halves = 2, thread_sums = cells_in_half * sweep_cell / 2;

// Each lane copies one panel.
struct SweepJob {
  const TensorMap &source;
  bool across;
  int32_t first_line, sweep, batch, stages;

  __device__ __forceinline__ int look_up(int32_t /*stage*/) const { return 0; }

  __device__ __forceinline__ void fill(Vacancy vacancy, int /*contents*/, int32_t stage) const {
    const uint32_t present = __ballot_sync(all_lanes, first_line != no_tile);
    vacancy.announce({{present}, progress_at(stage, stages), sweep, 0, batch},
                     __popc(present) * panel_bytes);
    const int32_t inner = stage * stage_depth;
    if (first_line != no_tile) {
      vacancy.copy(lane_index() * panel_bytes, source, across ? first_line : inner,
                   across ? inner : first_line, batch);
    }
    __syncwarp();
  }
};

template <class T>
__global__ void __launch_bounds__(ring_threads(halves), 1)
    sample_with_wgmma(const __grid_constant__ TileSamples samples,
                      const __grid_constant__ FactorMaps maps, SweepView layout, RingShape shape) {
  extern __shared__ uint4 memory[];
  __shared__ RingState state;
  Ring<halves> ring(state, memory, shape);
  const int warp = warp_index();
  if (warp < group_warps) {
    ring.load(warp, layout.count * samples.batches, nullptr, [&](uint32_t task) {
      const auto sweep = static_cast<int32_t>(task % layout.count);
      const bool is_left = lane_index() < layout.left_panels();
      return SweepJob{
          is_left ? maps.left : maps.right,
          is_left ? samples.left.across : samples.right.across,
          lane_index() < layout.panels() ? layout.sweeps[sweep].panels[lane_index()] : no_tile,
          sweep,
          static_cast<int32_t>(task / layout.count),
          static_cast<int32_t>(divide_up(samples.left.inner, stage_depth))};
    });
  } else {
    const int half = warp / group_warps - 1;
    const int left = layout.shares_columns ? half : 0;
    const int right = layout.left_panels() + (layout.shares_columns ? 0 : half * cells_in_half);
    const auto multiply = [&](float(&sums)[thread_sums], uint32_t stage, const Note &note, bool) {
      const uint32_t present = from_lane(static_cast<uint32_t>(note.present[0]), 0);
      if ((present >> left & present >> right & 1) == 0) return;
      multiply_panels<T>(sums, stage + left * panel_bytes, samples.left.across,
                         stage + right * panel_bytes, samples.right.across);
    };
    const auto store = [&](float(&sums)[thread_sums], const Note &note) {
      constexpr int patches_in_cell = sweep_cell / patch_side;
      const int across = sweep_cell / samples.arrangement.side, tiles_in_cell = across * across;
      const int32_t *places =
          layout.places + (2 * int64_t{note.row} + half) * cells_in_half * tiles_in_cell;
      store_samples<T, sweep_cell>(
          sums, samples, note.batch,
          [&](int patch) {
            return int2{warp % group_warps * patch_side, patch % patches_in_cell * patch_side};
          },
          [&](int patch) { return places + patch / patches_in_cell * tiles_in_cell; });
    };
    ring.consume<thread_sums>(warp - group_warps, multiply, store);
  }
}

auto kernel_for(int32_t type) {
  return type == SPLA_TYPE_F16 ? sample_with_wgmma<Half> : sample_with_wgmma<BFloat>;
}

}  // namespace

void load_sweep_kernel(TileDevice &device) { load_ring_kernel(kernel_for(device.type), device); }

bool sample_sweeps(const TileDevice &device, const SweepView &layout, const TileSamples &samples,
                   Stream stream) {
  FactorMaps maps;
  if (!map_factors(maps, samples, sweep_cell, stage_depth)) return false;
  const RingShape shape =
      RingShape::of(layout.panels() * panel_bytes, halves * group_warps, device.traits);
  launch(kernel_for(device.type),
         shape.grid(int64_t{layout.count} * samples.batches, halves, device), stream, samples, maps,
         layout, shape);
  return true;
}

}  // namespace libspla::core::gpu
