// The matrices that the suite multiplies, as plain lists of entries. All are seeded.
#pragma once

#include <functional>
#include <string>

#include "values.hpp"

namespace conformance {

struct Block {
  int32_t rows = 0, columns = 0;
  bool by_column = false;

  int64_t size() const { return int64_t{rows} * columns; }
};

struct Sample {
  std::string name;
  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<int64_t> row_indices = {};
  std::vector<int64_t> column_indices = {};
  Scalars values = {};
  int32_t symmetry = SPLA_SYMMETRY_GENERAL;
  bool is_pattern = false;  // the library gets no values, and `values` holds ones
  // If set, the library gets BSR, and the entries are those of whole blocks: see blocks.hpp.
  Block block = {};

  int64_t entries() const { return static_cast<int64_t>(values.size()); }
  bool is_bsr() const { return block.size() > 0; }
  bool is_beyond_edge(int64_t k) const {
    return row_indices[k] >= rows || column_indices[k] >= columns;
  }
  void add(int64_t row, int64_t column, Scalar value);
};

// Rows of the given lengths (at most `columns`), in distinct random columns, sorted.
Sample with_row_lengths(std::string name, int64_t rows, int64_t columns,
                        const std::function<int64_t(int64_t row)> &length);
// The same in any order and with duplicates, so that long rows need no large x. Column 0 is empty.
Sample with_repeats(std::string name, int64_t rows, int64_t columns,
                    const std::function<int64_t(int64_t row)> &length);
Sample uniform(int64_t rows, int64_t columns, int64_t row_length);
Sample banded(int64_t size, const std::vector<int64_t> &diagonals);
Sample laplacian(int64_t side);
Sample power_law(int64_t rows, int64_t columns);
Sample seeded_random(uint64_t seed);

// Short and empty rows and columns, and a few full ones: a small matrix that takes many paths.
Sample varied(int64_t rows = 330, int64_t columns = 290);

// Shuffled, with duplicates and stored zeros.
Sample untidy(int64_t rows = 150, int64_t columns = 170);

enum class Triangle { lower, upper };
Sample one_triangle(const Sample &square, int32_t symmetry, Triangle triangle);
Sample as_pattern(Sample sample);
Sample with_values(Sample sample, Scalars values);

// The entries in an order that the layout can hold, and otherwise as they were. Blocks stay.
Sample arranged(const Sample &sample, int32_t layout);

// Where each row (CSR) or column (CSC) of an arranged sample starts.
std::vector<int64_t> offsets_of(const Sample &sample, int32_t layout);

}  // namespace conformance
