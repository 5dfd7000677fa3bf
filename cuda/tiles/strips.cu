// op(A) x with mma.sync, for tiles of 8, 16 or 32 and operands of any strides.
//
// Layout  Strips of up to 128 rows (tiles/layout.hpp). In shared memory a stage is two panels of
//         128 lines by 64: x's columns, and the strip's rows, with each tile at its own position
//         and anything where there is none. A panel keeps its source's order, in swizzled rows of
//         128 bytes.
// Work    A thread block takes a strip and 128 columns. A warp takes 32 columns, which are the
//         instruction's m, and 64 rows. Every thread copies four runs of x, and four of one tile,
//         for each stage, one or two stages ahead.
// Holds   Only a tile that is present is multiplied, so an Inf of x never meets an absent one. What
//         lies beyond x's last row is copied as zeros.
#include "cuda/launch.cuh"
#include "cuda/tiles/kernels.hpp"
#include "cuda/tiles/mma.cuh"
#include "cuda/tiles/product_results.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int threads = 256, panel_lines = 128;
[[maybe_unused]] constexpr int warp_columns = 32, warp_rows = 64;  // below sm_80
constexpr int runs_of_a_thread = panel_lines * stage_depth / run_length / threads;
constexpr int panel_bytes = panel_lines * stage_depth * 2;
constexpr int stage_bytes = 2 * panel_bytes, most_stages = 3;

template <bool across>
__device__ __forceinline__ uint32_t in_panel(int line, int inner) {
  return swizzled<across, 128, stage_depth>(line, inner);
}

// What a thread must know to copy its share of a stage.
struct Share {
  int32_t slabs[2];
  int32_t place;
  uint64_t present;
};

template <int side>
class StageCopier {
 public:
  __device__ __forceinline__ StageCopier(const StripProduct &product, StripTasks::Task task)
      : product_(product),
        task_(task),
        x_(product.x.data +
           (task.batch * product.x.batch_stride + task.first_column * product.x.line_stride)) {}

  __device__ __forceinline__ Share look_up(int32_t stage) const {
    const StripView &layout = product_.layout;
    const Stage &its = layout.stages[stage];
    return {{its.slabs[0], layout.slab == stage_depth ? its.slabs[0] + half_depth : its.slabs[1]},
            slot() < layout.slots ? layout.places[int64_t{stage} * layout.slots + slot()] : no_tile,
            its.present[threadIdx.x % 2]};
  }

  __device__ __forceinline__ void copy(const Share &share, uint32_t stage) const {
    if (share.slabs[0] == no_tile) return;
    with_constants(product_.x.across, product_.x.aligned, [&](auto across, auto aligned) {
      copy_x<decltype(across)::value, decltype(aligned)::value>(share, stage);
    });
    if (share.place == no_tile) return;
    if (product_.values.aligned()) {
      copy_tile<true>(share.place, stage + panel_bytes);
    } else {
      copy_tile<false>(share.place, stage + panel_bytes);
    }
  }

 private:
  static constexpr int half_depth = stage_depth / 2;
  static constexpr int threads_of_a_tile = side * side / run_length / runs_of_a_thread;

  __device__ __forceinline__ static int slot() { return threadIdx.x / threads_of_a_tile; }

