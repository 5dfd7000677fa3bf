#include "given_arrays.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace planning {

Entries entries_of(const SortedRows &matrix) {
  Entries entries{matrix.rows, matrix.columns, SPLA_SYMMETRY_GENERAL, {}};
  for (int32_t row = 0; row < matrix.rows; ++row) {
    for (int64_t k = 0; k < matrix.length(row); ++k)
      entries.places.emplace_back(row, matrix.indices[matrix.offsets[row] + k]);
  }
  return entries;
}

Entries shuffled(Entries entries) {
  std::mt19937 random(4);
  for (size_t k = 0; k < entries.places.size(); ++k)
    std::swap(entries.places[k], entries.places[random() % (k + 1)]);
  return entries;
}

Entries one_triangle(Entries square, int32_t symmetry, bool lower) {
  square.symmetry = symmetry;
  std::erase_if(square.places, [&](const auto &place) {
    return lower ? place.first < place.second : place.first > place.second;
  });
  return square;
}

GivenArrays::GivenArrays(Entries entries, const ArrayForm &form) {
  view_.layout = form.layout;
  view_.symmetry = entries.symmetry;
  view_.on_device = true;
  view_.rows = entries.rows;
  view_.columns = entries.columns;
  view_.entries = std::ssize(entries.places);
  if (form.layout != SPLA_LAYOUT_COO) {
    const auto line = [&](const auto &place) {
      return form.layout == SPLA_LAYOUT_CSC ? place.second : place.first;
    };
    std::stable_sort(entries.places.begin(), entries.places.end(),
                     [&](const auto &a, const auto &b) { return line(a) < line(b); });
    std::vector<int64_t> offsets(view_.lines() + 1);
    for (const auto &place : entries.places) ++offsets[line(place) + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    view_.offsets = hold(offsets, form.wide_offsets, form.base);
  }
  std::vector<int64_t> rows, columns;
  for (const auto &[row, column] : entries.places) {
    rows.push_back(row);
    columns.push_back(column);
  }
  if (form.layout != SPLA_LAYOUT_CSR) view_.row_indices = hold(rows, form.wide_indices, form.base);
  if (form.layout != SPLA_LAYOUT_CSC)
    view_.column_indices = hold(columns, form.wide_indices, form.base);
}

IndexArray GivenArrays::hold(const std::vector<int64_t> &numbers, bool wide, int32_t base) {
  void *array = arrays_.emplace_back(numbers.size() * (wide ? 8 : 4)).data();
  for (int64_t k = 0; k < std::ssize(numbers); ++k) store_index(array, wide, k, numbers[k] + base);
  return {array, wide, base};
}

}  // namespace planning
