// CSR and COO times several columns on the CPU.
//
// A task is a share of the rows, cut by entries, in one tile of columns. It reads a batch of
// rows from memory once, and then from the cache for each further pass. Tasks go through all the
// rows of a tile before the next, so that the tile of x stays in the cache. No sum is split between
// tasks.
#include <algorithm>
#include <array>

#include "cpu/kernels.hpp"
#include "cpu/row_runs.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

// Entries and rows, times columns, in one task.
constexpr int64_t block_grain = 4 * product_grain;

int64_t tile_columns(const ColumnBlock &block, int64_t rows, int64_t work, int64_t threads) {
  const int64_t few_rows = 16 * (threads - 1);  // too few to keep them all busy
  constexpr int64_t contiguous_passes = widest_tile_bytes / contiguous_pass_bytes;
  const bool contiguous = block.strides.x == 1;
  const int64_t pass =
      contiguous ? contiguous_pass_bytes / type_bytes(sum_type(block.type)) : strided_pass_columns;
  const int64_t usual = contiguous && rows > few_rows ? contiguous_passes * pass : pass;
  const int64_t filling_a_task = round_up(block_grain / work, pass);
  return std::min(block.columns, std::max(usual, filling_a_task));
}

// walk(begin, end, columns) multiplies the rows that those units of the work own.
template <class Walk>
void multiply_tiles(const ColumnBlock &block, int64_t rows, int64_t work, ThreadPool &pool,
                    const Walk &walk) {
  if (work == 0) return;
  const int64_t tile = tile_columns(block, rows, work, pool.threads());
  // Finding a task's first row misses the cache several times, so large products get long tasks.
  constexpr int64_t tasks_for_a_thread = 32;
  const int64_t share =
      std::max(divide_up(block_grain, tile), work / (tasks_for_a_thread * pool.threads()));
  const int64_t shares = divide_up(work, share);
  pool.run(shares * divide_up(block.columns, tile), [&](int64_t task, int /*worker*/) {
    const int64_t begin = task % shares * share;
    const int64_t first_column = task / shares * tile;
    const ColumnRange columns{first_column, std::min(first_column + tile, block.columns)};
    walk(begin, std::min(begin + share, work), columns);
  });
}

// The rows from `first` up to `end`, which are in one batch of the schedule.
template <class Offset>
RunBatch batch_of(const CsrView &csr, RowSchedule schedule, int64_t first, int64_t end,
                  RowRun *runs) {
  constexpr int64_t entries_ahead = 64;
  const auto *offsets = static_cast<const Offset *>(csr.offsets.data);
  const int64_t base = csr.offsets.base;
  const auto run_of = [=](int64_t row) {
    return RowRun{row, offsets[row] - base, offsets[row + 1] - base};
  };
  RunBatch batch{{runs, runs + (end - first)},
                 csr.offsets[first] + entries_ahead,
                 schedule.fetches_x_ahead ? csr.entries : 0};
  if (schedule.order != nullptr && end - first == most_runs) {
    for (int64_t row = first; row < end; ++row) *runs++ = run_of(first + schedule.order[row]);
    batch.first_ahead = csr.offsets[end];
  } else {
    for (int64_t row = first; row < end; ++row) *runs++ = run_of(row);
  }
  return batch;
}

// The most rows from `first` that can go together. A part of a batch keeps its own order.
RowsInTurn turn_of(const CsrView &csr, RowSchedule schedule, int64_t first, int64_t end) {
  constexpr int64_t most_rows = int64_t{4} * most_runs;
  const IndexArray offsets = csr.offsets;
  if (schedule.order == nullptr) return {offsets, nullptr, first, std::min(end, first + most_rows)};
  const int64_t whole = std::min(end - first, most_rows) / most_runs * most_runs;
  if (first % most_runs == 0 && whole > 0) return {offsets, schedule.order, first, first + whole};
  return {offsets, nullptr, first, std::min(end, round_up(first + 1, most_runs))};
}

}  // namespace

void multiply_csr_block(const CsrView &csr, RowSchedule schedule, const ColumnBlock &block,
                        InstructionSet instructions, ThreadPool &pool) {
  // A plan may be given more or fewer columns than it was made for.
  if (schedule.is_wide != (block.columns * type_bytes(block.type) >= wide_pass_bytes))
    schedule = {};
  const bool in_turn = schedule.takes_rows_in_turn && has_vector_kernel(block, csr.indices);
  const auto batch = csr.offsets.wide ? batch_of<int64_t> : batch_of<int32_t>;
  const auto walk = [&](int64_t begin, int64_t end, ColumnRange columns) {
    std::array<RowRun, most_runs> runs;
    const int64_t end_row = rows_done_after(csr, end);
    for (int64_t row = rows_done_after(csr, begin); row < end_row;) {
      if (in_turn) {
        const RowsInTurn turn = turn_of(csr, schedule, row, end_row);
        multiply_in_turn(block, instructions, csr.indices, turn, columns);
        row = turn.end;
      } else {
        const int64_t stop = std::min(end_row, round_up(row + 1, most_runs));
        multiply_runs(block, instructions, csr.indices,
                      batch(csr, schedule, row, stop, runs.data()), columns);
        row = stop;
      }
    }
  };
  multiply_tiles(block, csr.rows, csr.rows + csr.entries, pool, walk);
}

void multiply_coo_block(const CooView &coo, const ColumnBlock &block, InstructionSet instructions,
                        ThreadPool &pool) {
  const int32_t *rows = coo.row_indices;
  const auto row_end = [&](int64_t k, int64_t limit) {
    const int32_t row = rows[k];
    while (k < limit && rows[k] == row) ++k;
    return k;
  };
  const IndexArray indices{coo.column_indices};
  multiply_tiles(block, coo.rows - coo.empty_row_count, coo.entries, pool,
                 [&](int64_t begin, int64_t end, ColumnRange columns) {
                   std::array<RowRun, most_runs> runs;
                   for (int64_t k = begin == 0 ? 0 : row_end(begin - 1, end); k < end;) {
                     size_t count = 0;
                     for (; k < end && count < runs.size(); k = runs[count++].end)
                       runs[count] = {rows[k], k, row_end(k, coo.entries)};
                     multiply_runs(block, instructions, indices,
                                   {{runs.data(), count}, runs[0].begin}, columns);
                   }
                 });
  multiply_tiles(block, coo.empty_row_count, coo.empty_row_count, pool,
                 [&](int64_t begin, int64_t end, ColumnRange columns) {
                   std::array<RowRun, most_runs> runs;
                   while (begin < end) {
                     size_t count = 0;
                     while (begin < end && count < runs.size())
                       runs[count++] = {coo.empty_rows[begin++], 0, 0};
                     multiply_runs(block, instructions, indices, {{runs.data(), count}}, columns);
                   }
                 });
}

}  // namespace libspla::core::cpu
