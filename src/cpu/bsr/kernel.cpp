// BSR times one column or several on the CPU.
//
// A task is a share of the block rows, cut by blocks, in one range of columns. Tasks go through all
// the rows of a range before the next, so that its part of x stays in the cache. No sum is split
// between tasks.
#include <algorithm>

#include "cpu/bsr/block_rows.hpp"
#include "cpu/kernels.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

class BsrKernel final : public Kernel {
 public:
  BsrKernel(const BsrView &bsr, int32_t type, ThreadPool &pool)
      : bsr_(bsr),
        type_(type),
        small_loop_(small_block_loop(bsr.shape, type)),
        instructions_(chosen_instruction_set()),
        pool_(pool) {}

  void run(const Product &product, Stream stream) const override {
    run_block({product, type_, 1, {}}, stream);
  }

  void run_block(const ColumnBlock &block, Stream /*stream*/) const override {
    constexpr int64_t most_columns = 64, columns_for_the_price_of_one = 8;
    const CsrView pattern{bsr_.block_rows, 0, bsr_.blocks, {bsr_.offsets}, {}};
    const int64_t width = std::min(block.columns, most_columns);
    const int64_t work = pattern.rows + pattern.entries;
    const int64_t share = divide_up(
        product_grain, bsr_.shape.size() * divide_up(width, columns_for_the_price_of_one));
    const int64_t shares = divide_up(work, share);
    const bool by_single_columns = suits_small_loop(block);
    pool_.run(shares * divide_up(block.columns, width), [&](int64_t task, int /*worker*/) {
      const int64_t begin = task % shares * share;
      const BlockRowRange rows{rows_done_after(pattern, begin),
                               rows_done_after(pattern, begin + share)};
      if (rows.begin == rows.end) return;
      const int64_t first = task / shares * width;
      const ColumnRange columns{first, std::min(first + width, block.columns)};
      if (!by_single_columns)
        return multiply_block_tiles(bsr_, block, instructions_, rows, columns);
      for (int64_t column = columns.begin; column < columns.end; ++column)
        small_loop_(bsr_, block.column(column), rows);
    });
  }

 private:
  // Tiles are faster where they can fill vectors from the rows of x.
  bool suits_small_loop(const ColumnBlock &block) const {
    const ValueSource &source = block.first.values;
    const bool fills_vectors =
        has_vector_kernels(type_) && block.strides.x == 1 && block.columns >= 4;
    return small_loop_ != nullptr && source.values != nullptr && source.stride == 1 &&
           !fills_vectors;
  }

  BsrView bsr_;
  int32_t type_;
  SmallBlockLoop small_loop_;
  InstructionSet instructions_;
  ThreadPool &pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_bsr_kernel(const BsrView &bsr, int32_t type, ThreadPool &pool) {
  return std::make_unique<BsrKernel>(bsr, type, pool);
}

}  // namespace libspla::core::cpu
