// Bundles times several columns.
//
// Layout  packeted/bundles/layout.hpp for A, and lane_columns.cuh for X and the result.
// Work    A block for each run of slices and tile of columns; its warps take the slices in turn. X
//         comes through L1, where the block's other bundles find it again. A warp asks for a batch
//         of X's rows and the next batch's words before it uses any.
// Holds   A warp's loops are uniform. A row takes no part in a step that lacks its bit. Pieces
//         leave partial sums, which a second launch adds in a fixed order.
#pragma once

#include "cuda/lane_output.cuh"
#include "packeted/bundles/layout.hpp"

namespace libspla::core::gpu {

// The columns of one launch.
template <class Shape>
struct BundlePass {
  DenseView x;
  int32_t width;
  uint32_t tiles;
  uint32_t span;  // tiles that run side by side, sharing their reads of A; the next come later
  Partials<Shape> partials;
};

template <class T, int Height>
__device__ __forceinline__ Elements<T, Height> read_step_values(const T *address) {
  constexpr int length = side_by_side(Height, sizeof(T));
  Elements<T, Height> values;
#pragma unroll
  for (int row = 0; row < Height; row += length) {
    const auto word = __ldcs(reinterpret_cast<const Word<length * sizeof(T)> *>(address + row));
    memcpy(values.at + row, &word, sizeof word);
  }
  return values;
}

// Few streams read so little of A at a time that they would wait for each piece of it. Where
// they wait for X anyway, it would only take room in L2.
template <int Height, class T>
__device__ __forceinline__ void prefetch_steps(const BundleView &view, const T *values,
                                               uint32_t begin, uint32_t end) {
  constexpr uint32_t most_steps = 2048, alignment = 8;
  if (view.lane_shift < widest_lane_shift - 1 || view.is_scattered) return;
  const uint64_t first = uint64_t{begin} * view.streams() / alignment * alignment;
  const uint32_t words = min(end - begin, most_steps) * view.streams() / alignment * alignment;
  prefetch(view.words + first, words * sizeof(StepWord));
  prefetch(values + first * Height, words * Height * sizeof(T));
}

struct WalkSize {
  int batch;    // steps in flight: as many as the registers hold
  int threads;  // that a multiprocessor should then hold
};

template <class Shape>
constexpr WalkSize walk_size(int height) {
  constexpr int value_bytes = sizeof(typename Shape::Value);
  constexpr bool is_narrow = Shape::aligned && Shape::quads == 1;
  if (height > 1) return {value_bytes > 8 ? 2 : 4, is_narrow && value_bytes <= 4 ? 768 : 512};
  if (!Shape::aligned) return {value_bytes == 4 || value_bytes == 8 ? 6 : 4, 768};
  if (is_narrow) return {value_bytes <= 4 ? 6 : 4, 1024};
  return {value_bytes < 4 ? 4 : value_bytes > 8 ? 2 : 3, 1024};
}

template <class Shape, int Height>
__global__ void __launch_bounds__(walk_size<Shape>(Height).threads, 1)
    multiply_bundles(BundleView view, const typename Shape::Value *values, BundlePass<Shape> pass,
                     LaneOutput<Shape> output) {
  using T = typename Shape::Value;
  constexpr int batch = walk_size<Shape>(Height).batch;
  static_assert(batch <= bundle_read_ahead);
  const uint32_t span_blocks = static_cast<uint32_t>(view.blocks) * pass.span;
  const uint32_t in_span = blockIdx.x % pass.span;
  const uint32_t tile = blockIdx.x / span_blocks * pass.span + in_span;
  const uint32_t block = blockIdx.x % span_blocks / pass.span;
  if (tile >= pass.tiles) return;
  const int lane_shift = Shape::lane_shift(view.lane_shift);
  const int streams = lanes >> lane_shift;
  const int stream = lane_index() >> lane_shift;
  const uint32_t warps = blockDim.x / lanes;
  const BlockStart start = load_cached(view.block_starts + block);
  const BlockStart next = load_cached(view.block_starts + block + 1);
  if (threadIdx.x == 0 && in_span == 0) prefetch_steps<Height>(view, values, start.step, next.step);
  const uint32_t end_slice = next.slice;
  uint32_t slice = start.slice + warp_index();
  if (slice >= end_slice) return;
  uint32_t step = __ldg(view.first_steps + slice);
  uint32_t end = __ldg(view.first_steps + slice + 1);

  StepWord words[batch];
  const auto read_words = [&](uint32_t first) {
    const auto *own = computed_once(&view.words[uint64_t{first} * streams + stream].bits);
#pragma unroll
    for (int i = 0; i < batch; ++i) words[i] = {__ldcs(own + i * streams)};
  };
  read_words(step);
  const LaneColumns<Shape> columns(tile, lane_shift, pass.width);
  const LaneInput<Shape> x(pass.x, columns);
  await_earlier_work();
  admit_later_work();

  while (true) {
    const uint32_t next_slice = min(slice + warps, end_slice - 1);
    const uint32_t next_step = __ldg(view.first_steps + next_slice);
    const uint32_t next_end = __ldg(view.first_steps + next_slice + 1);
    Elements<Target, Height> targets =
        load_streaming(reinterpret_cast<const Elements<Target, Height> *>(view.targets) +
                       slice * streams + stream);
    LaneSums<Shape> sums[Height] = {};
#pragma unroll 1
    do {
      const T *own = computed_once(values + (uint64_t{step} * streams + stream) * Height);
      StepWord used[batch];
      LaneValues<Shape> factors[batch];
      Elements<T, Height> step_values[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        used[i] = i < static_cast<int>(end - step) ? words[i] : StepWord::padding(Height);
        factors[i] = x[used[i].column(Height)];
        step_values[i] = read_step_values<T, Height>(own + i * streams * Height);
      }
      step += batch;
      read_words(step < end ? step : next_step);
      keep_loads_above();
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const auto wide_values = widened(step_values[i]);
        const auto wide_factors = widened(factors[i]);
#pragma unroll
        for (int row = 0; row < Height; ++row) {
          if (used[i].has_row(Height, row))
            add_products(sums[row], wide_values.at[row], wide_factors);
        }
      }
    } while (step < end);

    // One copy of the code serves all rows, which move up in turn.
#pragma unroll 1
    for (int done = 0; done < Height; ++done) {
      const Target target = targets.at[0];
      if (target.is_row()) output.store(target.code, columns, sums[0]);
      if (target.is_partial()) {
        pass.partials.store(target.partial(), pass.partials.place(tile, lane_shift), lane_shift,
                            sums[0]);
      }
#pragma unroll
      for (int row = 1; row < Height; ++row) {
        sums[row - 1] = sums[row];
        targets.at[row - 1] = targets.at[row];
      }
    }
    slice += warps;
    if (slice >= end_slice) return;
    step = next_step;
    end = next_end;
  }
}

