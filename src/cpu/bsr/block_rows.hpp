// The ways in which a task multiplies its block rows. All sum an element block by block, and in a
// block column by column, so they give the same bits. None takes a dot product.
#pragma once

#include "bsr/view.hpp"
#include "cpu/row_runs.hpp"

namespace libspla::core::cpu {

struct BlockRowRange {
  int64_t begin, end;
};

// Blocks of f32 and f64 with no more rows than this have a loop among the vector kernels.
inline constexpr int most_low_rows = 4;

using SmallBlockLoop = void (*)(const BsrView &bsr, const Product &product, BlockRowRange rows);

// For one column and packed values. Null unless the blocks are square, of 1 to 8 in f32 and
// f64, or of 1 to 6 in a complex type.
SmallBlockLoop small_block_loop(BlockShape shape, int32_t type);

// For any blocks, values and operands.
void multiply_block_tiles(const BsrView &bsr, const ColumnBlock &block, InstructionSet instructions,
                          BlockRowRange rows, ColumnRange columns);

}  // namespace libspla::core::cpu