  template <bool across, bool aligned>
  __device__ __forceinline__ void copy_x(const Share &share, uint32_t panel) const {
    const Factor &x = product_.x;
    constexpr int runs_in_row = (across ? panel_lines : stage_depth) / run_length;
    constexpr int rows_at_once = threads / runs_in_row;
    const int along = threadIdx.x % runs_in_row * run_length, row = threadIdx.x / runs_in_row;
    const int line = across ? along : row, inner = across ? row : along;
    const int32_t columns = x.lines - task_.first_column - line;
    const int64_t step = aligned ? 1 : across ? x.line_stride : x.inner_stride;
    const uint16_t *source = x_ + line * (across ? step : x.line_stride);
    const uint32_t target = panel + in_panel<across>(line, inner);
#pragma unroll
    for (int k = 0; k < runs_of_a_thread; ++k) {
      const int lines_on = across ? 0 : k * rows_at_once, inner_on = across ? k * rows_at_once : 0;
      const int32_t slab = inner + inner_on < half_depth ? share.slabs[0] : share.slabs[1];
      const int32_t x_row = slab + (inner + inner_on) % half_depth;
      const int32_t count = across ? (x_row < x.inner ? columns : 0) : x.inner - x_row;
      copy_run<aligned>(
          target + in_panel<across>(lines_on, inner_on),
          source + (lines_on * x.line_stride + x_row * (across ? x.inner_stride : step)), step,
          slab == no_tile || lines_on >= columns ? 0 : count);
    }
  }

  template <bool aligned>
  __device__ __forceinline__ void copy_tile(int32_t place, uint32_t panel) const {
    const TileValues &values = product_.values;
    const int row = slot() / (stage_depth / side) * side;
    const int inner = slot() % (stage_depth / side) * side;
    constexpr int runs_in_line = side / run_length;
#pragma unroll
    for (int k = 0; k < runs_of_a_thread; ++k) {
      const int run = threadIdx.x % threads_of_a_tile + k * threads_of_a_tile;
      const int line = run / runs_in_line, along = run % runs_in_line * run_length;
      const int64_t position = values.arrangement.position(place, line, along);
      copy_run<aligned>(
          panel + (values.arrangement.by_column ? in_panel<true>(row + along, inner + line)
                                                : in_panel<false>(row + line, inner + along)),
          values.data +
              (task_.batch * values.batch_stride + position * (aligned ? 1 : values.stride)),
          values.stride, run_length);
    }
  }

  const StripProduct &product_;
  StripTasks::Task task_;
  const uint16_t *x_;  // the task's first column
};

// `present` has a bit for each slot of the warp's rows.
template <class T, int side, bool x_across, bool tiles_across>
__device__ __forceinline__ void multiply_stage(float (&sums)[64], uint32_t stage, int column,
                                               int row, uint64_t present) {
  constexpr int depth = 32, slots_in_row = stage_depth / side, slots_in_depth = depth / side;
  const int square = lane_index() / 8, run = lane_index() % 8;
  const uint32_t x_runs = in_panel<x_across>(column + square % 2 * 8 + (x_across ? 0 : run),
                                             square / 2 * 8 + (x_across ? run : 0));
  const uint32_t tile_runs =
      in_panel<tiles_across>(row + (tiles_across ? 0 : run), square * 8 + (tiles_across ? run : 0));
#pragma unroll
  for (int inner = 0; inner < stage_depth; inner += depth) {
    uint32_t x[2][2][4];
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      load_squares<x_across>(
          x[k / 2][k % 2],
          stage + moved(x_runs, in_panel<x_across>(k / 2 * 16, inner + k % 2 * 16)));
    }
#pragma unroll
    for (int tile_row = 0; tile_row < warp_rows / side; ++tile_row) {
      const auto bits = static_cast<uint32_t>(present >> (tile_row * slots_in_row + inner / side)) &
                        ((1U << slots_in_depth) - 1);
      if (bits == 0) continue;
      uint32_t tiles[side / 8][4];
#pragma unroll
      for (int n = 0; n < side / 8; ++n) {
        load_squares<tiles_across>(
            tiles[n], stage + panel_bytes +
                          moved(tile_runs, in_panel<tiles_across>(tile_row * side + n * 8, inner)));
      }
#pragma unroll
      for (int k = 0; k < 4; k += side == 8 ? 1 : 2) {
        if (side < depth && (bits >> k * 8 / side & 1U) == 0) continue;
#pragma unroll
        for (int pair = 0; pair < 2 * side / 8; ++pair) {
          const int m = pair % 2, n = pair / 2;
          float *its = sums + m * 32 + (tile_row * side / 8 + n) * 4;
          if constexpr (side == 8) {
            mma_8<T>(its, x[m][k / 2] + k % 2 * 2, tiles[n][k]);
          } else {
            mma_16<T>(its, x[m][k / 2], tiles[n] + k);
          }
        }
      }
    }
  }
}

