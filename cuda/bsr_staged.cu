// A BSR matrix with large blocks times many columns, on bsr_stages.cuh.
//
// Layout  A slab is a tile's rows of one block row. Its inner positions are the columns of its
//         blocks, one block after another, each padded to whole quads. There is no scratch.
// Work    A thread block for each slab, tile of columns and batch. Neighbours have the same
//         columns, so they find X in L2. A thread reads its next block's index a stage early.
// Holds   Both factors lack the padding, and what lies beyond the matrix's last column.
#include "cuda/bsr_stages.cuh"
#include "cuda/bsr_walk.cuh"

namespace libspla::core::gpu {
namespace {

template <class T, int Rows, bool Tf32>
using SlabShape = StageShape<T, Rows, 128, 16, Tf32>;

struct StagedWork {
  int64_t slabs_in_row, slabs, column_tiles;
  WalkStep step;
};

// Where a thread is among its slab's blocks, for one factor.
class BlockCursor {
 public:
  __device__ BlockCursor(const BsrView &matrix, const WalkStep &step, uint32_t begin, uint32_t end,
                         int position)
      : matrix_(matrix), step_(step), end_(end), walk_(step, begin, position) {
    look_up();
  }

  __device__ int64_t place() const { return place_; }
  __device__ int64_t in_block() const { return walk_.column; }
  __device__ int64_t column() const {
    return int64_t{index_} * matrix_.shape.columns + walk_.column;
  }
  // How many more this block has within the matrix.
  __device__ int positions() const {
    if (walk_.block >= end_) return 0;
    const int32_t width = matrix_.shape.columns;
    return min(width, static_cast<int32_t>(matrix_.columns) - index_ * width) -
           static_cast<int32_t>(walk_.column);
  }

  __device__ void advance() {
    walk_.advance(step_);
    look_up();
  }

 private:
  __device__ void look_up() {
    if (walk_.block >= end_) return;
    index_ = matrix_.indices[walk_.block];
    place_ = static_cast<int32_t>(matrix_.place(walk_.block));
  }

  const BsrView &matrix_;
  const WalkStep &step_;
  uint32_t end_;
  BlockWalk walk_;
  int32_t index_ = 0, place_ = 0;
};

template <class T>
__device__ __forceinline__ TileView<T> view_from(const DenseOperand &operand, int64_t batch,
                                                 int64_t row, int64_t column) {
  return {
      static_cast<T *>(operand.data) + (batch * operand.batch_stride + row * operand.row_stride +
                                        column * operand.column_stride),
      operand.row_stride, operand.column_stride};
}

template <class Shape>
__global__ void __launch_bounds__(stage_threads, Shape::resident_blocks)
    multiply_staged_slabs(BsrView matrix, BatchedProduct product, StagedWork work,
                          int64_t first_tile) {
  using T = typename Shape::Value;
  __shared__ StageMemory<Shape> memory;
  const BlockShape &shape = matrix.shape;
  const int64_t tile = first_tile + blockIdx.x;
  const int64_t slab = tile % work.slabs, batch = tile / work.slabs / work.column_tiles;
  const int64_t first_column = tile / work.slabs % work.column_tiles * Shape::columns;
  const int64_t block_row = slab / work.slabs_in_row;
  const int64_t in_block = slab % work.slabs_in_row * Shape::rows;
  const int64_t first_row = block_row * shape.rows + in_block;
  const TileExtent extent{min(shape.rows - in_block, matrix.rows - first_row),
                          product.columns - first_column};
  if (extent.rows <= 0) return;

  const int64_t stride = product.values.row_stride;
  const T *values = view_from<T>(product.values, batch, in_block * shape.row_stride(), 0).first;
  const T *x = view_from<T>(product.x, batch, 0, first_column).first;
  QuadMover<Shape, Shape::rows> left(shape.row_stride() * stride, shape.column_stride() * stride,
                                     extent.rows);
  QuadMover<Shape, Shape::columns> right(product.x.column_stride, product.x.row_stride,
                                         extent.columns);
  const uint32_t begin = matrix.offsets[block_row], end = matrix.offsets[block_row + 1];
  BlockCursor in_values(matrix, work.step, begin, end, left.position());
  BlockCursor in_x(matrix, work.step, begin, end, right.position());
  const int64_t stages = divide_up(int64_t{end - begin} * work.step.width, Shape::depth);
  multiply_stages(memory, stages, left, right, [&] {
    left.fetch(values + in_values.place() * shape.size() * stride, in_values.in_block(),
               in_values.positions());
    right.fetch(x, in_x.column(), in_x.positions());
    in_values.advance();
    in_x.advance();
  });
  store_tile(memory, extent, extent, product.alpha.now<Sum<T>>(), product.beta.now<Sum<T>>(),
             view_from<T>(product.y, batch, first_row, first_column),
             view_from<T>(product.out, batch, first_row, first_column));
}

}  // namespace

Staging load_bsr_staged_kernel(const BsrView &matrix, int32_t type, Staging wanted) {
  return load_staged<SlabShape>(type, matrix.shape.rows, wanted,
                                []<class Shape>(Shape) { return multiply_staged_slabs<Shape>; });
}

void multiply_bsr_staged(const BsrView &matrix, int32_t type, Staging staging,
                         const BatchedProduct &product, Stream stream) {
  visit_stage_shape<SlabShape>(type, matrix.shape.rows, staging, [&]<class Shape>(Shape) {
    const int64_t slabs_in_row = divide_up(matrix.shape.rows, Shape::rows);
    const StagedWork work{slabs_in_row, matrix.block_rows * slabs_in_row,
                          divide_up(product.columns, Shape::columns),
                          WalkStep(round_up(matrix.shape.columns, quad), Shape::depth)};
    launch_tiles(multiply_staged_slabs<Shape>, work.slabs * work.column_tiles * product.batches,
                 stream, matrix, product, work);
  });
}

}  // namespace libspla::core::gpu