inline constexpr int split_row_threads = 128;

inline int64_t split_row_warps(const BundleView &view) {
  return view.long_split_count +
         divide_up(view.split_count - view.long_split_count, view.streams());
}

// A warp for each long split row and tile, and a stream for each of the others.
template <class Shape>
__global__ void __launch_bounds__(split_row_threads)
    join_split_rows(BundleView view, BundlePass<Shape> pass, LaneOutput<Shape> output) {
  const uint32_t tile = blockIdx.x % pass.tiles;
  const int64_t warp =
      int64_t{blockIdx.x / pass.tiles} * (split_row_threads / lanes) + warp_index();
  const int stream = lane_index() >> view.lane_shift;
  const bool is_long = warp < view.long_split_count;
  const int64_t index =
      is_long ? warp
              : view.long_split_count + (warp - view.long_split_count) * view.streams() + stream;
  const SplitRow split = index < view.split_count ? view.split_rows[index] : SplitRow{-1, 0, 0};
  const int sharers = is_long ? view.streams() : 1;
  const int own = is_long ? stream : 0;
  await_earlier_work();
  admit_later_work();
  LaneSums<Shape> sums{};
  pass.partials.add(split.first_partial + own, split.first_partial + split.partials, sharers,
                    pass.partials.place(tile, view.lane_shift), view.lane_shift, sums);
  sum_streams(sums, view.lane_shift, sharers);
  if (split.row < 0 || own != 0) return;
  output.store(split.row, LaneColumns<Shape>(tile, view.lane_shift, pass.width), sums);
}

}  // namespace libspla::core::gpu
