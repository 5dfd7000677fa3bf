// The two ways in which a task multiplies its block rows. Both sum an element block by block, and
// in a block column by column, so they give the same bits. Neither takes a dot product.
#pragma once

#include "bsr/view.hpp"
#include "cpu/row_runs.hpp"

namespace libspla::core::cpu {

struct BlockRowRange {
  int64_t begin, end;
};

using SmallBlockLoop = void (*)(const BsrView &bsr, const Product &product, BlockRowRange rows);

// For one column and packed values. Null unless the blocks are square, of 2 to 6, and the type is
// its own sum type.
SmallBlockLoop small_block_loop(BlockShape shape, int32_t type);

// For any blocks, values and operands.
void multiply_block_tiles(const BsrView &bsr, const ColumnBlock &block, InstructionSet instructions,
                          BlockRowRange rows, ColumnRange columns);

}  // namespace libspla::core::cpu
