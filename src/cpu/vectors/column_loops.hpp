// Several columns times rows whose entries lie together, as in CSR. See vector_kernels.hpp for
// where this may be included.
//
// Work    A pass is `Parts` vectors of columns, and has two loops over the rows. RowsInTurn spends
//         the fewest instructions, and leaves the rest to the processor. A RunBatch prefetches, and
//         where the vectors are few, takes several rows side by side for as long as the shortest
//         lasts, so that no addition waits for the one before.
// Holds   Each element is summed in the entries' order.
#pragma once

#include "cpu/vectors/pass_sums.hpp"

namespace libspla::core::cpu {
namespace {

// The arguments are copies, which no store to the result can change.
template <class Offset, class Cut, class T>
[[gnu::noinline, gnu::flatten]] void take_in_turn(const Cut cut, const PlainRows<T> rows,
                                                  const PlainResult<T> result,
                                                  const RowsInTurn turn, int64_t column) {
  const auto *offsets = static_cast<const Offset *>(turn.offsets.data);
  const T *x = rows.x + column;
  const auto multiply = [&](int64_t row, bool reads_y) {
    PassSums<Cut> sums;
    sums.clear();
    for (int64_t k = offsets[row], end = offsets[row + 1]; k < end; ++k)
      sums.add(cut, rows.values[k], x + rows.indices[k] * rows.x_stride);
    sums.store(cut, result, reads_y, row, column);
  };
  if (turn.order != nullptr) {
    const bool reads_y = result.beta != 0;
    for (int64_t place = turn.begin; place < turn.end; ++place) {
      // Reordered rows do not look like a stream to the processor's own prefetcher.
      constexpr int past_this_batch = 1536;
      const int64_t ahead = int64_t{offsets[place]} + past_this_batch;
      __builtin_prefetch(rows.indices + ahead);
      unrolled<sizeof(T) / sizeof(int32_t)>([&](auto line) {
        __builtin_prefetch(rows.values + ahead + line * line_bytes / sizeof(T));
      });
      multiply((place & -most_runs) + turn.order[place], reads_y);
    }
  } else if (result.beta != 0) {
    for (int64_t row = turn.begin; row < turn.end; ++row) multiply(row, true);
  } else {
    for (int64_t row = turn.begin; row < turn.end; ++row) multiply(row, false);
  }
}

template <class Cut>
class ColumnPass {
  using T = typename Cut::Value;
  using Sums = PassSums<Cut>;
  static constexpr int bytes = sizeof(Sums);
  static constexpr bool is_wide = bytes >= wide_pass_bytes;
  static constexpr int together = is_wide ? 1 : std::min(4, 8 / Cut::parts);

 public:
  [[gnu::noinline, gnu::flatten]] static void run(Cut cut, const PlainRows<T> &rows,
                                                  const PlainResult<T> &result,
                                                  const RunBatch &batch, int64_t column) {
    ColumnPass pass(cut, rows, result, batch, column);
    const RowRun *run = batch.runs.data();
    const RowRun *end = run + batch.runs.size();
    if constexpr (together > 1) {
      for (; end - run >= together; run += together) pass.template multiply<together>(run);
    }
    for (; run < end; ++run) pass.template multiply<1>(run);
  }

 private:
  ColumnPass(Cut cut, const PlainRows<T> &rows, const PlainResult<T> &result, const RunBatch &batch,
             int64_t column)
      : cut_(cut),
        rows_(rows),
        result_(result),
        column_(column),
        last_(batch.runs.back().end - 1),
        ahead_(batch.first_ahead),
        end_of_x_ahead_(batch.end_of_x_ahead) {
    rows_.x += column;
  }

  template <int Count>
  void multiply(const RowRun *runs) {
    Sums sums[Count];
    int64_t begins[Count];
    int64_t shortest = INT64_MAX, entries = 0;
    unrolled<Count>([&](auto own) {
      sums[own].clear();
      begins[own] = runs[own].begin;
      shortest = std::min(shortest, runs[own].end - begins[own]);
      entries += runs[own].end - begins[own];
    });
    if (!is_wide && ahead_ < end_of_x_ahead_) prefetch_x(entries);
    if (Count == 1) prefetch_entries(ahead_);
    for (int64_t step = 0; step < shortest; ++step) {
      if (Count > 1) prefetch_entries(ahead_ + Count * step);
      unrolled<Count>([&](auto own) { add(begins[own] + step, sums[own]); });
    }
    ahead_ += entries;
    unrolled<Count>([&](auto own) {
      for (int64_t k = begins[own] + shortest; Count > 1 && k < runs[own].end; ++k)
        add(k, sums[own]);
      sums[own].store(cut_, result_, result_.beta != 0, runs[own].row, column_);
    });
  }

