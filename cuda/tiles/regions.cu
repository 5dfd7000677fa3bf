// The sampled product with mma.sync, for cells of 16 or 32 and factors of any strides.
//
// Layout  Regions (tiles/layout.hpp), and in shared memory as in region_cells.cuh.
// Work    A thread block takes a region of one batch through the whole inner size, copying two
//         stages ahead. A warp keeps up to 2,048 sums, as cells that may lie anywhere in the
//         region.
// Holds   What lies beyond the inner size or a factor's last line is copied as zeros.
#include "cuda/launch.cuh"
#include "cuda/tiles/kernels.hpp"
#include "cuda/tiles/region_cells.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int threads = region_warps * lanes, stages = 3, line_bytes = 2 * region_depth;

template <int panel, bool across, bool aligned>
__device__ __forceinline__ void copy_panels(const Factor &factor, int32_t batch,
                                            int32_t first_inner, const int32_t *first_lines,
                                            int begin, int end, uint32_t stage) {
  constexpr int runs = panel * region_depth / run_length;
  constexpr int runs_in_row = (across ? panel : region_depth) / run_length;
  const int row = threadIdx.x % runs / runs_in_row, along = threadIdx.x % runs_in_row * run_length;
  const int line = across ? along : row, inner = across ? row : along;
  const int32_t left_over = factor.inner - first_inner - inner;
  const int32_t count = across && left_over > 0 ? run_length : left_over;
  const uint16_t *source = factor.data + (batch * factor.batch_stride + line * factor.line_stride +
                                          (first_inner + inner) * factor.inner_stride);
  const uint32_t target = stage + in_region<across, panel>(line, inner);
#pragma unroll 2
  for (int index = begin + threadIdx.x / runs; index < end; index += threads / runs) {
    const int32_t first_line = first_lines[index];
    copy_run<aligned>(target + index * panel * line_bytes, source + first_line * factor.line_stride,
                      across ? factor.line_stride : factor.inner_stride,
                      first_line + line < factor.lines ? count : 0);
  }
}

template <class T, int cell>
__global__ void __launch_bounds__(threads, 1)
    sample_with_mma(const __grid_constant__ TileSamples samples, RegionView layout) {
#if SPLA_HAS_MMA
  constexpr int panel = panel_lines_for(cell), most_panels = most_region_lines / panel;
  extern __shared__ __align__(128) uint4 panels[];
  __shared__ int32_t first_lines[most_panels];
  const int32_t index = blockIdx.x % layout.count, batch = blockIdx.x / layout.count;
  const Region &region = layout.regions[index];
  const int left_panels = region.left_panels, all_panels = region.panels;
  if (threadIdx.x < most_panels) first_lines[threadIdx.x] = region.first_lines[threadIdx.x];
  WarpCells<T, cell> cells;
  cells.take(layout, index, warp_index(), samples);

  const auto stage = [&](int slot) {
    return shared_address(panels) + slot * layout.panels * panel * line_bytes;
  };
  const auto steps = static_cast<int32_t>(divide_up(samples.left.inner, region_depth));
  float sums[region_sums] = {};
  int reading = 1, writing = 0;
#pragma unroll 1
  for (int32_t copied = 0; copied < steps + stages - 1; ++copied) {
    await_copy_groups<stages - 2>();
    __syncthreads();
    const auto copy = [&](const Factor &factor, int begin, int end) {
      with_constants(factor.across, factor.aligned, [&](auto across, auto aligned) {
        copy_panels<panel, decltype(across)::value, decltype(aligned)::value>(
            factor, batch, copied * region_depth, first_lines, begin, end, stage(writing));
      });
    };
    if (copied < steps) {
      copy(samples.left, 0, left_panels);
      copy(samples.right, left_panels, all_panels);
    }
    close_copy_group();
    if (copied >= stages - 1) cells.multiply(sums, stage(reading), samples);
    writing = reading;
    reading = reading + 1 == stages ? 0 : reading + 1;
  }
  cells.store(sums, layout, samples, batch);
#endif
}

auto kernel_for(int32_t type, const RegionView &layout) {
  const auto of_type = [&]<class T>(T) {
    return layout.cell == 16 ? sample_with_mma<T, 16> : sample_with_mma<T, 32>;
  };
  return type == SPLA_TYPE_F16 ? of_type(Half{}) : of_type(BFloat{});
}

}  // namespace

int32_t region_line_limit(const DeviceTraits &device) {
  constexpr int other_bytes = 1024;
  return std::min(int{most_region_lines},
                  (device.shared_bytes - other_bytes) / (stages * line_bytes));
}

void load_region_kernel(const TileDevice &device, const RegionView &layout) {
  load_with_all_shared_memory(kernel_for(device.type, layout), device.traits);
}

void sample_regions(const TileDevice &device, const RegionView &layout, const TileSamples &samples,
                    Stream stream) {
  launch(kernel_for(device.type, layout),
         {int64_t{layout.count} * samples.batches, threads,
          stages * layout.panels * layout.panel * line_bytes},
         stream, samples, layout);
}

}  // namespace libspla::core::gpu
