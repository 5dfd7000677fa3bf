#include "tests/scale/problem.hpp"

#include <algorithm>

#include "bench/gpu/check_cuda.hpp"

namespace libspla::scale {
namespace {

using bench::check_cuda;

Shape shape_for(Pattern pattern, int64_t entries) {
  constexpr int64_t period_entries = mean_length * length_period;
  const int64_t rows = (entries + period_entries - 1) / period_entries * length_period;
  // With more columns, so few entries would share a cache line of x that no encoding could help.
  constexpr int64_t most_scattered_columns = 2'000'000;
  return {pattern, rows,
          pattern == Pattern::banded ? rows : std::min(rows, most_scattered_columns)};
}

}  // namespace

Problem::Problem(const Context &context, Pattern pattern, int64_t entries)
    : context_(context),
      shape_(shape_for(pattern, entries)),
      offsets_(context, (shape_.rows + 1) * (shape_.has_wide_offsets() ? 8 : 4)),
      column_indices_(context, shape_.entries()),
      values_(context, shape_.entries()),
      x_(context, shape_.columns),
      y_(context, shape_.rows) {
  check_cuda(fill_matrix(shape_, offsets_.data(), column_indices_.data(), values_.data()),
             "making the matrix");
  check_cuda(fill_x(shape_, x_.data()), "making x");
  context.synchronize();
}

int64_t Problem::csr_bytes() const {
  return static_cast<int64_t>(offsets_.size() + values_.size() * (sizeof(int32_t) + sizeof(float)));
}

int64_t Problem::vector_bytes() const {
  return static_cast<int64_t>((x_.size() + y_.size()) * sizeof(float));
}

Matrix Problem::borrow(const Context &context) const {
  spla_sparse csr = csr_view<int32_t>(shape_.rows, shape_.columns, shape_.entries(), nullptr,
                                      column_indices_.data(), values_.data(), SPLA_MEMORY_DEFAULT);
  csr.flags = SPLA_SPARSE_BORROW;
  csr.offsets = offsets_.data();
  csr.offset_type = shape_.has_wide_offsets() ? SPLA_INDEX_64 : SPLA_INDEX_32;
  return Matrix::from_csr(context, csr);
}

void Problem::multiply(Plan &plan) { plan.spmv(1, x_.data(), 0, y_.data()); }

void Problem::check_product(Plan &plan) {
  check_cuda(cudaMemsetAsync(y_.data(), 0xff, y_.size() * sizeof(float)), "filling y with NaN");
  multiply(plan);
  Buffer<Verdict> on_gpu(context_, std::vector<Verdict>(1));
  if (plan.info().operation == SPLA_OPERATION_PLAIN) {
    check_cuda(check_rows(shape_, y_.data(), on_gpu.data()), "checking y");
  } else {
    Buffer<ExactSum> sums(context_, shape_.columns);
    check_cuda(cudaMemsetAsync(sums.data(), 0, sums.size() * sizeof(ExactSum)), "clearing sums");
    check_cuda(check_columns(shape_, y_.data(), sums.data(), on_gpu.data()), "checking y");
    context_.synchronize();
  }
  const Verdict verdict = on_gpu.to_host().front();
  const int64_t wrong_rows = shape_.rows - static_cast<int64_t>(verdict.right_rows);
  if (wrong_rows == 0) return;
  throw std::runtime_error(std::to_string(wrong_rows) + " of " + std::to_string(shape_.rows) +
                           " rows are wrong; the first is " +
                           std::to_string(verdict.first_wrong_row));
}

}  // namespace libspla::scale
