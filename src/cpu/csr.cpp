// CSR on the CPU. A task takes the rows that end within its share of entries plus rows.
#include <algorithm>

#include "cpu/kernels.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

template <class T, class Term>
void sum_rows(const CsrView &csr, const Output<T> &output, ThreadPool &pool, const Term &term) {
  pool.run_ranges(csr.rows + csr.entries, product_grain, [&](int64_t begin, int64_t end) {
    const int64_t end_row = rows_done_after(csr, end);
    for (int64_t row = rows_done_after(csr, begin); row < end_row; ++row) {
      Sum<T> sum{};
      const int64_t row_end = csr.offsets[row + 1];
      for (int64_t k = csr.offsets[row]; k < row_end; ++k) sum += term(k);
      output.store(row, sum);
    }
  });
}

template <class T>
void multiply_rows(const CsrView &csr, const Product &product, ThreadPool &pool) {
  const Input<T> x(product);
  const Output<T> output(product);
  const ValueSource source = product.values;
  const IndexArray indices = csr.indices;
  if (source.values != nullptr && source.stride == 1 && product.x_stride == 1 && !indices.wide &&
      indices.base == 0) {
    const auto *values = static_cast<const T *>(source.values);
    const auto *packed_x = static_cast<const T *>(product.x);
    const auto *columns = static_cast<const int32_t *>(indices.data);
    sum_rows(csr, output, pool,
             [=](int64_t k) { return widen(values[k]) * widen(packed_x[columns[k]]); });
  } else {
    sum_rows(csr, output, pool,
             [=](int64_t k) { return widen(source.entry<T>(k)) * widen(x[indices[k]]); });
  }
}

// On one thread, as any entry may add to any row.
template <class T>
void scatter_entries(const UnplannedCsr &matrix, const Product &product) {
  const CsrView &csr = matrix.csr;
  const Input<T> x(product);
  auto *sums = static_cast<Sum<T> *>(product.workspace);
  std::fill_n(sums, matrix.result_rows(), Sum<T>{});
  for (int64_t row = 0, k = 0; k < csr.entries; ++row) {
    for (const int64_t end = csr.offsets[row + 1]; k < end; ++k) {
      visit_images(row, csr.indices[k], k, matrix.transpose, matrix.mirror,
                   [&](int64_t i, int64_t j, int64_t source) {
                     sums[i] += widen(product.values.at<T>(source)) * widen(x[j]);
                   });
    }
  }
  const Output<T> output(product);
  for (int64_t row = 0; row < matrix.result_rows(); ++row) output.store(row, sums[row]);
}

template <class T>
class CsrKernel final : public Kernel {
 public:
  CsrKernel(const CsrView &csr, ThreadPool &pool) : csr_(csr), pool_(pool) {}
  void run(const Product &product, Stream /*stream*/) const override {
    multiply_rows<T>(csr_, product, pool_);
  }
  void run_block(const ColumnBlock &block, Stream /*stream*/) const override {
    multiply_csr_block(csr_, block, pool_);
  }

 private:
  CsrView csr_;
  ThreadPool &pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_csr_kernel(const CsrView &csr, int32_t type, ThreadPool &pool) {
  return visit_type(type, [&]<class T>(T) -> std::unique_ptr<Kernel> {
    return std::make_unique<CsrKernel<T>>(csr, pool);
  });
}

void multiply_unplanned(const UnplannedCsr &matrix, const Product &product, ThreadPool &pool) {
  visit_type(matrix.type, [&]<class T>(T) {
    if (matrix.scatters()) {
      scatter_entries<T>(matrix, product);
    } else {
      multiply_rows<T>(matrix.csr, product, pool);
    }
  });
}

}  // namespace libspla::core::cpu
