// Makes and checks f32 matrices on the GPU. Every entry is a function of its row and its place in
// the row, so the check reads none of the arrays that the library was given.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace libspla::scale {

enum class Pattern { banded, scattered };

// Rows have 30, 31, 32, 33 and 34 entries in turn, sorted and without duplicates.
constexpr int64_t mean_length = 32;
constexpr int64_t length_period = 5;

struct Shape {
  Pattern pattern;
  int64_t rows;     // a multiple of length_period
  int64_t columns;  // at least 128

  constexpr int64_t entries() const { return rows * mean_length; }
  constexpr bool has_wide_offsets() const { return entries() > INT32_MAX; }
};

// Each queues its work on the default stream.
cudaError_t fill_matrix(const Shape &shape, void *offsets, int32_t *column_indices, float *values);
cudaError_t fill_x(const Shape &shape, float *x);

struct Verdict {
  unsigned long long right_rows = 0;
  unsigned long long first_wrong_row = ~0ULL;
};

// Adds what it finds to `verdict`, which is on the GPU.
cudaError_t check_rows(const Shape &shape, const float *y, Verdict *verdict);

struct ExactSum {
  double sum, magnitude, terms;
};

// The same for the transpose of a square matrix. `sums` has zeros for each column.
cudaError_t check_columns(const Shape &shape, const float *y, ExactSum *sums, Verdict *verdict);

}  // namespace libspla::scale
