// The softmax and its gradient on the CPU.
//
// Layout  See bsr/softmax_row.hpp.
// Work    A task takes consecutive rows, batch after batch.
// Holds   A row has one task, so the threads change no bit.
#include "cpu/softmax.hpp"

#include "bsr/softmax_row.hpp"
#include "cpu/kernels.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

struct TeamOfOne {
  static constexpr int member = 0, members = 1;

  static auto largest(auto own) { return own; }
  static auto sum(auto own) { return own; }
};

template <class T, bool Gradient>
void compute_rows(const Softmax &softmax, ThreadPool &pool) {
  constexpr int64_t task_entries = product_grain / 4;  // each takes two exponentials
  const BsrView &matrix = softmax.matrix;
  const SoftmaxRule<T> rule(softmax);
  const int64_t rows = matrix.block_rows * matrix.shape.rows;
  const int64_t row_entries = divide_up(matrix.blocks * matrix.shape.columns, matrix.block_rows);
  pool.run_ranges(softmax.batches * rows, divide_up(task_entries, row_entries),
                  [&](int64_t begin, int64_t end) {
                    for (int64_t item = begin; item < end; ++item) {
                      SoftmaxRow<T, Gradient, false>(softmax, rule, item / rows, item % rows)
                          .compute(TeamOfOne{});
                    }
                  });
}

}  // namespace

void softmax(const Softmax &softmax, ThreadPool &pool) {
  visit_type(softmax.type, [&]<class T>(T) {
    if constexpr (!is_complex<T>) {
      const bool gradient = softmax.gradient.data != nullptr;
      (gradient ? compute_rows<T, true> : compute_rows<T, false>)(softmax, pool);
    }
  });
}

}  // namespace libspla::core::cpu
