#include "io/read.hpp"

#include <algorithm>
#include <utility>

#include "io/entries.hpp"

namespace libspla::core::io {
namespace {

// An array lists its columns in turn; with a symmetry, only their lower parts.
void add_array_indices(MarketMatrix &matrix) {
  const MarketShape &shape = matrix.shape;
  const size_t entries = matrix.values.size() / numbers_in_value(shape.field);
  matrix.row_indices.reserve(entries);
  matrix.column_indices.reserve(entries);
  const int32_t below_diagonal = shape.symmetry == SPLA_SYMMETRY_SKEW ? 1 : 0;
  for (int32_t column = 0; matrix.row_indices.size() < entries; ++column) {
    const int32_t top = shape.symmetry == SPLA_SYMMETRY_GENERAL ? 0 : column + below_diagonal;
    for (int32_t row = top; row < shape.rows; ++row) {
      matrix.row_indices.push_back(row);
      matrix.column_indices.push_back(column);
    }
  }
}

void mirror_entry(MarketMatrix &matrix, size_t entry) {
  std::swap(matrix.row_indices[entry], matrix.column_indices[entry]);
  const int numbers = numbers_in_value(matrix.shape.field);
  for (int part = 0; part < numbers; ++part) {
    if (matrix.shape.symmetry == SPLA_SYMMETRY_SKEW ||
        (matrix.shape.symmetry == SPLA_SYMMETRY_HERMITIAN && part == 1)) {
      double &number = matrix.values[entry * numbers + part];
      number = -number;
    }
  }
}

// A position given from both sides may be one entry listed twice or two that add up: no guessing.
void gather_in_lower_triangle(MarketMatrix &matrix, const Header &header, const TextInput &input) {
  const Array<int32_t> &rows = matrix.row_indices;
  const Array<int32_t> &columns = matrix.column_indices;
  size_t above = 0;
  size_t below = 0;
  for (size_t entry = 0; entry < rows.size(); ++entry) {
    above += rows[entry] < columns[entry];
    below += rows[entry] > columns[entry];
  }
  if (above == 0) return;
  // Stays empty for an upper triangle alone, where no position can come twice.
  std::vector<std::pair<int32_t, int32_t>> mirrored;
  if (below > 0) {
    mirrored.reserve(above);
    for (size_t entry = 0; entry < rows.size(); ++entry) {
      if (rows[entry] < columns[entry]) mirrored.emplace_back(columns[entry], rows[entry]);
    }
  }
  std::ranges::sort(mirrored);
  for (size_t entry = 0; entry < rows.size(); ++entry) {
    const int32_t row = rows[entry];
    const int32_t column = columns[entry];
    if (row < column) {
      mirror_entry(matrix, entry);
    } else if (std::ranges::binary_search(mirrored, std::pair(row, column))) {
      input.refuse(header.banner_line, "the banner says ", symmetry_name(header.shape.symmetry),
                   ", but both (", row + 1, ", ", column + 1, ") and (", column + 1, ", ", row + 1,
                   ") are given; keep one triangle, or write 'general'");
    }
  }
}

}  // namespace

MarketMatrix read_market(const std::string &path, bool allow_complex, ThreadPool &pool) {
  TextInput input(path);
  const Header header = read_header(input);
  require(allow_complex || header.shape.field != Field::complex, input.name(), ", line ",
          header.banner_line, ": the file is complex, but a real type was asked for; ",
          "ask for complex64 or complex128");
  MarketMatrix matrix = read_entries(input, header, pool);
  if (header.indices == 0) {
    add_array_indices(matrix);
    return matrix;
  }
  if (header.indices == 1) matrix.column_indices.assign(matrix.row_indices.size(), 0);
  if (matrix.shape.field == Field::pattern && matrix.shape.symmetry == SPLA_SYMMETRY_SKEW) {
    // A mirrored entry is -1, which a pattern cannot hold.
    matrix.shape.field = Field::real;
    matrix.values.assign(matrix.row_indices.size(), 1.0);
  }
  if (matrix.shape.symmetry != SPLA_SYMMETRY_GENERAL) {
    gather_in_lower_triangle(matrix, header, input);
  }
  return matrix;
}

}  // namespace libspla::core::io
