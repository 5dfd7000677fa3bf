// The sampled product of a BSR matrix with large blocks, on bsr_stages.cuh.
//
// Layout  Square tiles cover each block. There is no scratch.
// Work    A thread block for each tile and batch, with the blocks in their sorted order, so that
//         neighbours share the left factor's lines in L2.
// Holds   Lines beyond the matrix's edge are not read, and their sums are stored as zero.
#include "cuda/bsr_stages.cuh"

namespace libspla::core::gpu {
namespace {

template <class T, int Side, bool Tf32>
using SquareShape = StageShape<T, Side, Side, 32, Tf32>;

struct TilesInBlock {
  int64_t across, all;
};

template <class Shape>
__global__ void __launch_bounds__(stage_threads, Shape::resident_blocks)
    sample_staged_tiles(SampledBlocks blocks, SampledProduct product, TilesInBlock tiles,
                        int64_t first_tile) {
  using T = typename Shape::Value;
  __shared__ StageMemory<Shape> memory;
  const BsrView &matrix = blocks.matrix;
  const BlockShape &shape = matrix.shape;
  const int64_t tile = first_tile + blockIdx.x;
  const int64_t block = tile / tiles.all % matrix.blocks, batch = tile / tiles.all / matrix.blocks;
  const int64_t top = tile % tiles.all / tiles.across * Shape::rows;
  const int64_t start = tile % tiles.across * Shape::columns;
  const int64_t first_row = int64_t{blocks.block_rows[block]} * shape.rows + top;
  const int64_t first_column = int64_t{matrix.indices[block]} * shape.columns + start;
  const TileExtent stored{shape.rows - top, shape.columns - start};
  const TileExtent summed{min(stored.rows, matrix.rows - first_row),
                          min(stored.columns, matrix.columns - first_column)};
  const int64_t place = matrix.place(block);
  Sum<T> alpha = product.alpha.now<Sum<T>>();
  if (product.gate.data != nullptr) {
    alpha *= static_cast<const Sum<T> *>(product.gate.data)[place * product.gate.stride];
  }

  const T *rows = product.left.line<T>(batch, first_row);
  const T *columns = product.right.line<T>(batch, first_column);
  QuadMover<Shape, Shape::rows> left(product.left.line_stride, product.left.inner_stride,
                                     summed.rows);
  QuadMover<Shape, Shape::columns> right(product.right.line_stride, product.right.inner_stride,
                                         summed.columns);
  int64_t inner = 0;
  multiply_stages(
      memory, alpha == 0 ? 0 : divide_up(product.inner, Shape::depth), left, right, [&] {
        const auto positions = static_cast<int>(min(product.inner - inner, int64_t{Shape::depth}));
        left.fetch(rows, inner + left.position(), positions - left.position());
        right.fetch(columns, inner + right.position(), positions - right.position());
        inner += Shape::depth;
      });

  const int64_t entry =
      place * shape.size() + top * shape.row_stride() + start * shape.column_stride();
  const auto view_of = [&](const EntryVector &array) {
    return TileView<T>{
        static_cast<T *>(array.data) + (batch * array.batch_stride + entry * array.stride),
        shape.row_stride() * array.stride, shape.column_stride() * array.stride};
  };
  store_tile(memory, stored, summed, alpha, product.beta.now<Sum<T>>(), view_of(product.y),
             view_of(product.out));
}

int32_t shorter_side(const BsrView &matrix) {
  return std::min(matrix.shape.rows, matrix.shape.columns);
}

}  // namespace

Staging load_bsr_staged_sampled_kernel(const BsrView &matrix, int32_t type, Staging wanted) {
  return load_staged<SquareShape>(type, shorter_side(matrix), wanted,
                                  []<class Shape>(Shape) { return sample_staged_tiles<Shape>; });
}

void sample_bsr_staged(const SampledBlocks &blocks, Staging staging, const SampledProduct &product,
                       Stream stream) {
  const BsrView &matrix = blocks.matrix;
  visit_stage_shape<SquareShape>(
      product.type, shorter_side(matrix), staging, [&]<class Shape>(Shape) {
        const int64_t across = divide_up(matrix.shape.columns, Shape::columns);
        const TilesInBlock tiles{across, across * divide_up(matrix.shape.rows, Shape::rows)};
        launch_tiles(sample_staged_tiles<Shape>, tiles.all * matrix.blocks * product.batches,
                     stream, blocks, product, tiles);
      });
}

}  // namespace libspla::core::gpu
