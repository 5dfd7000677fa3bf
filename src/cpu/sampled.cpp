// The sampled product (SDDMM) on the CPU. A task takes consecutive entries, batch after batch. An
// entry's order of additions depends on the inner size alone.
#include <algorithm>
#include <array>

#include "cpu/kernels.hpp"
#include "cpu/widen.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

// Sums side by side fill vector registers, and an addition need not wait for the one before.
template <class S, class Term>
S sum_terms(int64_t count, const Term &term) {
  constexpr int ways = 32 / sizeof(S);
  S total{};
  int64_t j = 0;
  if (count >= ways) {
    std::array<S, ways> sums{};
    for (; j + ways <= count; j += ways) {
      for (int way = 0; way < ways; ++way) sums[way] += term(j + way);
    }
    for (const S &sum : sums) total += sum;
  }
  for (; j < count; ++j) total += term(j);
  return total;
}

// The product comes by value, so that no store to `out` can change it.
template <class T, bool Contiguous>
void sample(const SampledProduct product, int64_t begin, int64_t end) {
  const Positions &positions = product.positions;
  const int64_t left_stride = Contiguous ? 1 : product.left.inner_stride;
  const int64_t right_stride = Contiguous ? 1 : product.right.inner_stride;
  int64_t batch = begin / positions.entries;
  int64_t entry = begin % positions.entries;
  for (int64_t item = begin; item < end; ++item) {
    const T *row = product.left.line<T>(batch, positions.rows[entry]);
    const T *column = product.right.line<T>(batch, positions.columns[entry]);
    product.store<T>(batch, entry, sum_terms<Sum<T>>(product.inner, [&](int64_t j) {
                       return product.left.as_used(widen_inline(row[j * left_stride])) *
                              product.right.as_used(widen_inline(column[j * right_stride]));
                     }));
    if (++entry == positions.entries) {
      entry = 0;
      ++batch;
    }
  }
}

}  // namespace

void multiply_sampled(const SampledProduct &product, ThreadPool &pool) {
  const bool contiguous = product.left.inner_stride == 1 && product.right.inner_stride == 1;
  const auto task = visit_type(
      product.type, [&]<class T>(T) { return contiguous ? sample<T, true> : sample<T, false>; });
  const int64_t grain = std::max<int64_t>(1, product_grain / (1 + product.inner / 4));
  pool.run_ranges(product.batches * product.positions.entries, grain,
                  [&](int64_t begin, int64_t end) { task(product, begin, end); });
}

}  // namespace libspla::core::cpu
