#include "products.hpp"

#include <algorithm>

namespace conformance {
namespace {

// Each element's batches lie side by side.
Placement batches_innermost(int64_t width, int64_t batches) {
  return {.width = width,
          .row_stride = width * batches,
          .column_stride = batches,
          .batches = batches,
          .batch_stride = -1};
}

template <class Element>
std::vector<Element> transposed(const std::vector<Element> &values, int64_t rows) {
  const int64_t columns = rows == 0 ? 0 : std::ssize(values) / rows;
  std::vector<Element> result(values.size());
  for (int64_t k = 0; k < std::ssize(values); ++k)
    result[k % rows * columns + k / rows] = values[k];
  return result;
}

Oracle transposed_oracle(const Case &test, Sample sample) {
  if (test.operation == SPLA_OPERATION_PLAIN) return {sample, test.type, SPLA_OPERATION_TRANSPOSE};
  if (test.operation == SPLA_OPERATION_ADJOINT) {
    for (Scalar &value : sample.values) value = std::conj(value);
  }
  return {sample, test.type, SPLA_OPERATION_PLAIN};
}

}  // namespace

Batches::Batches(const Case &test, int64_t width, const BatchCounts &counts)
    : test(test),
      width(width),
      x(test.random_input(test.problem.columns, 31,
                          row_major(width).in_batches(counts.x, test.problem.columns))),
      y(test.random_input(test.problem.rows, 32, batches_innermost(width, counts.y))),
      out(test.output(
          {}, column_major(width, test.problem.rows).in_batches(counts.out, test.problem.rows))),
      values(test.random_input(
          counts.values == 0 ? 0 : test.sample.entries(), 33,
          Placement{}.in_batches(std::max<int64_t>(counts.values, 1), test.sample.entries()))) {
  product = product_of(x, y);
  product.out = out.view();
  if (counts.values > 0) product.values = values.view();
  scale(product);
}

void Batches::expect_result() const {
  for (int64_t batch = 0; batch < out.view()->batches; ++batch) {
    const Note note(std::to_string(width) + " columns, batch " + std::to_string(batch));
    const Oracle oracle =
        product.values == nullptr
            ? test.problem.oracle
            : Oracle(with_values(arranged(test.sample, SPLA_LAYOUT_CSR), values.batch(batch)),
                     test.type, test.operation);
    expect_close(out.batch(batch),
                 oracle.product(x.batch(batch), kAlpha, kBeta, y.batch(batch), width));
  }
  EXPECT(x.is_unchanged() && y.is_unchanged() && values.is_unchanged());
}

void Batches::check(const Plan &plan) {
  out.write({});
  EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
  expect_result();
}

ReversedOracle::ReversedOracle(const Case &test, const Sample &sample)
    : transposed_(transposed_oracle(test, sample)) {}

Expected ReversedOracle::product(const Scalars &x, const Scalars &y, int64_t height) const {
  const Expected expected =
      transposed_.product(transposed(x, height), kAlpha, kBeta, transposed(y, height), height);
  return {transposed(expected.values, transposed_.rows()),
          transposed(expected.tolerances, transposed_.rows())};
}

void check_dense_times_sparse(const Case &test, const Plan &plan, const Sample &sample,
                              int64_t height, const spla_dense *values) {
  const ReversedOracle oracle(test, sample);
  for (const bool by_rows : {true, false}) {
    const Note note(std::to_string(height) +
                    (by_rows ? " rows, row-major" : " rows, column-major"));
    const int64_t batches = by_rows ? 1 : 2;
    const auto placed = [&](int64_t width) {
      return (by_rows ? row_major(width) : Placement{width, 1, height}).in_batches(batches, height);
    };
    const Dense x = test.random_input(height, 34, placed(test.problem.rows));
    const Dense y = test.random_input(height, 35, row_major(test.problem.columns));
    const Dense out =
        Dense::output(test.backend, test.type, height, {}, placed(test.problem.columns));
    spla_product product = product_of(x, y);
    product.out = out.view();
    product.values = values;
    scale(product);
    EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
    for (int64_t batch = 0; batch < batches; ++batch) {
      expect_close(out.batch(batch), oracle.product(x.batch(batch), y.read(), height));
    }
  }
}

}  // namespace conformance