template <class T, int side>
__global__ void __launch_bounds__(threads, 2)
    multiply_with_mma(const __grid_constant__ StripProduct product, int stages) {
#if SPLA_HAS_MMA
  extern __shared__ __align__(128) uint4 panels[];
  __shared__ uint64_t present[most_stages][2];
  const StripTasks::Task task = product.tasks(blockIdx.x, product.layout.count);
  const StripSpan strip = product.layout.strips[task.strip];
  const int warp = warp_index();
  const int column = warp / 2 * warp_columns, half = warp % 2;

  const StageCopier<side> copier(product, task);
  Share next = copier.look_up(strip.first_stage);
  float sums[64] = {};
  int reading = 1, writing = 0;
#pragma unroll 1
  for (int32_t copied = 0; copied < strip.stages + stages - 1; ++copied) {
    if (stages == most_stages) {
      await_copy_groups<most_stages - 2>();
    } else {
      await_copy_groups<0>();
    }
    __syncthreads();
    if (copied < strip.stages) {
      if (threadIdx.x < 2) present[writing][threadIdx.x] = next.present;
      copier.copy(next, shared_address(panels) + writing * stage_bytes);
      next = copier.look_up(strip.first_stage + min(copied + 1, strip.stages - 1));
    }
    close_copy_group();
    if (copied >= stages - 1 && task.first_column + column < product.x.lines) {
      constexpr int slots = warp_rows * stage_depth / (side * side);
      const uint64_t word = present[reading][half * slots / 64] >> half * slots % 64;
      const uint64_t bits = from_lane(word & ~uint64_t{0} >> (64 - slots), 0);
      const uint32_t stage = shared_address(panels) + reading * stage_bytes;
      const auto multiply = [&](auto x_across, auto tiles_across) {
        multiply_stage<T, side, decltype(x_across)::value, decltype(tiles_across)::value>(
            sums, stage, column, half * warp_rows, bits);
      };
      with_constants(product.x.across, product.values.arrangement.by_column, multiply);
    }
    writing = reading;
    reading = reading + 1 == stages ? 0 : reading + 1;
  }

  constexpr int down = warp_rows / patch_side;
  const PatchRows<down> first(product, strip.first_patch + half * down,
                              product.layout.rows / patch_side - half * down);
  store_product<T, false>(sums, 2 * down, product, task.batch, [&](int patch) {
    return int2{first.rows[patch % down], task.first_column + column + patch / down * patch_side};
  });
#endif
}

auto kernel_for(int32_t type, int32_t side) {
  const auto of_type = [side]<class T>(T) {
    return side == 8    ? multiply_with_mma<T, 8>
           : side == 16 ? multiply_with_mma<T, 16>
                        : multiply_with_mma<T, 32>;
  };
  return type == SPLA_TYPE_F16 ? of_type(Half{}) : of_type(BFloat{});
}

}  // namespace

int32_t compiled_architecture() { return architecture_of(kernel_for(SPLA_TYPE_BF16, 8)); }

void load_strip_kernel(const TileDevice &device, int32_t side) {
  load_with_all_shared_memory(kernel_for(device.type, side), device.traits);
}

void multiply_strips(const TileDevice &device, const StripProduct &product, Stream stream) {
  // Two thread blocks on a multiprocessor are worth more than a third stage.
  const int stages = device.traits.shared_bytes > 2 * most_stages * stage_bytes ? most_stages : 2;
  launch(kernel_for(device.type, product.values.arrangement.side),
         {product.tasks.count, threads, stages * stage_bytes}, stream, product, stages);
}

}  // namespace libspla::core::gpu
