// COO times one column on the CPU.
//
// Layout  Entries sorted by row, and a list of the empty rows.
// Work    A task takes the rows that begin within its share of the entries, and reads past that to
//         finish the last. The empty rows are a second pass.
// Holds   A row has one task, which adds its terms from left to right.
#include "cpu/kernels.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

template <class T>
class CooKernel final : public Kernel {
 public:
  CooKernel(const CooView &coo, ThreadPool &pool) : coo_(coo), pool_(pool) {}

  void run(const Product &product, Stream /*stream*/) const override {
    const Input<T> x(product);
    const Output<T> output(product);
    const auto *values = static_cast<const T *>(product.values.values);
    const int32_t *rows = coo_.row_indices;
    pool_.run_ranges(coo_.entries, product_grain, [&](int64_t begin, int64_t end) {
      int64_t k = begin;
      while (begin > 0 && k < end && rows[k] == rows[begin - 1]) ++k;
      while (k < end) {
        const int32_t row = rows[k];
        Sum<T> sum{};
        for (; k < coo_.entries && rows[k] == row; ++k) {
          sum += widen(values[k]) * widen(x[coo_.column_indices[k]]);
        }
        output.store(row, sum);
      }
    });
    pool_.run_ranges(coo_.empty_row_count, product_grain, [&](int64_t begin, int64_t end) {
      for (int64_t k = begin; k < end; ++k) output.store(coo_.empty_rows[k], Sum<T>{});
    });
  }

  void run_block(const ColumnBlock &block, Stream /*stream*/) const override {
    multiply_coo_block(coo_, block, instructions_, pool_);
  }

 private:
  CooView coo_;
  InstructionSet instructions_ = chosen_instruction_set();
  ThreadPool &pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_coo_kernel(const CooView &coo, int32_t type, ThreadPool &pool) {
  return make_typed<CooKernel>(type, coo, pool);
}

}  // namespace libspla::core::cpu
