// The copies of a strip's stages. A stage in shared memory is 64 rows of the task's columns of x,
// and then the tiles that are present, in the order of their slots.
#pragma once

#include "cuda/tiles/hopper/ring_loader.cuh"
#include "cuda/tiles/hopper/wgmma.cuh"

namespace libspla::core::gpu {

// The columns of x that one copy takes where they lie side by side.
inline constexpr int group_lines = 64;

struct StripMaps {
  TensorMap x, values;
};

__device__ __forceinline__ int tiles_before(const uint64_t (&present)[2], int slot) {
  const uint64_t earlier = (uint64_t{1} << slot % 64) - 1;
  return slot < 64 ? __popcll(present[0] & earlier)
                   : __popcll(present[0]) + __popcll(present[1] & earlier);
}

// A warp's word has a bit for each of its slots, and above those where its first tile is.
__device__ __forceinline__ uint32_t first_tile_of(uint32_t word) {
  return (word & ~ends_task) >> 16 << 4;
}

// Share(product, warp) has the first_slot() and slots() of a multiplying warp.
template <class Share>
struct StripJob {
  static constexpr int side = Share::side, tile_bytes = 2 * side * side;

  struct Contents {
    int32_t slabs[2];
    uint64_t present[2];
    int32_t places[side < 32 ? 32 / side : 1];  // of this lane's slots
  };

  const StripProduct &product;
  const StripMaps &maps;
  StripTasks::Task task;
  int32_t first_patch, first_stage, stages;
  bool is_empty;  // a part of a short strip, whose one stage holds nothing

  __device__ __forceinline__ StripJob(const StripProduct &product, const StripMaps &maps,
                                      uint32_t index)
      : product(product), maps(maps) {
    const uint32_t parts = product.tasks.parts, part = index % parts;
    task = product.tasks(index / parts, product.layout.count);
    const StripSpan strip = product.layout.strips[task.strip];
    const int32_t share = strip.stages / parts, longer = strip.stages % parts;
    first_patch = strip.first_patch;
    first_stage = strip.first_stage + part * share + min(part, longer);
    is_empty = share == 0 && part >= longer;
    stages = max(1, share + (part < longer));
  }

  __device__ __forceinline__ Contents look_up(int32_t stage) const {
    const StripView &layout = product.layout;
    Contents contents{{no_tile, no_tile}, {}, {}};
    if (!is_empty) {
      const Stage &its = layout.stages[first_stage + stage];
      contents = {
          {its.slabs[0], its.slabs[1]}, {its.present[0], side == 8 ? its.present[1] : 0}, {}};
    }
    int slot = lane_index();
    for (int32_t &place : contents.places) {
      place = slot < layout.slots && !is_empty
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
    const int tiles = __popcll(contents.present[0]) + __popcll(contents.present[1]);
    const Share share{product, lane_index() % (4 * group_warps)};
    const int first = share.first_slot();
    const auto own = static_cast<uint32_t>(
        (first < 64 ? contents.present[0] : contents.present[1]) >> first % 64);
    const uint32_t first_tile =
        width * stage_depth * 2 + tiles_before(contents.present, first) * tile_bytes;
    vacancy.announce({first_patch, task.first_column, task.batch},
                     (own & ((1U << share.slots()) - 1)) | first_tile / 16 << 16,
                     slabs * slab * width * 2 + tiles * tile_bytes);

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
      const int earlier = tiles_before(contents.present, slot);
      const bool twins = product.tasks.twins;
      if (place != no_tile && (!twins || (earlier + stage + blockIdx.x) % 2 == 0)) {
        vacancy.copy(width * stage_depth * 2 + earlier * tile_bytes, maps.values,
                     number_in_line(place) * side, first_line_of(place), task.batch, twins);
      }
      slot += lanes;
    }
    __syncwarp();
  }
};

}  // namespace libspla::core::gpu