  const T *x_row(int64_t k) const { return rows_.x + rows_.indices[k] * rows_.x_stride; }

  void add(int64_t k, Sums &sums) const {
    if constexpr (is_wide) {
      constexpr int rows_ahead = 16;
      const auto *later = reinterpret_cast<const char *>(x_row(std::min(k + rows_ahead, last_)));
      unrolled<bytes / line_bytes>(
          [&](auto line) { __builtin_prefetch(later + line * line_bytes); });
    }
    sums.add(cut_, rows_.values[k], x_row(k));
  }

  // Rows side by side do not look like a stream to the processor's own prefetcher.
  void prefetch_entries(int64_t k) const {
    constexpr int further = 448;
    __builtin_prefetch(rows_.values + k + further);
    __builtin_prefetch(rows_.indices + k + further);
  }

  void prefetch_x(int64_t entries) const {
    for (int64_t k = ahead_; k < std::min(ahead_ + entries, end_of_x_ahead_); ++k) {
      const auto *row = reinterpret_cast<const char *>(x_row(k));
      unrolled<divide_up(bytes, line_bytes)>(
          [&](auto line) { __builtin_prefetch(row + line * line_bytes, 0, 2); });
      __builtin_prefetch(row + bytes - 1, 0, 2);  // a row need not start a line
    }
  }

  Cut cut_;
  PlainRows<T> rows_;
  PlainResult<T> result_;
  int64_t column_, last_, ahead_, end_of_x_ahead_;
};

template <class Cut, class T>
void multiply_pass(Cut cut, const PlainRows<T> &rows, const PlainResult<T> &result,
                   const RunBatch &batch, int64_t column) {
  ColumnPass<Cut>::run(cut, rows, result, batch, column);
}

template <class Cut, class T>
void multiply_pass(Cut cut, const PlainRows<T> &rows, const PlainResult<T> &result,
                   const RowsInTurn &turn, int64_t column) {
  const auto take =
      turn.offsets.wide ? take_in_turn<int64_t, Cut, T> : take_in_turn<int32_t, Cut, T>;
  take(cut, rows, result, turn, column);
}

template <class Ops, int Width, int Parts, class T, class Batch>
void cut_and_multiply(const PlainRows<T> &rows, const PlainResult<T> &result, const Batch &batch,
                      int64_t column) {
  if constexpr (Ops::masks_are_free && Parts * line_bytes >= wide_pass_bytes) {
    const auto lead =
        static_cast<int>(reinterpret_cast<uintptr_t>(rows.x + column) / sizeof(T) % Width);
    if (lead != 0 && rows.x_stride % Width == 0)
      return multiply_pass(LineCut<Ops, Parts>{lead}, rows, result, batch, column);
  }
  multiply_pass(PlainCut<T, Width, Parts>{}, rows, result, batch, column);
}

// Takes passes of this size while they fit, and then smaller ones.
template <class Ops, int Width, int Parts, class T, class Batch>
void multiply_passes(const PlainRows<T> &rows, const PlainResult<T> &result, const Batch &batch,
                     ColumnRange columns) {
  constexpr int64_t pass = int64_t{Width} * Parts;
  for (; columns.end - columns.begin >= pass; columns.begin += pass)
    cut_and_multiply<Ops, Width, Parts>(rows, result, batch, columns.begin);
  if (columns.begin == columns.end) return;
  if constexpr (Parts > 1) {
    multiply_passes<Ops, Width, Parts / 2>(rows, result, batch, columns);
  } else if constexpr (Width > 1) {
    multiply_passes<Ops, Width / 2, 1>(rows, result, batch, columns);
  }
}

}  // namespace
}  // namespace libspla::core::cpu
