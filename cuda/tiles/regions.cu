// The sampled product with mma.sync, for cells of 16 or 32 and factors of any strides.
//
// Layout: regions (tiles/layout.hpp). In shared memory a stage holds each of the region's units, 16
// lines by 32 of the inner size, in its factor's order. Runs are permuted within a unit, and units
// padded, so that neither copies nor ldmatrix meet bank conflicts.
//
// Work: a thread block takes a region of one batch through the whole inner size, copying two stages
// ahead. A warp keeps up to 2,048 sums, as cells that may lie anywhere in the region.
//
// Invariants: what lies beyond the inner size or a factor's last line is copied as zeros.
#include "cuda/launch.cuh"
#include "cuda/tiles/kernels.hpp"
#include "cuda/tiles/mma.cuh"
#include "cuda/tiles/patches.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int threads = region_warps * lanes, depth = 32, stages = 3;
constexpr int runs_in_unit = unit_lines * depth / run_length;
constexpr int unit_bytes = runs_in_unit * 16 + 32, units_at_once = threads / runs_in_unit;
constexpr int thread_sums = sums_of_a_warp / lanes;

// One of `line` and `inner` is a multiple of a run: `line` if runs go across.
template <bool across>
__device__ __forceinline__ uint32_t in_unit(int line, int inner) {
  return across ? inner * 32 + ((line / 8) ^ (inner / 4 % 2)) * 16
                : line * 64 + ((inner / 8) ^ (line / 2 % 4)) * 16;
}

// Neighbouring threads take neighbours in memory, which across the lines lie in the next unit.
template <bool across, bool aligned>
__device__ __forceinline__ void copy_units(const Factor &factor, int32_t batch, int32_t first_inner,
                                           const int32_t *first_lines, int begin, int end,
                                           uint32_t stage) {
  const int thread = threadIdx.x;
  const int line = across ? thread % 2 * 8 : thread / 4 % unit_lines;
  const int inner = across ? thread / (2 * units_at_once) : thread % 4 * 8;
  const int32_t left_over = factor.inner - first_inner - inner;
  const uint16_t *source = factor.data + (batch * factor.batch_stride + line * factor.line_stride +
                                          (first_inner + inner) * factor.inner_stride);
  const uint32_t target = stage + in_unit<across>(line, inner);
#pragma unroll 2
  for (int unit = begin + (across ? thread / 2 % units_at_once : thread / runs_in_unit); unit < end;
       unit += units_at_once) {
    const int32_t first_line = first_lines[unit];
    const bool exists = left_over > 0 && first_line + line < factor.lines;
    copy_run<aligned>(target + unit * unit_bytes, source + first_line * factor.line_stride,
                      across ? factor.line_stride : factor.inner_stride,
                      !exists  ? 0
                      : across ? run_length
                               : left_over);
  }
}

// The first factor's squares go down first, and the second's along the inner size.
template <bool across>
__device__ __forceinline__ uint32_t lane_run(bool is_left, int first_inner) {
  const int square = lane_index() / 8, run = lane_index() % 8;
  const int line = (is_left ? square % 2 : square / 2) * 8;
  const int inner = first_inner + (is_left ? square / 2 : square % 2) * 8;
  return in_unit<across>(line + (across ? 0 : run), inner + (across ? run : 0));
}

template <class T, int cell, bool left_across, bool right_across, int slots>
__device__ __forceinline__ void multiply_stage(float (&sums)[thread_sums], uint32_t stage,
                                               const uint32_t (&offsets)[slots], int cells) {
  constexpr int units = cell / unit_lines;
#pragma unroll
  for (int inner = 0; inner < depth; inner += 16) {
    const uint32_t left_runs = stage + lane_run<left_across>(true, inner);
    const uint32_t right_runs = stage + lane_run<right_across>(false, inner);
    uint32_t left[units][4];
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
      if (slot >= cells) break;
      const uint32_t left_unit = offsets[slot] & 0xFFFFU, right_unit = offsets[slot] >> 16;
      if (slot == 0 || left_unit != (offsets[slot - 1] & 0xFFFFU)) {
#pragma unroll
        for (int m = 0; m < units; ++m) {
          load_squares<left_across>(left[m], left_runs + left_unit * 16 + m * unit_bytes);
        }
      }
      uint32_t right[units][4];
#pragma unroll
      for (int n = 0; n < units; ++n) {
        load_squares<right_across>(right[n], right_runs + right_unit * 16 + n * unit_bytes);
      }
#pragma unroll
      for (int patch = 0; patch < units * units; ++patch) {
        float *its = sums + (slot * units * units + patch) * patch_sums;
        mma_16<T>(its, left[patch % units], right[patch / units]);
        mma_16<T>(its + 4, left[patch % units], right[patch / units] + 2);
      }
    }
  }
}

