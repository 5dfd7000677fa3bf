// op(A) x with wgmma, for tiles of 16, 32 or 64 and operands that the copy engine can read.
//
// Layout: strips (tiles/layout.hpp). A stage in shared memory is 64 rows of the task's columns of
// x, and then the tiles that are present, in the order of their slots.
//
// Work: a task is a strip and up to 256 columns; see ring.cuh. Tiles of 64 fill the instruction's
// m, so each warpgroup takes one row of tiles and all the columns. With smaller tiles x fills m:
// each warpgroup takes 64 columns and every tile of up to 256 rows, which share the loads of x.
//
// Invariants: only a tile that is present is multiplied, so an Inf of x never meets an absent one.
#include "cuda/tiles/hopper/ring.cuh"
#include "cuda/tiles/hopper/wgmma.cuh"
#include "cuda/tiles/patches.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int group_lines = 64, most_sums = 128;

struct StripMaps {
  TensorMap x, values;
};

template <int side>
struct StripJob {
  static constexpr int tile_bytes = 2 * side * side;

  struct Contents {
    int32_t slabs[2];
    uint64_t present;
    int32_t places[side == 16 ? 2 : 1];  // of this lane's slots
  };

  const StripProduct &product;
  const StripMaps &maps;
  StripTasks::Task task;
  int32_t first_row, first_stage, stages;

  __device__ __forceinline__ Contents look_up(int32_t stage) const {
    const StripView &layout = product.layout;
    const Stage &its = layout.stages[first_stage + stage];
    Contents contents{{its.slabs[0], its.slabs[1]}, its.present[0], {}};
    int slot = lane_index();
    for (int32_t &place : contents.places) {
      place = slot < layout.slots
                  ? layout.places[int64_t{first_stage + stage} * layout.slots + slot]
                  : no_tile;
      slot += lanes;
    }
    return contents;
  }

  __device__ __forceinline__ void fill(Vacancy vacancy, const Contents &contents,
                                       int32_t stage) const {
    const int width = product.tasks.width, slab = product.layout.slab;
    const int slabs = (contents.slabs[0] != no_tile) + (contents.slabs[1] != no_tile);
    const Progress progress = stage + 1 == stages ? Progress::ends_task : Progress::within_task;
    vacancy.announce({contents.present, progress, 0, first_row, task.first_column, task.batch},
                     slabs * slab * width * 2 + __popcll(contents.present) * tile_bytes);

    const int its_slab = lane_index() % 2, group = lane_index() / 2;
    const int32_t x_row = its_slab == 0 ? contents.slabs[0] : contents.slabs[1];
    const bool across = product.x.across;
    if (x_row != no_tile && group < (across ? width / group_lines : 1)) {
      const int32_t column = task.first_column + group * group_lines;
      vacancy.copy(
          group * Panel::group_bytes + its_slab * slab * 2 * (across ? group_lines : width), maps.x,
          across ? column : x_row, across ? x_row : column, task.batch);
    }
    int slot = lane_index();
    for (const int32_t place : contents.places) {
      if (place != no_tile) {
        const int earlier = __popcll(contents.present & ((uint64_t{1} << slot) - 1));
        vacancy.copy(width * stage_depth * 2 + earlier * tile_bytes, maps.values,
                     number_in_line(place) * side, first_line_of(place), task.batch);
      }
      slot += lanes;
    }
    __syncwarp();
  }
};

template <class T, int side, bool x_across, bool tiles_across>
__device__ __forceinline__ void multiply_small_tiles(float (&sums)[most_sums], uint32_t stage,
                                                     uint64_t present, int group, int width,
                                                     int slab) {
  constexpr int slots_in_row = stage_depth / side, tile_sums = side / 2;
  const uint32_t x_row_bytes = x_across ? 128 : 2 * slab;
  const Panel x(stage + group * group_lines * x_row_bytes, x_row_bytes);
  constexpr uint32_t step = step_runs(x_across, 128);
  // A second slab of column-major x is a panel of its own.
  const uint32_t second_half =
      x_across || slab == stage_depth ? 2 * step : width * x_row_bytes / 16;
  Panel tile(stage + width * stage_depth * 2, 2 * side);
  pin(sums);
#pragma unroll
  for (int row = 0; row < most_sums / tile_sums; ++row) {
    const auto slots = static_cast<uint32_t>(present >> row * slots_in_row) % (1 << slots_in_row);
    if (slots == 0) continue;
#pragma unroll
    for (int slot = 0; slot < slots_in_row; ++slot) {
      if ((slots >> slot & 1) == 0) continue;
      open_wgmmas();
#pragma unroll
      for (int k = 0; k < side / 16; ++k) {
        const int of_stage = slot * side / 16 + k;
        wgmma<T, side, x_across, tiles_across>(
            sums + row * tile_sums, x.after(of_stage / 2 * second_half + of_stage % 2 * step),
            tile.after(k * step_runs(tiles_across, 2 * side)));
      }
      close_wgmmas();
      tile = tile.after(2 * side * side / 16);
    }
  }
  await_wgmmas(sums);
}

