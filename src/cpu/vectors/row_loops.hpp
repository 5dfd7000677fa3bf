// Products with rows whose entries lie together, as in CSR. See vector_kernels.hpp for where this
// may be included.
#pragma once

#include "cpu/vectors/plain_ops.hpp"

namespace libspla::core::cpu {
namespace {

void prefetch_entries(const auto *values, const int32_t *indices) {
  constexpr int entries_ahead = 256;
  __builtin_prefetch(values + entries_ahead);
  __builtin_prefetch(indices + entries_ahead);
}

// One column.
template <class T, int Bytes>
[[gnu::flatten]] void sum_rows(const PlainRows<T> &rows, IndexArray offsets, int64_t first_row,
                               int count, T *sums) {
  using Ops = PlainOps<T, std::min<int>(Bytes, row_lanes * sizeof(T))>;
  constexpr int parts = row_lanes / Ops::width;
  const int32_t *indices = rows.indices;
  const T *values = rows.values;
  const T *x = rows.x;
  int64_t k = offsets[first_row];
  for (int row = 0; row < count; ++row) {
    const int64_t end = offsets[first_row + row + 1];
    T sum = 0;
    if (end - k >= 2 * row_lanes) {
      typename Ops::Vector lanes[parts];
      unrolled<parts>([&](auto part) { lanes[part] = typename Ops::Vector{}; });
      for (; end - k >= row_lanes; k += row_lanes) {
        prefetch_entries(values + k, indices + k);
        unrolled<parts>([&](auto part) {
          const int64_t own = k + part * Ops::width;
          lanes[part] += Ops::load(values + own) * Ops::template gather<uint32_t>(x, indices + own);
        });
      }
      T each[row_lanes];
      unrolled<parts>([&](auto part) { Ops::store(each + part * Ops::width, lanes[part]); });
      sum = sum_of<T, row_lanes>(each);
    }
    prefetch_entries(values + k, indices + k);
    for (; k < end; ++k) {
      sum += values[k] * x[indices[k]];
      asm("" : "+r"(k));  // too short a loop for the compiler to gain by unrolling it
    }
    sums[row] = sum;
  }
}

// Several columns, `Parts` vectors of them at a time while those fit, and then fewer. Each element
// is summed in the entries' order.
template <class T, int Width, int Parts>
[[gnu::flatten]] void multiply_passes(const PlainRows<T> &rows, const PlainResult<T> &result,
                                      std::span<const RowRun> runs, ColumnRange columns) {
  constexpr int rows_ahead = 16;
  using Part = VectorOf<T, Width>;
  using Vector = typename Part::Type;
  const int32_t *indices = rows.indices;
  const T *values = rows.values;
  const int64_t down = rows.x_stride;
  const int64_t last = runs.back().end - 1;
  for (; columns.end - columns.begin >= Width * Parts; columns.begin += Width * Parts) {
    const T *x = rows.x + columns.begin;
    for (const RowRun &run : runs) {
      prefetch_entries(values + run.begin, indices + run.begin);
      Vector sums[Parts];
      unrolled<Parts>([&](auto part) { sums[part] = Vector{}; });
      for (int64_t k = run.begin; k < run.end; ++k) {
        if constexpr (sizeof sums >= 4 * line_bytes) {  // else enough rows are in flight anyway
          const T *later = x + indices[std::min(k + rows_ahead, last)] * down;
          unrolled<divide_up(sizeof sums, line_bytes)>([&](auto line) {
            __builtin_prefetch(reinterpret_cast<const char *>(later) + line * line_bytes);
          });
        }
        const T *x_row = x + indices[k] * down;
        unrolled<Parts>(
            [&](auto part) { sums[part] += values[k] * Part::load(x_row + part * Width); });
      }
      unrolled<Parts>([&](auto part) { sums[part] *= result.alpha; });
      if (result.beta != 0) {
        const T *y = result.y + run.row * result.y_stride + columns.begin;
        unrolled<Parts>(
            [&](auto part) { sums[part] += result.beta * Part::load(y + part * Width); });
      }
      T *out = result.out + run.row * result.out_stride + columns.begin;
      unrolled<Parts>([&](auto part) { Part::store(out + part * Width, sums[part]); });
    }
  }
  if (columns.begin == columns.end) return;
  if constexpr (Parts > 1) {
    multiply_passes<T, Width, Parts / 2>(rows, result, runs, columns);
  } else if constexpr (Width > 1) {
    multiply_passes<T, Width / 2, 1>(rows, result, runs, columns);
  }
}

}  // namespace
}  // namespace libspla::core::cpu