template <class T, int cell>
__global__ void __launch_bounds__(threads, 1)
    sample_with_mma(const __grid_constant__ TileSamples samples, RegionView layout) {
#if SPLA_HAS_MMA
  constexpr int slots = sums_of_a_warp / (cell * cell), units = cell / unit_lines;
  extern __shared__ uint4 unit_stages[];
  __shared__ int32_t first_lines[most_units];
  const Region &region = layout.regions[blockIdx.x % layout.count];
  const int32_t batch = blockIdx.x / layout.count;
  const int left_units = region.left_units, all_units = region.units;
  if (threadIdx.x < most_units) first_lines[threadIdx.x] = region.first_lines[threadIdx.x];

  const int warp = warp_index();
  const int32_t first_cell = region.first_cell + region.cells * warp / region_warps;
  const int cells = region.first_cell + region.cells * (warp + 1) / region_warps - first_cell;
  uint32_t offsets[slots];  // of both units, in runs
#pragma unroll
  for (int slot = 0; slot < slots; ++slot) {
    const CellUnits its = slot < cells ? layout.cells[first_cell + slot] : CellUnits{};
    offsets[slot] = (its.left | its.right << 16) * (unit_bytes / 16);
  }

  const uint32_t first_stage = shared_address(unit_stages), stage_bytes = layout.units * unit_bytes;
  const auto steps = static_cast<int32_t>(divide_up(samples.left.inner, depth));
  float sums[thread_sums] = {};
  int reading = 1, writing = 0;
#pragma unroll 1
  for (int32_t copied = 0; copied < steps + stages - 1; ++copied) {
    await_copy_groups<stages - 2>();
    __syncthreads();
    const auto copy = [&](const Factor &factor, int begin, int end) {
      with_constants(factor.across, factor.aligned, [&](auto across, auto aligned) {
        copy_units<decltype(across)::value, decltype(aligned)::value>(
            factor, batch, copied * depth, first_lines, begin, end,
            first_stage + writing * stage_bytes);
      });
    };
    if (copied < steps) {
      copy(samples.left, 0, left_units);
      copy(samples.right, left_units, all_units);
    }
    close_copy_group();
    if (copied >= stages - 1) {
      with_constants(samples.left.across, samples.right.across, [&](auto left, auto right) {
        multiply_stage<T, cell, decltype(left)::value, decltype(right)::value>(
            sums, first_stage + reading * stage_bytes, offsets, cells);
      });
    }
    writing = reading;
    reading = reading + 1 == stages ? 0 : reading + 1;
  }

  const int tiles_in_cell = cell * cell / (samples.arrangement.side * samples.arrangement.side);
  store_samples<T, cell>(
      sums, samples, batch,
      [](int patch) {
        return int2{patch % units * patch_side, patch / units % units * patch_side};
      },
      [&](int patch) {
        const int slot = patch / (units * units);
        return slot < cells ? layout.places + int64_t{first_cell + slot} * tiles_in_cell : nullptr;
      });
#endif
}

auto kernel_for(int32_t type, int32_t cell) {
  const auto of_type = [cell]<class T>(T) {
    return cell == 16 ? sample_with_mma<T, 16> : sample_with_mma<T, 32>;
  };
  return type == SPLA_TYPE_F16 ? of_type(Half{}) : of_type(BFloat{});
}

}  // namespace

int32_t region_unit_limit(const DeviceTraits &device) {
  constexpr int other_bytes = 1024;
  return std::min(int{most_units}, (device.shared_bytes - other_bytes) / (stages * unit_bytes));
}

void load_region_kernel(const TileDevice &device, int32_t cell) {
  load_with_all_shared_memory(kernel_for(device.type, cell), device.traits);
}

void sample_regions(const TileDevice &device, const RegionView &layout, const TileSamples &samples,
                    Stream stream) {
  launch(kernel_for(device.type, layout.cell),
         {int64_t{layout.count} * samples.batches, threads, stages * layout.units * unit_bytes},
         stream, samples, layout);
}

}  // namespace libspla::core::gpu
