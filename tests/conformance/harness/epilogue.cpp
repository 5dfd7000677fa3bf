#include "epilogue.hpp"

namespace conformance {
namespace {

// In units of the sum type's epsilon times the sum of the terms' magnitudes.
constexpr double kSumError = 16;

double magnitude(Scalar value) { return std::abs(value.real()) + std::abs(value.imag()); }

Placement interleaved(int64_t width, int64_t row_stride) {
  return {width, row_stride * width, 1, 0, SPLA_MEMORY_DEFAULT, true};
}

}  // namespace

Epilogue::Epilogue(const Case &test, int64_t width)
    : Epilogue(test, interleaved(width, 1), {width, 1, test.problem.rows + 3}) {}

Epilogue::Epilogue(const Case &test, const Placement &of_x, const Placement &of_out)
    : test(test),
      width(of_x.width),
      x(test.random_input(test.problem.columns, 11, of_x)),
      y(test.random_input(test.problem.rows, 12, interleaved(width, -1))),
      out(test.output({}, of_out)),
      row_scale(test.random_input(test.problem.rows, 13, interleaved(1, 2))),
      diagonal(test.random_input(test.problem.rows, 14, interleaved(1, -3))),
      diagonal_operand(test.random_input(test.problem.rows, 15, interleaved(width, 3))),
      dot_operand(test.random_input(test.problem.rows, 16, interleaved(width, -2))),
      dots(Dense::output(test.backend, describe(test.type).sum_type, width, {},
                         {.barely_aligned = true})) {
  product.x = x.view();
  product.y = y.view();
  product.out = out.view();
  product.alpha = &kAlpha;
  product.beta = &kBeta;
  product.scalar_type = SPLA_TYPE_F64;
  product.row_scale = row_scale.view();
  product.diagonal = diagonal.view();
  product.diagonal_operand = diagonal_operand.view();
  product.dot_operand = dot_operand.view();
  product.dot = dots.data();
}

Scalars Epilogue::values_of(const spla_dense *view) const {
  for (const Dense *dense : {&x, &y, &out, &diagonal_operand, &dot_operand}) {
    if (view == dense->view()) return dense->read();
  }
  throw Failure("the view is not one of the epilogue's");
}

Expected Epilogue::expected_out() const {
  const int64_t rows = test.problem.rows;
  const Type &type = describe(test.type);
  const double sum_error = kSumError * describe(type.sum_type).epsilon;
  const Scalars scales = product.row_scale ? row_scale.read() : Scalars(rows, 1);
  const Scalars shifts = product.diagonal ? diagonal.read() : Scalars();
  const Scalars shifted = values_of(product.diagonal_operand ? product.diagonal_operand : x.view());
  const Scalars added = product.beta ? values_of(product.y) : Scalars(rows * width);
  const double alpha = product.alpha ? *static_cast<const double *>(product.alpha) : 1;
  Expected expected = test.problem.oracle.product(x.read(), 1, 0, {}, width);
  for (int64_t k = 0; k < rows * width; ++k) {
    const Scalar scale = alpha * scales[k % rows];
    const Scalar shift = shifts.empty() ? 0 : alpha * shifts[k % rows] * shifted[k];
    const Scalar value = (alpha == 0 ? 0 : scale * expected.values[k] + shift) + kBeta * added[k];
    expected.values[k] = value;
    expected.tolerances[k] =
        (alpha == 0 ? 0
                    : magnitude(scale) * expected.tolerances[k] + sum_error * magnitude(shift)) +
        sum_error * magnitude(added[k]) + type.epsilon * magnitude(value);
  }
  return expected;
}

// From `out` as it was stored, so a term taken before rounding to a half type is an error.
Expected Epilogue::expected_dots() const {
  const int64_t rows = test.problem.rows;
  const Scalars operand = values_of(product.dot_operand);
  const Scalars stored = out.read();
  Expected expected;
  for (int64_t column = 0; column < width; ++column) {
    std::complex<long double> sum = 0;
    double bound = 0;
    for (int64_t k = column * rows; k < (column + 1) * rows; ++k) {
      sum += std::conj(operand[k]) * stored[k];
      bound += magnitude(operand[k]) * magnitude(stored[k]);
    }
    expected.values.emplace_back(sum);
    expected.tolerances.push_back(kSumError * describe(describe(test.type).sum_type).epsilon *
                                  bound);
  }
  return expected;
}

Bytes Epilogue::check(const std::function<void()> &run) {
  const bool reads_out = product.y == out.view() || product.diagonal_operand == out.view();
  out.write(reads_out ? random_values(test.problem.rows * width, 17) : Scalars());
  dots.write({});
  const Expected expected = expected_out();
  run();
  expect_close(out.read(), expected);
  const Note note("the dot product");
  if (product.dot) expect_close(dots.read(), expected_dots());
  EXPECT(product.dot || dots.is_unchanged());
  return dots.bits();
}

Bytes Epilogue::check(const Plan &plan) {
  return check([&] { EXPECT_OK(spla_multiply(plan.get(), &product, test.stream())); });
}

}  // namespace conformance
