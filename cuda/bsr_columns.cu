// A BSR matrix times several columns, straight from the caches.
//
// Layout  A slab is up to four rows of a block row. lane_columns.cuh says how a stream of lanes
//         covers a tile of columns. There is no scratch.
// Work    A team of streams, within one warp, for each slab and tile. The streams take the columns
//         of the slab's blocks in turn, and use each row of X for all of the slab's rows.
//         Neighbouring thread blocks have the same slabs, so they find the values in L2.
// Holds   Every lane reaches the shuffles. The order of additions follows from the structure, the
//         number of columns and X's layout, and not from the alignment.
#include "cuda/bsr.hpp"
#include "cuda/bsr_walk.cuh"
#include "cuda/lane_output.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int block_threads = 256;
constexpr int most_slab_rows = 4;

struct SlabWork {
  int lane_shift, stream_shift;
  int slab_rows;
  uint32_t slabs_in_row;
  int64_t slabs;
  WalkStep step;

  int64_t blocks() const { return divide_up(slabs, block_threads >> (lane_shift + stream_shift)); }
};

struct SlabPass {
  DenseView x;
  int32_t width;
  uint32_t column_tiles;
};

struct Slab {
  uint32_t begin = 0, end = 0;  // its blocks
  uint32_t in_block = 0;
  int32_t first_row = 0;
  int rows = 0;

  __device__ Slab(const BsrView &matrix, const SlabWork &work, int64_t slab) {
    if (slab >= work.slabs) return;
    const uint32_t block_row = static_cast<uint32_t>(slab) / work.slabs_in_row;
    in_block = static_cast<uint32_t>(slab) % work.slabs_in_row * work.slab_rows;
    const int64_t first = int64_t{block_row} * matrix.shape.rows + in_block;
    const int64_t left = min(matrix.rows - first, int64_t{matrix.shape.rows} - in_block);
    if (left <= 0) return;
    first_row = static_cast<int32_t>(first);
    rows = static_cast<int>(min(left, int64_t{work.slab_rows}));
    begin = matrix.offsets[block_row];
    end = matrix.offsets[block_row + 1];
  }
};

// A row that the slab lacks repeats its last one's loads, and a step beyond its blocks repeats the
// last block's, so that they need no condition.
template <class Shape, class T>
__device__ __forceinline__ void add_own_terms(LaneSums<Shape> (&sums)[most_slab_rows],
                                              const BsrView &matrix, const BlockValues<T> &source,
                                              const LaneInput<Shape> &x, const Slab &slab,
                                              const WalkStep &step, uint32_t stream) {
  constexpr int steps = sizeof(T) > 4 || Shape::loads > 1 ? 2 : 4;
  const T *rows[most_slab_rows];
#pragma unroll
  for (int row = 0; row < most_slab_rows; ++row) {
    rows[row] = computed_once(source.values +
                              (int64_t{slab.in_block} + min(row, slab.rows - 1)) * source.down);
  }
#pragma unroll 1
  for (BlockWalk walk(step, slab.begin, stream); walk.block < slab.end;) {
    int64_t offsets[steps];
    uint32_t rows_of_x[steps];
    bool counts[steps];
#pragma unroll
    for (int i = 0; i < steps; ++i) {
      const uint32_t block = min(walk.block, slab.end - 1);
      const uint32_t place = matrix.places == nullptr ? block : __ldg(matrix.places + block);
      rows_of_x[i] = __ldg(matrix.indices + block) * step.width + walk.column;
      counts[i] = walk.block < slab.end && rows_of_x[i] < static_cast<uint32_t>(matrix.columns);
      offsets[i] = place * source.apart + walk.column * source.across;
      walk.advance(step);
    }
    T factors[steps][most_slab_rows];
    if (source.values != nullptr) {
#pragma unroll
      for (int i = 0; i < steps * most_slab_rows; ++i) {
        factors[i / most_slab_rows][i % most_slab_rows] =
            load_reused(rows[i % most_slab_rows] + offsets[i / most_slab_rows]);
      }
    } else {
#pragma unroll
      for (int i = 0; i < steps * most_slab_rows; ++i)
        factors[i / most_slab_rows][i % most_slab_rows] = one<T>();
    }
    LaneValues<Shape> elements[steps];
#pragma unroll
    for (int i = 0; i < steps; ++i) elements[i] = x[counts[i] ? rows_of_x[i] : 0];
    keep_own_loads_above();
#pragma unroll
    for (int i = 0; i < steps; ++i) {
      if (!counts[i]) continue;
      const LaneSums<Shape> wide = widened(elements[i]);
#pragma unroll
      for (int row = 0; row < most_slab_rows; ++row) {
        const T factor = factors[i][row];
        add_products(sums[row], widen(matrix.conjugate ? conjugated(factor) : factor), wide);
      }
    }
  }
}

