// The sampled product with wgmma, for factors that the copy engine can read.
//
// Layout  Sweeps (tiles/layout.hpp). A stage in shared memory is the sweep's panels, each 64 lines
//         by 64 of the inner size. The copies gather the right factor's, so four make one operand.
// Work    A task is a sweep of one batch, through the whole inner size; see ring.cuh. Each
//         warpgroup takes a half.
// Holds   A half is multiplied whole, also with panels that were not loaded, but only the tiles
//         that have a place are stored. Each sum needs its own two lines alone.
#include "cuda/tiles/hopper/ring_loader.cuh"
#include "cuda/tiles/hopper/ring_reader.cuh"
#include "cuda/tiles/hopper/wgmma.cuh"
#include "cuda/tiles/sample_results.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int panel_bytes = sweep_cell * stage_depth * 2;
constexpr RingRoles roles{2};
constexpr int thread_sums = cells_in_half * sweep_cell / 2;

// Of each factor, for a half.
__device__ __forceinline__ int2 first_panels(const SweepView &layout, int half) {
  return layout.shares_columns ? int2{half, 2} : int2{0, 1 + half * cells_in_half};
}

// Each lane copies one panel. A warp's word says whether its half has cells.
struct SweepJob {
  const SweepView &layout;
  const TensorMap &source;
  bool across;
  int32_t first_line, sweep, batch, stages;

  __device__ __forceinline__ int look_up(int32_t /*stage*/) const { return 0; }

  __device__ __forceinline__ void fill(Vacancy vacancy, int /*contents*/, int32_t stage) const {
    const uint32_t present = __ballot_sync(all_lanes, first_line != no_tile);
    const int2 first = first_panels(layout, lane_index() / group_warps % 2);
    vacancy.announce({sweep, 0, batch}, present >> first.x & present >> first.y & 1,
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
__global__ void __launch_bounds__(roles.threads(), 1)
    sample_with_wgmma(const __grid_constant__ TileSamples samples,
                      const __grid_constant__ FactorMaps maps, SweepView layout,
                      const __grid_constant__ RingShape shape) {
  extern __shared__ uint4 memory[];
  __shared__ RingState state;
  const RingPosition ring(state, memory, shape);
  const int warp = warp_index();
  if (warp < group_warps) {
    load_ring<roles>(
        ring, state, warp, layout.count * samples.batches, nullptr, [&](uint32_t task) {
          const auto sweep = static_cast<int32_t>(task % layout.count);
          const bool is_left = lane_index() < layout.left_panels();
          return SweepJob{
              layout,
              is_left ? maps.left : maps.right,
              is_left ? samples.left.across : samples.right.across,
              lane_index() < layout.panels() ? layout.sweeps[sweep].panels[lane_index()] : no_tile,
              sweep,
              static_cast<int32_t>(task / layout.count),
              static_cast<int32_t>(divide_up(samples.left.inner, stage_depth))};
        });
  } else {
    const int half = warp / group_warps - 1;
    const int2 first = first_panels(layout, half);
    RingReader reader(ring, warp - group_warps);
    reader.for_each_task<roles>([&](const Note &note) {
      float sums[thread_sums] = {};
      pin(sums);
      with_constants(samples.left.across, samples.right.across, [&](auto left, auto right) {
        constexpr bool left_across = decltype(left)::value, right_across = decltype(right)::value;
        reader.for_each_stage(
            [&](uint32_t stage, uint32_t word) {
              if ((word & 1) == 0) return;
              queue_panels<T, left_across, right_across>(sums, stage + first.x * panel_bytes,
                                                         stage + first.y * panel_bytes);
            },
            [&] { await_wgmmas(sums); });
      });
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
    });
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
      RingShape::of(layout.panels() * panel_bytes, 2 * group_warps, roles, device.traits);
  launch(kernel_for(device.type),
         shape.grid(int64_t{layout.count} * samples.batches, roles, device), stream, samples, maps,
         layout, shape);
  return true;
}

}  // namespace libspla::core::gpu