// A thread keeps `count` sums.
template <class T, int side, int count>
__global__ void __launch_bounds__(ring_threads, 1)
    multiply_with_wgmma(const __grid_constant__ StripProduct product,
                        const __grid_constant__ StripMaps maps, RingShape shape,
                        uint32_t *counter) {
  extern __shared__ uint4 memory[];
  __shared__ Ring::State state;
  Ring ring(state, memory, shape);
  const int warp = warp_index();
  if (warp < group_warps) {
    ring.load(warp, product.tasks.count, counter, [&](uint32_t index) {
      const StripTasks::Task task = product.tasks(index, product.layout.count);
      const Strip strip = product.layout.strips[task.strip];
      return StripJob<side>{product, maps, task, strip.first_row, strip.first_stage, strip.stages};
    });
  } else {
    const int group = warp / group_warps - 1, first_m = (warp - group_warps) * patch_side;
    const bool by_column = product.values.arrangement.by_column;
    const auto multiply = [&](float(&sums)[count], uint32_t stage, uint64_t noted) {
      const uint64_t present = from_lane(noted, 0);
      if constexpr (side == group_lines) {
        if ((present >> group & 1) == 0) return;
        const uint32_t tile =
            stage + 2 * count * stage_depth * 2 + (present & group) * StripJob<side>::tile_bytes;
        multiply_panels<T>(sums, tile, by_column, stage, product.x.across);
      } else {
        with_constants(product.x.across, by_column, [&](auto x_across, auto tiles_across) {
          multiply_small_tiles<T, side, decltype(x_across)::value, decltype(tiles_across)::value>(
              sums, stage, present, group, product.tasks.width, product.layout.slab);
        });
      }
    };
    const auto store = [&](float(&sums)[count], const Note &note) {
      constexpr bool m_is_row = side == group_lines;
      const int patches = m_is_row ? count / patch_sums : product.layout.rows / patch_side;
      store_product<T, m_is_row>(
          sums, patches, product, note.batch, note.row + product.layout.rows, [&](int patch) {
            return m_is_row ? int2{note.row + first_m, note.column + patch * patch_side}
                            : int2{note.row + patch * patch_side, note.column + first_m};
          });
    };
    ring.consume<count>(group, multiply, store);
  }
}

auto kernel_for(int32_t type, int32_t side, int32_t width) {
  const auto of_type = [&]<class T>(T) {
    return side == 16     ? multiply_with_wgmma<T, 16, most_sums>
           : side == 32   ? multiply_with_wgmma<T, 32, most_sums>
           : width == 64  ? multiply_with_wgmma<T, 64, 32>
           : width == 128 ? multiply_with_wgmma<T, 64, 64>
                          : multiply_with_wgmma<T, 64, most_sums>;
  };
  return type == SPLA_TYPE_F16 ? of_type(Half{}) : of_type(BFloat{});
}

}  // namespace

bool load_wgmma_strip_kernels(const TileDevice &device, int32_t side) {
  load_tensor_maps();
  for (const int32_t width : {64, 128, 256}) {
    load_with_all_shared_memory(kernel_for(device.type, side, width), device.traits);
  }
  return can_start_early(kernel_for(device.type, side, 64));
}

bool multiply_strips_with_wgmma(const TileDevice &device, const StripProduct &product,
                                uint32_t *counter, Stream stream) {
  const int32_t side = product.values.arrangement.side, width = product.tasks.width;
  StripMaps maps;
  if (!map_factor(maps.x, product.x, product.batches, product.x.across ? group_lines : width,
                  product.layout.slab) ||
      !map_tiles(maps.values, product.values, product.batches)) {
    return false;
  }
  const RingShape shape = RingShape::of(
      2 * (width * stage_depth + product.most_tiles * side * side),
      (side == group_lines ? product.layout.rows : width) / group_lines, device.traits);
  const Grid grid = shape.grid(product.tasks.count, device);
  launch(kernel_for(device.type, side, width), grid, stream, product, maps, shape,
         grid.blocks < product.tasks.count ? counter : nullptr);
  return true;
}

}  // namespace libspla::core::gpu