template <class Shape>
__global__ void __launch_bounds__(block_threads,
                                  Shape::quads > 1 || sizeof(typename Shape::Value) > 8 ? 2 : 3)
    multiply_slab_columns(BsrView matrix, BlockValues<typename Shape::Value> values, SlabWork work,
                          SlabPass pass, LaneOutput<Shape> output) {
  const int streams = 1 << work.stream_shift;
  const int stream = (threadIdx.x >> work.lane_shift) & (streams - 1);
  const int64_t thread = int64_t{blockIdx.x / pass.column_tiles} * block_threads + threadIdx.x;
  const Slab slab(matrix, work, thread >> (work.lane_shift + work.stream_shift));
  const LaneColumns<Shape> columns(blockIdx.x % pass.column_tiles, work.lane_shift, pass.width);
  LaneSums<Shape> sums[most_slab_rows] = {};
  add_own_terms(sums, matrix, values, LaneInput<Shape>(pass.x, columns), slab, work.step, stream);
#pragma unroll
  for (int row = 0; row < most_slab_rows; ++row) {
    if (row < work.slab_rows) sum_streams(sums[row], work.lane_shift, streams);
  }
#pragma unroll 1
  for (int row = stream; row < slab.rows; row += streams) {
    LaneSums<Shape> own = sums[0];
#pragma unroll
    for (int other = 1; other < most_slab_rows; ++other) {
#pragma unroll
      for (int e = 0; e < Shape::elements; ++e)
        own.at[e] = row == other ? sums[other].at[e] : own.at[e];
    }
    output.store(slab.first_row + row, columns, own);
  }
}

// Where X is column-major, it is the streams that read it side by side, so they get more lanes.
SlabWork divide_work(const BsrView &matrix, const ColumnBlock &block, int narrow_columns) {
  constexpr int warp_shift = 5, least_terms = 8;
  const bool by_columns = goes_by_columns(block.first.x_stride, block.strides.x);
  const int lane_shift = std::min(bits_for(divide_up(block.columns, narrow_columns) - 1),
                                  by_columns ? widest_lane_shift - 1 : widest_lane_shift);
  const int64_t terms = divide_up(matrix.blocks, matrix.block_rows) * matrix.shape.columns;
  const int stream_shift = std::min(bits_for(terms / (2 * least_terms)), warp_shift - lane_shift);
  const int64_t slabs_in_row = divide_up(matrix.shape.rows, most_slab_rows);
  return {.lane_shift = lane_shift,
          .stream_shift = stream_shift,
          .slab_rows = static_cast<int>(divide_up(matrix.shape.rows, slabs_in_row)),
          .slabs_in_row = static_cast<uint32_t>(slabs_in_row),
          .slabs = matrix.block_rows * slabs_in_row,
          .step = WalkStep(matrix.shape.columns, 1U << stream_shift)};
}

template <class Shape>
void multiply(const BsrView &matrix, const SlabWork &work, const ColumnBlock &all, Stream stream) {
  const BlockValues<typename Shape::Value> values(matrix.shape, all.first.values);
  const int64_t tile_columns = Shape::tile_columns(work.lane_shift);
  for_each_pass(
      all, most_column_tiles(work.blocks()) * tile_columns, [&](const ColumnBlock &block) {
        const SlabPass pass{DenseView::x_of<typename Shape::Value>(block),
                            static_cast<int32_t>(block.columns),
                            static_cast<uint32_t>(divide_up(block.columns, tile_columns))};
        launch(multiply_slab_columns<Shape>, {work.blocks() * pass.column_tiles, block_threads},
               stream, matrix, values, work, pass, LaneOutput<Shape>(block));
      });
}

}  // namespace

void load_bsr_column_kernels(int32_t type) {
  visit_type(type, []<class T>(T) {
    for_each_shape<T>([]<class Shape>(Shape) { load_kernel(multiply_slab_columns<Shape>); });
  });
}

void multiply_bsr_columns(const BsrView &matrix, const ColumnBlock &block, Stream stream) {
  if (matrix.block_rows == 0) return;
  visit_type(block.type, [&]<class T>(T) {
    const SlabWork work = divide_work(matrix, block, NarrowLanes<T>::elements);
    visit_shape<T>(block, work.lane_shift, 2,
                   [&]<class Shape>(Shape) { multiply<Shape>(matrix, work, block, stream); });
  });
}

}  // namespace libspla::core::gpu
