// The sampled product on Hopper for sparse cells of 16 or 32, which cannot fill wgmma's 64 rows:
// mma.sync, on factors that the copy engine can read.
//
// Layout  Regions (tiles/layout.hpp), and in shared memory as in region_cells.cuh.
// Work    A task is a region of one batch, through the whole inner size; see ring.cuh.
// Holds   What lies beyond the inner size or a factor's last line is copied as zeros.
#include "cuda/tiles/hopper/ring_loader.cuh"
#include "cuda/tiles/hopper/ring_reader.cuh"
#include "cuda/tiles/region_cells.cuh"

namespace libspla::core::gpu {
namespace {

constexpr RingRoles roles{region_warps / group_warps, 1, 32};

template <int panel>
struct RegionJob {
  static constexpr int panel_bytes = 2 * panel * region_depth;

  const TileSamples &samples;
  const FactorMaps &maps;
  const Region &region;
  int32_t index, batch, stages;

  __device__ __forceinline__ int look_up(int32_t /*stage*/) const { return 0; }

  __device__ __forceinline__ void fill(Vacancy vacancy, int /*contents*/, int32_t stage) const {
    vacancy.announce({index, 0, batch}, 0, region.panels * panel_bytes);
    for (int its = lane_index(); its < region.panels; its += lanes) {
      const bool is_left = its < region.left_panels;
      const bool across = is_left ? samples.left.across : samples.right.across;
      const int32_t line = region.first_lines[its], inner = stage * region_depth;
      vacancy.copy(its * panel_bytes, is_left ? maps.left : maps.right, across ? line : inner,
                   across ? inner : line, batch);
    }
    __syncwarp();
  }
};

template <class T, int cell>
__global__ void __launch_bounds__(roles.threads(), 1)
    sample_on_hopper(const __grid_constant__ TileSamples samples,
                     const __grid_constant__ FactorMaps maps, RegionView layout,
                     const __grid_constant__ RingShape shape) {
  constexpr int panel = panel_lines_for(cell);
  extern __shared__ uint4 memory[];
  __shared__ RingState state;
  const RingPosition ring(state, memory, shape);
  const int warp = warp_index();
  if (warp < group_warps) {
    load_ring<roles>(ring, state, warp, layout.count * samples.batches, nullptr,
                     [&](uint32_t task) {
                       const auto index = static_cast<int32_t>(task % layout.count);
                       return RegionJob<panel>{
                           samples,
                           maps,
                           layout.regions[index],
                           index,
                           static_cast<int32_t>(task / layout.count),
                           static_cast<int32_t>(divide_up(samples.left.inner, region_depth))};
                     });
  } else {
    RingReader reader(ring, warp - group_warps);
    reader.for_each_task<roles>([&](const Note &note) {
      WarpCells<T, cell> cells;
      cells.take(layout, note.row, warp - group_warps, samples);
      float sums[region_sums] = {};
      reader.for_each_stage([&](uint32_t stage, uint32_t) { cells.multiply(sums, stage, samples); },
                            [] {});
      cells.store(sums, layout, samples, note.batch);
    });
  }
}

auto kernel_for(int32_t type, const RegionView &layout) {
  const auto of_type = [&]<class T>(T) {
    return layout.cell == 16 ? sample_on_hopper<T, 16> : sample_on_hopper<T, 32>;
  };
  return type == SPLA_TYPE_F16 ? of_type(Half{}) : of_type(BFloat{});
}

}  // namespace

void load_hopper_region_kernel(TileDevice &device, const RegionView &layout) {
  load_ring_kernel(kernel_for(device.type, layout), device);
}

bool sample_regions_on_hopper(const TileDevice &device, const RegionView &layout,
                              const TileSamples &samples, Stream stream) {
  FactorMaps maps;
  if (!map_factors(maps, samples, layout.panel, region_depth)) return false;
  const RingShape shape = RingShape::of(layout.panels * 2 * layout.panel * region_depth,
                                        region_warps, roles, device.traits);
  launch(kernel_for(device.type, layout),
         shape.grid(int64_t{layout.count} * samples.batches, roles, device), stream, samples, maps,
         layout, shape);
  return true;
}

}  // namespace libspla::core::gpu
