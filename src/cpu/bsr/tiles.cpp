// Block rows times any number of columns, as small dense products.
//
// A tile is some rows of one block row in some columns, and is summed over all the row's blocks
// before it is stored. Its vectors run along the rows of x. Where x is column-major the tile is
// turned: it holds the transpose, and the vectors run down the columns of the blocks.
#include "cpu/bsr/block_rows.hpp"
#include "cpu/bsr/tile_sums.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

// What Output does, in loops that the compiler can vectorise.
template <class T>
void store_scaled(Sum<T> alpha, const Sum<T> *sums, Sum<T> beta, const T *y, auto y_stride, T *out,
                  auto out_stride, int count) {
  if (is_zero(beta)) {
    for (int j = 0; j < count; ++j) out[j * out_stride] = narrow<T>(scaled(alpha, sums[j]));
    return;
  }
  for (int j = 0; j < count; ++j) {
    out[j * out_stride] =
        narrow<T>(scaled(alpha, sums[j]) + scaled(beta, widen_inline(y[j * y_stride])));
  }
}

template <class T>
class TiledProduct {
 public:
  TiledProduct(const BsrView &bsr, const ColumnBlock &block, InstructionSet instructions)
      : bsr_(bsr),
        block_(block),
        values_(is_pattern() ? &one_ : static_cast<const T *>(block.first.values.values)),
        value_stride_(is_pattern() ? 0 : block.first.values.stride),
        turned_(turning_pays()),
        sums_(instructions, turned_ ? x_layout() : block_layout(),
              turned_ ? block_layout() : x_layout()) {}

  void multiply(int64_t block_row, ColumnRange columns) {
    const int64_t first_row = block_row * bsr_.shape.rows;
    const int64_t end_row = std::min(first_row + bsr_.shape.rows, bsr_.rows);
    for (int64_t column = columns.begin; column < columns.end; column += side) {
      for (int64_t row = first_row; row < end_row; row += side) {
        const auto height = static_cast<int>(std::min(side, end_row - row));
        const auto width = static_cast<int>(std::min(side, columns.end - column));
        const int lines = turned_ ? width : height, length = turned_ ? height : width;
        sums_.start(lines, length);
        add_blocks(block_row, row - first_row, column);
        const Sum<T> *sums = sums_.finish();
        for (int line = 0; line < lines; ++line) {
          store(turned_ ? row : row + line, turned_ ? column + line : column, sums + line * side,
                length);
        }
      }
    }
  }

 private:
  static constexpr int64_t side = TileSums<T>::side;

  bool is_pattern() const { return block_.first.values.values == nullptr; }
  FactorLayout x_layout() const { return {block_.strides.x, block_.first.x_stride, false}; }
  FactorLayout block_layout() const {
    return {bsr_.shape.row_stride() * value_stride_, bsr_.shape.column_stride() * value_stride_,
            bsr_.conjugate};
  }
  bool turning_pays() const {
    constexpr int64_t shortest_vector = 4;
    if (bsr_.shape.rows < shortest_vector) return false;
    return block_.columns < shortest_vector ? bsr_.shape.by_column : block_.strides.x != 1;
  }

  void add_blocks(int64_t block_row, int64_t row_in_block, int64_t column) {
    const BlockShape shape = bsr_.shape;
    for (int64_t k = bsr_.offsets[block_row]; k < bsr_.offsets[block_row + 1]; ++k) {
      const int64_t first = int64_t{bsr_.indices[k]} * shape.columns;
      const T *block =
          values_ +
          (bsr_.place(k) * shape.size() + row_in_block * shape.row_stride()) * value_stride_;
      const T *x = static_cast<const T *>(block_.first.x) +
                   (first * block_.first.x_stride + column * block_.strides.x);
      sums_.add(turned_ ? x : block, turned_ ? block : x,
                std::min<int64_t>(shape.columns, bsr_.columns - first));
    }
  }

  // From this element on, down its column if the tile is turned, and else along its row.
  void store(int64_t row, int64_t column, const Sum<T> *sums, int count) const {
    const Product &first = block_.first;
    const auto alpha = from_number<Sum<T>>(first.alpha.value);
    const auto beta = from_number<Sum<T>>(first.beta.value);
    if (first.has_epilogue() || is_zero(alpha)) {
      const Output<T> output(turned_ ? block_.column(column) : block_.along_row(row, column));
      for (int j = 0; j < count; ++j) output.store(turned_ ? row + j : j, sums[j]);
      return;
    }
    const T *y = static_cast<const T *>(first.y);
    if (y != nullptr) y += row * first.y_stride + column * block_.strides.y;
    T *out = static_cast<T *>(first.out) + (row * first.out_stride + column * block_.strides.out);
    const int64_t y_stride = turned_ ? first.y_stride : block_.strides.y;
    const int64_t out_stride = turned_ ? first.out_stride : block_.strides.out;
    if (out_stride == 1 && (y_stride == 1 || is_zero(beta))) {
      constexpr std::integral_constant<int64_t, 1> unit;
      store_scaled(alpha, sums, beta, y, unit, out, unit, count);
    } else {
      store_scaled(alpha, sums, beta, y, y_stride, out, out_stride, count);
    }
  }

  const BsrView &bsr_;
  const ColumnBlock &block_;
  T one_ = one<T>();
  const T *values_;
  int64_t value_stride_;
  bool turned_;
  TileSums<T> sums_;
};

template <class T>
[[gnu::noinline]] void multiply_as(const BsrView &bsr, const ColumnBlock &block,
                                   InstructionSet instructions, BlockRowRange rows,
                                   ColumnRange columns) {
  TiledProduct<T> product(bsr, block, instructions);
  for (int64_t block_row = rows.begin; block_row < rows.end; ++block_row)
    product.multiply(block_row, columns);
}

}  // namespace

void multiply_block_tiles(const BsrView &bsr, const ColumnBlock &block, InstructionSet instructions,
                          BlockRowRange rows, ColumnRange columns) {
  visit_type(block.type,
             [&]<class T>(T) { multiply_as<T>(bsr, block, instructions, rows, columns); });
}

}  // namespace libspla::core::cpu
