// BSR times one column or several on the CPU.
//
// A task is a share of the block rows, cut by blocks, in one range of columns. Tasks go through all
// the rows of a range before the next, so that its part of x stays in the cache. No sum is split
// between tasks.
#include <algorithm>

#include "cpu/bsr/block_rows.hpp"
#include "cpu/kernels.hpp"
#include "cpu/vectors/vector_kernels.hpp"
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
        low_loop_(choose_low_loop()),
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
    const Path path = choose_path(block);
    pool_.run(shares * divide_up(block.columns, width), [&](int64_t task, int /*worker*/) {
      const int64_t begin = task % shares * share;
      const BlockRowRange rows{rows_done_after(pattern, begin),
                               rows_done_after(pattern, begin + share)};
      if (rows.begin == rows.end) return;
      const int64_t first = task / shares * width;
      const ColumnRange columns{first, std::min(first + width, block.columns)};
      if (path == Path::tiles)
        return multiply_block_tiles(bsr_, block, instructions_, rows, columns);
      if (path == Path::low_rows) return low_loop_(bsr_, block.first, rows, columns);
      for (int64_t column = columns.begin; column < columns.end; ++column) {
        if (path == Path::small_columns) {
          small_loop_(bsr_, block.column(column), rows);
        } else {
          low_loop_(bsr_, block.column(column), rows, {0, 1});
        }
      }
    });
  }

 private:
  using LowLoop = decltype(VectorKernels<float>::multiply_low_blocks);
  // Vectors along the rows of x, or one column at a time.
  enum class Path { tiles, low_rows, low_columns, small_columns };

  LowLoop choose_low_loop() const {
    if (bsr_.shape.rows > most_low_rows || !has_vector_kernels(type_)) return nullptr;
    return type_ == SPLA_TYPE_F32 ? vector_kernels<float>(instructions_).multiply_low_blocks
                                  : vector_kernels<double>(instructions_).multiply_low_blocks;
  }

  Path choose_path(const ColumnBlock &block) const {
    const Product &first = block.first;
    if (first.values.values == nullptr || first.values.stride != 1) return Path::tiles;
    const bool scales = from_number<float>(first.alpha.value) != 0;  // in f32, and so in f64
    const bool has_low_loop = low_loop_ != nullptr && !first.has_epilogue() && scales;
    if (has_low_loop && block.columns > 1 && suits_vector_kernels<double>(block))
      return Path::low_rows;
    // Tiles are faster where they can fill vectors, from the rows of x or down the blocks.
    constexpr int64_t shortest_vector = 4, tall_block = 8;
    if (has_vector_kernels(type_) && block.columns >= shortest_vector &&
        (block.strides.x == 1 || bsr_.shape.rows >= tall_block)) {
      return Path::tiles;
    }
    if (small_loop_ != nullptr) return Path::small_columns;
    return has_low_loop ? Path::low_columns : Path::tiles;
  }

  BsrView bsr_;
  int32_t type_;
  SmallBlockLoop small_loop_;
  InstructionSet instructions_;
  LowLoop low_loop_;
  ThreadPool &pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_bsr_kernel(const BsrView &bsr, int32_t type, ThreadPool &pool) {
  return std::make_unique<BsrKernel>(bsr, type, pool);
}

}  // namespace libspla::core::cpu
