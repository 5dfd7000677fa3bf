#include "samples.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

namespace conformance {
namespace {

std::string shape_name(const char *kind, int64_t rows, int64_t columns) {
  return std::string(kind) + " " + std::to_string(rows) + "x" + std::to_string(columns);
}

int64_t below(std::mt19937_64 &random, int64_t limit) {
  return static_cast<int64_t>(random() % static_cast<uint64_t>(limit));
}

Sample without_entries(Sample sample) {
  sample.row_indices.clear();
  sample.column_indices.clear();
  sample.values.clear();
  return sample;
}

Sample with_random_values(Sample sample) {
  sample.values = random_values(sample.entries(), sample.rows + sample.entries());
  return sample;
}

Sample in_order_of(const Sample &sample, const std::vector<int64_t> &keys) {
  std::vector<size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return keys[a] < keys[b]; });
  Sample sorted = without_entries(sample);
  for (size_t k : order) {
    sorted.add(sample.row_indices[k], sample.column_indices[k], sample.values[k]);
  }
  return sorted;
}

const std::vector<int64_t> &major_indices(const Sample &sample, int32_t layout) {
  return layout == SPLA_LAYOUT_CSC ? sample.column_indices : sample.row_indices;
}

}  // namespace

void Sample::add(int64_t row, int64_t column, Scalar value) {
  row_indices.push_back(row);
  column_indices.push_back(column);
  values.push_back(value);
}

Sample with_row_lengths(std::string name, int64_t rows, int64_t columns,
                        const std::function<int64_t(int64_t)> &length) {
  Sample sample{std::move(name), rows, columns};
  std::mt19937_64 random(rows * 31 + columns);
  std::vector<int64_t> deck(columns);
  std::iota(deck.begin(), deck.end(), 0);
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t count = std::min(length(row), columns);
    for (int64_t k = 0; k < count; ++k) std::swap(deck[k], deck[k + below(random, columns - k)]);
    std::sort(deck.begin(), deck.begin() + count);
    for (int64_t k = 0; k < count; ++k) sample.add(row, deck[k], 1);
  }
  return with_random_values(std::move(sample));
}

Sample with_repeats(std::string name, int64_t rows, int64_t columns,
                    const std::function<int64_t(int64_t)> &length) {
  Sample sample{std::move(name), rows, columns};
  std::mt19937_64 random(rows * 37 + columns);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t k = length(row); k > 0; --k) sample.add(row, 1 + below(random, columns - 1), 1);
  }
  return with_random_values(std::move(sample));
}

Sample uniform(int64_t rows, int64_t columns, int64_t row_length) {
  return with_row_lengths(
      shape_name("uniform", rows, columns) + " by " + std::to_string(row_length), rows, columns,
      [=](int64_t) { return row_length; });
}

Sample banded(int64_t size, const std::vector<int64_t> &diagonals) {
  Sample sample{shape_name("banded", size, size), size, size};
  for (int64_t row = 0; row < size; ++row) {
    for (int64_t diagonal : diagonals) {
      if (row + diagonal >= 0 && row + diagonal < size) sample.add(row, row + diagonal, 1);
    }
  }
  return with_random_values(std::move(sample));
}

Sample laplacian(int64_t side) {
  Sample sample{shape_name("Laplacian", side, side), side * side, side * side};
  for (int64_t point = 0; point < sample.rows; ++point) {
    if (point >= side) sample.add(point, point - side, -1);
    if (point % side > 0) sample.add(point, point - 1, -1);
    sample.add(point, point, {4, 0.5});
    if (point % side < side - 1) sample.add(point, point + 1, -1);
    if (point + side < sample.rows) sample.add(point, point + side, -1);
  }
  return sample;
}

Sample power_law(int64_t rows, int64_t columns) {
  std::mt19937_64 random(rows);
  return with_row_lengths(shape_name("power law", rows, columns), rows, columns,
                          [&](int64_t) { return columns / (1 + below(random, columns)); });
}

Sample seeded_random(uint64_t seed) {
  std::mt19937_64 random(seed);
  const int64_t rows = 1 + below(random, 900);
  const int64_t columns = 1 + below(random, 900);
  const int64_t longest = int64_t{2} << below(random, 6);
  return with_row_lengths("seed " + std::to_string(seed), rows, columns,
                          [&](int64_t) { return below(random, longest + 1); });
}

Sample varied(int64_t rows, int64_t columns) {
  Sample sample{shape_name("varied", rows, columns), rows, columns};
  std::mt19937_64 random(rows);
  const auto is_empty = [](int64_t index, int64_t size) {
    return index % 11 == 0 || index == size - 1;
  };
  for (int64_t row = 0; row < rows; ++row) {
    if (is_empty(row, rows)) continue;
    const bool is_full = row == 2 || row == rows / 2;
    for (int64_t column = 1; column < columns;) {
      if (!is_empty(column, columns)) sample.add(row, column, 1);
      column += is_full ? 1 : 1 + below(random, 1 + columns / (1 + row % 5));
    }
  }
  return with_random_values(std::move(sample));
}

Sample untidy(int64_t rows, int64_t columns) {
  Sample sample = varied(rows, columns);
  sample.name = shape_name("untidy", rows, columns);
  // The step is repeated over the new entries too, so that some come three times.
  for (int64_t k = 0; k < sample.entries(); k += 4) {
    sample.add(sample.row_indices[k], sample.column_indices[k], 1);
  }
  sample.values = coarse_values(sample.entries(), rows);
  for (int64_t k = 0; k < sample.entries(); k += 13) sample.values[k] = 0;
  std::mt19937_64 random(columns);
  std::vector<int64_t> keys(sample.entries());
  for (int64_t &key : keys) key = below(random, INT32_MAX);
  return in_order_of(sample, keys);
}

Sample one_triangle(const Sample &square, int32_t symmetry, Triangle triangle) {
  static const char *const names[] = {"general", "symmetric", "Hermitian", "skew"};
  const bool lower = triangle == Triangle::lower;
  Sample sample = without_entries(square);
  sample.name += std::string(lower ? " lower " : " upper ") + names[symmetry];
  sample.symmetry = symmetry;
  for (int64_t k = 0; k < square.entries(); ++k) {
    const int64_t row = square.row_indices[k];
    const int64_t column = square.column_indices[k];
    if (lower ? row >= column : row <= column) sample.add(row, column, square.values[k]);
  }
  return sample;
}

Sample as_pattern(Sample sample) {
  sample.name += " pattern";
  sample.values.assign(sample.values.size(), 1);
  sample.is_pattern = true;
  return sample;
}

Sample with_values(Sample sample, Scalars values) {
  sample.values = std::move(values);
  sample.is_pattern = false;
  return sample;
}

Sample arranged(const Sample &sample, int32_t layout) {
  if (sample.is_bsr()) return sample;
  const std::vector<int64_t> &major = major_indices(sample, layout);
  if (layout == SPLA_LAYOUT_COO || std::is_sorted(major.begin(), major.end())) return sample;
  return in_order_of(sample, major);
}

std::vector<int64_t> offsets_of(const Sample &sample, int32_t layout) {
  std::vector<int64_t> offsets((layout == SPLA_LAYOUT_CSC ? sample.columns : sample.rows) + 1);
  for (int64_t index : major_indices(sample, layout)) ++offsets[index + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

}  // namespace conformance
