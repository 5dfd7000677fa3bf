#include "plan/column_block.hpp"

#include <algorithm>

#include "support/types.hpp"

namespace libspla::core {
namespace {

// An operand that is not there stays null.
template <class Void>
void advance(Void *&data, int64_t bytes) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  if (data != nullptr) data = static_cast<Byte *>(data) + bytes;
}

}  // namespace

Product ColumnBlock::column(int64_t index) const {
  const int64_t bytes = index * type_bytes(type);
  Product product = first;
  advance(product.x, strides.x * bytes);
  advance(product.y, strides.y * bytes);
  advance(product.out, strides.out * bytes);
  advance(product.diagonal_operand.data, strides.diagonal_operand * bytes);
  advance(product.dot_operand.data, strides.dot_operand * bytes);
  advance(product.dot, index * type_bytes(sum_type(type)));
  return product;
}

ColumnBlock ColumnBlock::part(int64_t first_column, int64_t count) const {
  return {column(first_column), type, std::min(count, columns - first_column), strides};
}

Product ColumnBlock::along_row(int64_t row, int64_t first_column) const {
  const int64_t element_bytes = type_bytes(type);
  const auto turn = [&](auto &data, int64_t &stride, int64_t column_stride) {
    advance(data, (row * stride + first_column * column_stride) * element_bytes);
    stride = column_stride;
  };
  Product product = first.without_dot();
  product.x = nullptr;
  turn(product.y, product.y_stride, strides.y);
  turn(product.out, product.out_stride, strides.out);
  turn(product.row_scale.data, product.row_scale.stride, 0);
  turn(product.diagonal.data, product.diagonal.stride, 0);
  turn(product.diagonal_operand.data, product.diagonal_operand.stride, strides.diagonal_operand);
  return product;
}

}  // namespace libspla::core
