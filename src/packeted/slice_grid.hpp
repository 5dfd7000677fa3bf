// Which entry each slot of a slice holds, and the shortest way to store their columns.
#pragma once

#include <span>

#include "formats/sorted_rows.hpp"
#include "packeted/layout.hpp"

namespace libspla::core {

class SliceGrid {
 public:
  explicit SliceGrid(const SortedRows &matrix) : matrix_(&matrix) {}

  int64_t steps() const { return std::ssize(entries_) / lanes; }

  // Each row's entries, in order, across its lanes and then down the steps.
  void fill_in_order(std::span<const int32_t> rows, int lane_shift);

  // A lane for each row and a step for each diagonal, so that every step is a run. False, with the
  // grid spoilt, if that takes more than `most_steps`.
  bool fill_by_diagonal(std::span<const int32_t> rows, int64_t most_steps);

  // These take the steps from `begin` up to `end`.
  ColumnCode shortest_code(int64_t begin, int64_t end) const;
  void append_codes(ColumnCode code, int64_t begin, int64_t end, Array<unsigned char> &codes) const;
  void append_sources(int64_t begin, int64_t end, Array<int64_t> &sources) const;

 private:
  void place(int64_t slot, int64_t entry);
  const int32_t *step_columns(int64_t step) const { return columns_.data() + step * lanes; }

  const SortedRows *matrix_;
  Array<int64_t> entries_;  // -1 for padding
  Array<int32_t> columns_;  // no_column for padding
};

// What one step's columns take.
int64_t step_code_bytes(ColumnCode code);

}  // namespace libspla::core
