#include "patterns.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace patterns {
namespace {

using Columns = std::vector<int32_t>;

template <class FillRow>
SortedRows build(int64_t rows, int64_t columns, const FillRow &fill_row) {
  SortedRows matrix;
  matrix.rows = rows;
  matrix.columns = columns;
  matrix.offsets.push_back(0);
  for (int32_t row = 0; row < rows; ++row) {
    Columns own;
    fill_row(row, own);
    std::sort(own.begin(), own.end());
    for (const int32_t column : own) {
      matrix.indices.push_back(column);
      matrix.sources.push_back(std::ssize(matrix.indices));
    }
    matrix.offsets.push_back(std::ssize(matrix.indices));
  }
  return matrix;
}

}  // namespace

SortedRows stencil(int32_t side) {
  const int32_t nodes = side * side;
  return build(nodes, nodes, [&](int32_t row, Columns &own) {
    own.push_back(row);
    if (row % side > 0) own.push_back(row - 1);
    if (row % side < side - 1) own.push_back(row + 1);
    if (row >= side) own.push_back(row - side);
    if (row < nodes - side) own.push_back(row + side);
  });
}

SortedRows uniform(int32_t rows, int32_t columns, int per_row) {
  std::mt19937 random(1);
  return build(rows, columns, [&](int32_t /*row*/, Columns &own) {
    for (int k = 0; k < per_row; ++k) own.push_back(static_cast<int32_t>(random() % columns));
  });
}

SortedRows skewed(int32_t rows, int32_t columns) {
  std::mt19937 random(2);
  return build(rows, columns, [&](int32_t /*row*/, Columns &own) {
    const auto length = 4000 / (1 + random() % 5000);
    for (size_t k = 0; k < length; ++k) {
      own.push_back(k % 9 == 8 ? own.back() : static_cast<int32_t>(random() % columns));
    }
  });
}

SortedRows strided(int32_t rows, int32_t per_row, int32_t stride) {
  return build(rows, int64_t{rows} * per_row * stride, [&](int32_t row, Columns &own) {
    for (int32_t k = 0; k < per_row; ++k) own.push_back((row * per_row + k) * stride);
  });
}

SortedRows transport(int32_t side) {
  return build(int64_t{2} * side, int64_t{side} * side, [&](int32_t row, Columns &own) {
    for (int32_t k = 0; k < side; ++k)
      own.push_back(row < side ? row * side + k : k * side + row - side);
  });
}

SortedRows mesh(int32_t side, int32_t shuffled) {
  const int32_t nodes = side * side * side;
  std::mt19937 random(3);
  Columns node_of(nodes), number_of(nodes);
  std::iota(node_of.begin(), node_of.end(), 0);
  for (int32_t k = 0; k < nodes; ++k)
    std::swap(node_of[k], node_of[k - random() % (k % shuffled + 1)]);
  for (int32_t k = 0; k < nodes; ++k) number_of[node_of[k]] = k;
  return build(nodes, nodes, [&](int32_t row, Columns &own) {
    for (int32_t way = 0; way < 27; ++way) {
      const int32_t x = node_of[row] % side + way % 3 - 1;
      const int32_t y = node_of[row] / side % side + way / 3 % 3 - 1;
      const int32_t z = node_of[row] / side / side + way / 9 - 1;
      if (std::min({x, y, z}) >= 0 && std::max({x, y, z}) < side)
        own.push_back(number_of[(z * side + y) * side + x]);
    }
  });
}

SortedRows in_blocks(const SortedRows &matrix, int32_t size) {
  return build(matrix.rows * size, matrix.columns * size, [&](int32_t row, Columns &own) {
    for (int32_t k = 0; k < matrix.length(row / size) * size; ++k)
      own.push_back(matrix.indices[matrix.offsets[row / size] + k / size] * size + k % size);
  });
}

SortedRows stacked(const SortedRows &top, const SortedRows &bottom) {
  return build(top.rows + bottom.rows, std::max(top.columns, bottom.columns),
               [&](int32_t row, Columns &own) {
                 const SortedRows &part = row < top.rows ? top : bottom;
                 const int64_t within = row < top.rows ? row : row - top.rows;
                 own.assign(part.indices.data() + part.offsets[within],
                            part.indices.data() + part.offsets[within + 1]);
               });
}

}  // namespace patterns
