// CSR and COO times several columns on the CPU.
//
// A task is a share of the rows, cut by entries, in one tile of columns. It reads its part of A
// from memory once, and then from the cache for each further pass. Tasks go through all the rows of
// a tile before the next, so that the tile of x stays in the cache. No sum is split between tasks.
#include <algorithm>
#include <array>

#include "cpu/kernels.hpp"
#include "cpu/row_runs.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

// Entries and rows, times columns, in one task.
constexpr int64_t block_grain = 4 * product_grain;

int64_t tile_columns(const ColumnBlock &block, int64_t rows, int64_t work) {
  constexpr int64_t few_rows = 256;  // too few to keep many threads busy
  constexpr int64_t contiguous_passes = 8;
  const bool contiguous = block.strides.x == 1;
  const int64_t pass =
      contiguous ? contiguous_pass_bytes / type_bytes(sum_type(block.type)) : strided_pass_columns;
  const int64_t usual = contiguous && rows > few_rows ? contiguous_passes * pass : pass;
  const int64_t filling_a_task = round_up(block_grain / work, pass);
  return std::min(block.columns, std::max(usual, filling_a_task));
}

// walk(begin, end, visit) calls visit(run) for each row that those units of the work own.
template <class Walk>
void multiply_tiles(const ColumnBlock &block, InstructionSet instructions, IndexArray indices,
                    int64_t rows, int64_t work, ThreadPool &pool, const Walk &walk) {
  if (work == 0) return;
  const int64_t tile = tile_columns(block, rows, work);
  const int64_t share = divide_up(block_grain, tile);
  const int64_t shares = divide_up(work, share);
  pool.run(shares * divide_up(block.columns, tile), [&](int64_t task, int /*worker*/) {
    const int64_t begin = task % shares * share;
    const int64_t first_column = task / shares * tile;
    const ColumnRange columns{first_column, std::min(first_column + tile, block.columns)};
    std::array<RowRun, most_runs> runs;
    size_t count = 0;
    walk(begin, std::min(begin + share, work), [&](RowRun run) {
      runs[count++] = run;
      if (count < most_runs) return;
      multiply_runs(block, instructions, indices, runs, columns);
      count = 0;
    });
    if (count > 0) multiply_runs(block, instructions, indices, {runs.data(), count}, columns);
  });
}

}  // namespace

void multiply_csr_block(const CsrView &csr, const ColumnBlock &block, InstructionSet instructions,
                        ThreadPool &pool) {
  multiply_tiles(block, instructions, csr.indices, csr.rows, csr.rows + csr.entries, pool,
                 [&](int64_t begin, int64_t end, const auto &visit) {
                   const int64_t end_row = rows_done_after(csr, end);
                   for (int64_t row = rows_done_after(csr, begin); row < end_row; ++row) {
                     visit({row, csr.offsets[row], csr.offsets[row + 1]});
                   }
                 });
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
  multiply_tiles(block, instructions, indices, coo.rows - coo.empty_row_count, coo.entries, pool,
                 [&](int64_t begin, int64_t end, const auto &visit) {
                   for (int64_t k = begin == 0 ? 0 : row_end(begin - 1, end); k < end;) {
                     const RowRun run{rows[k], k, row_end(k, coo.entries)};
                     visit(run);
                     k = run.end;
                   }
                 });
  multiply_tiles(block, instructions, indices, coo.empty_row_count, coo.empty_row_count, pool,
                 [&](int64_t begin, int64_t end, const auto &visit) {
                   for (int64_t k = begin; k < end; ++k) visit({coo.empty_rows[k], 0, 0});
                 });
}

}  // namespace libspla::core::cpu
