#include "tests/scale/kernels.hpp"

namespace libspla::scale {
namespace {

constexpr int block_threads = 256;
constexpr int shortest = mean_length - length_period / 2;
constexpr int longest = mean_length + length_period / 2;

unsigned blocks_for(int64_t items) {
  return static_cast<unsigned>((items + block_threads - 1) / block_threads);
}

__device__ int64_t thread_item() { return int64_t{blockIdx.x} * block_threads + threadIdx.x; }

// SplitMix64's output for a row, or a column, and a number below 256.
__device__ uint32_t hash(int64_t item, int purpose) {
  uint64_t word = static_cast<uint64_t>(item * 256 + purpose + 1) * 0x9e3779b97f4a7c15;
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return static_cast<uint32_t>(word >> 32);
}

// From 1 to 2 with either sign: no lost entry hides in the tolerance, and nothing compresses.
__device__ float number_from(uint32_t bits) {
  return __uint_as_float((bits & 0x807fffff) | 0x3f800000);
}

__device__ float value_at(int64_t row, int place) { return number_from(hash(row, 64 + place)); }
__device__ float x_at(int64_t column) { return number_from(hash(column, 128)); }

__device__ int64_t offset_of(int64_t row) {
  const int64_t rest = row % length_period;
  return (row - rest) * mean_length + rest * shortest + rest * (rest - 1) / 2;
}

// Returns the row's length.
__device__ int list_columns(const Shape &shape, int64_t row, int32_t (&columns)[longest]) {
  const int length = shortest + static_cast<int>(row % length_period);
  if (shape.pattern == Pattern::banded) {
    constexpr int64_t band = 3 * longest;
    int64_t first = row < band / 2 ? 0 : row - band / 2;
    if (first > shape.columns - band) first = shape.columns - band;
    for (int place = 0; place < length; ++place) {
      columns[place] = static_cast<int32_t>(first + 3 * place + hash(row, place) % 3);
    }
    return length;
  }
  for (int place = 0; place < length; ++place) {
    const auto column =
        static_cast<int32_t>(hash(row, place) % static_cast<uint32_t>(shape.columns - length));
    int gap = place;
    for (; gap > 0 && columns[gap - 1] > column; --gap) columns[gap] = columns[gap - 1];
    columns[gap] = column;
  }
  for (int place = 0; place < length; ++place) columns[place] += place;  // parts equal draws
  return length;
}

__global__ void write_rows(Shape shape, void *offsets, int32_t *column_indices, float *values) {
  const int64_t row = thread_item();
  if (row > shape.rows) return;
  const int64_t offset = offset_of(row);
  if (shape.has_wide_offsets()) {
    static_cast<int64_t *>(offsets)[row] = offset;
  } else {
    static_cast<int32_t *>(offsets)[row] = static_cast<int32_t>(offset);
  }
  if (row == shape.rows) return;
  int32_t columns[longest];
  const int length = list_columns(shape, row, columns);
  for (int place = 0; place < length; ++place) {
    column_indices[offset + place] = columns[place];
    values[offset + place] = value_at(row, place);
  }
}

__global__ void write_x(int64_t columns, float *x) {
  const int64_t column = thread_item();
  if (column < columns) x[column] = x_at(column);
}

__device__ ExactSum sum_of(const Shape &shape, int64_t row) {
  int32_t columns[longest];
  const int length = list_columns(shape, row, columns);
  double sum = 0;
  double magnitude = 0;
  for (int place = 0; place < length; ++place) {
    const double term = static_cast<double>(value_at(row, place)) * x_at(columns[place]);
    sum += term;
    magnitude += fabs(term);
  }
  return {sum, magnitude, static_cast<double>(length)};
}

__device__ bool agrees(float result, const ExactSum &exact) {
  return fabs(result - exact.sum) <= exact.terms * 0x1p-23 * exact.magnitude;  // false for a NaN
}

__global__ void add_to_columns(Shape shape, ExactSum *sums) {
  const int64_t row = thread_item();
  if (row >= shape.rows) return;
  int32_t columns[longest];
  const int length = list_columns(shape, row, columns);
  for (int place = 0; place < length; ++place) {
    const double term = static_cast<double>(value_at(row, place)) * x_at(row);
    ExactSum &own = sums[columns[place]];
    atomicAdd(&own.sum, term);
    atomicAdd(&own.magnitude, fabs(term));
    atomicAdd(&own.terms, 1.0);
  }
}

// Counts the right rows and not the wrong ones, so that a check that never ran cannot pass.
__global__ void judge_rows(Shape shape, const float *y, const ExactSum *of_transpose,
                           Verdict *verdict) {
  const int64_t row = thread_item();
  const bool right =
      row < shape.rows &&
      agrees(y[row], of_transpose == nullptr ? sum_of(shape, row) : of_transpose[row]);
  if (row < shape.rows && !right) {
    atomicMin(&verdict->first_wrong_row, static_cast<unsigned long long>(row));
  }
  const int count = __syncthreads_count(right);
  if (threadIdx.x == 0) atomicAdd(&verdict->right_rows, static_cast<unsigned long long>(count));
}

}  // namespace

cudaError_t fill_matrix(const Shape &shape, void *offsets, int32_t *column_indices, float *values) {
  write_rows<<<blocks_for(shape.rows + 1), block_threads>>>(shape, offsets, column_indices, values);
  return cudaGetLastError();
}

cudaError_t fill_x(const Shape &shape, float *x) {
  write_x<<<blocks_for(shape.columns), block_threads>>>(shape.columns, x);
  return cudaGetLastError();
}

cudaError_t check_rows(const Shape &shape, const float *y, Verdict *verdict) {
  judge_rows<<<blocks_for(shape.rows), block_threads>>>(shape, y, nullptr, verdict);
  return cudaGetLastError();
}

cudaError_t check_columns(const Shape &shape, const float *y, ExactSum *sums, Verdict *verdict) {
  add_to_columns<<<blocks_for(shape.rows), block_threads>>>(shape, sums);
  judge_rows<<<blocks_for(shape.rows), block_threads>>>(shape, y, sums, verdict);
  return cudaGetLastError();
}

}  // namespace libspla::scale
