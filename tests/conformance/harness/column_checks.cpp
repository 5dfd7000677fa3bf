#include "column_checks.hpp"

#include <limits>

#include "epilogue.hpp"

namespace conformance {
namespace {

std::string name_of(const Placement &x, const Placement &y) {
  const auto strides = [](const Placement &placement) {
    return std::to_string(placement.row_stride) + "," + std::to_string(placement.column_stride);
  };
  return std::to_string(x.width) + " columns, strides " + strides(x) + " and " + strides(y);
}

Scalars random_x(const Case &test, int64_t width) {
  return random_values(test.problem.columns * width, 41);
}

Scalars random_y(const Case &test, int64_t width) {
  return random_values(test.problem.rows * width, 42);
}

}  // namespace

Multiply with_plan(const Case &test, Plan plan) {
  const int64_t bytes = info_of(plan).workspace_bytes;
  return [&backend = test.backend, bytes,
          shared = std::shared_ptr<spla_plan>(std::move(plan))](spla_product product) {
    const Buffer workspace = make_workspace(backend, bytes);
    product.workspace = workspace.data();
    product.workspace_bytes = bytes;
    EXPECT_OK(spla_multiply(shared.get(), &product, backend.stream()));
    backend.synchronize();
  };
}

Multiply with_no_plan(const Case &test, const Storage &storage) {
  const auto arrays = std::make_shared<Arrays>(test.backend, test.sample, test.type, storage);
  return [test, arrays](const spla_product &product) {
    const PlanFreeCall call(test, arrays->view(), product);
    EXPECT_OK(call.run());
    test.backend.synchronize();
  };
}

Placement aligned_rows(int64_t width) { return {width, width / 8 * 8 + 8, 1}; }

Placement shifted_rows(int64_t width) {
  return {.width = width, .row_stride = width + 1, .column_stride = 1, .barely_aligned = true};
}

Sample rows_to_split(int64_t rows) {
  return with_repeats("rows to split", rows, 61, [=](int64_t row) -> int64_t {
    if (row == 2 || row == rows - 1) return 30;
    if (row == 9 || row == 10) return 87 + row;
    return row == 17 ? 700 : row % 8;
  });
}

Scalars check_product(const Case &test, const Multiply &multiply, const Placement &x,
                      const Placement &y) {
  const Note note(name_of(x, y));
  const Scalars given_x = random_x(test, x.width);
  const Scalars given_y = random_y(test, x.width);
  const Dense dense_x = Dense::input(test.backend, test.type, test.problem.columns, given_x, x);
  const Dense dense_y = test.output(given_y, y);
  spla_product product = product_of(dense_x, dense_y);
  scale(product);
  multiply(product);
  Scalars result = dense_y.read();
  expect_close(result, test.problem.oracle.product(given_x, kAlpha, kBeta, given_y, x.width));
  EXPECT(dense_x.is_unchanged());
  return result;
}

void check_alignments(const Case &test, const Multiply &multiply, int64_t width) {
  const Note note(std::to_string(width) + " columns");
  const Placement aligned = aligned_rows(width);
  const Placement shifted = shifted_rows(width);
  const Scalars given_x = random_x(test, width);
  const Scalars given_y = random_y(test, width);
  const Dense x = test.input(given_x, aligned);
  const auto scaled_result = [&](const Dense &dense_x, const Placement &of_y,
                                 const Placement &of_out) {
    const Dense y = test.input(given_y, of_y);
    const Dense out = test.output({}, of_out);
    spla_product product = product_of(dense_x, y);
    product.out = out.view();
    scale(product);
    multiply(product);
    EXPECT(y.is_unchanged());
    return out.read();
  };

  const Dense plain = test.output({}, aligned);
  multiply(product_of(x, plain));
  expect_close(plain.read(), test.problem.oracle.product(given_x, 1, 0, {}, width));

  const Note scalars("with alpha and beta");
  const Expected expected = test.problem.oracle.product(given_x, kAlpha, kBeta, given_y, width);
  expect_close(scaled_result(x, aligned, shifted), expected);
  const Scalars result = scaled_result(x, shifted, aligned);
  expect_close(result, expected);
  const Note same("the bits with a shifted x");
  expect_close(scaled_result(test.input(given_x, shifted), shifted, aligned), {result, {}});
}

void check_scalars(const Case &test, const Multiply &multiply, const Placement &x,
                   const Placement &y) {
  const Type &sum_type = describe(describe(test.type).sum_type);
  const Scalars given_x = random_x(test, x.width);
  const Scalars given_y = random_y(test, x.width);
  for (const Scalars &given : {Scalars{{0.3, -1.1}, {-0.7, 0.2}}, Scalars{2, 0}, Scalars{0, 2}}) {
    const Scalars scalars = rounded(sum_type.id, given);
    const Expected expected =
        test.problem.oracle.product(given_x, scalars[0], scalars[1], given_y, x.width);
    const Dense dense_x = Dense::input(test.backend, test.type, test.problem.columns,
                                       scalars[0] == 0.0 ? Scalars() : given_x, x);
    for (int32_t memory : {SPLA_MEMORY_HOST, SPLA_MEMORY_DEVICE}) {
      if (memory == SPLA_MEMORY_DEVICE && !test.backend.is_gpu()) continue;
      const Note note(name_of(x, y) + (memory == SPLA_MEMORY_HOST ? ", host" : ", device") +
                      " alpha " + std::to_string(given[0].real()));
      const Buffer buffer(test.backend, encode(sum_type.id, scalars), memory, sum_type.alignment());
      const Dense dense_y = test.output(scalars[1] == 0.0 ? Scalars() : given_y, y);
      spla_product product = product_of(dense_x, dense_y);
      product.alpha = buffer.data();
      product.beta = buffer.data() + sum_type.bytes;
      product.scalar_memory = memory;
      multiply(product);
      expect_close(dense_y.read(), expected);
    }
  }
}

void check_non_finite(const Case &test, const Multiply &multiply, const Placement &x) {
  const Note note("Inf and NaN, " + name_of(x, x));
  const int64_t rows = test.problem.columns;
  Scalars given = random_x(test, x.width);
  for (int64_t column = 0; column < x.width; ++column) {
    given[column * rows] = std::numeric_limits<double>::quiet_NaN();
    given[column * rows + 1 + 7 * column % (rows - 1)] = std::numeric_limits<double>::infinity();
  }
  const Dense dense_x = test.input(given, x);
  const Dense y = test.output({}, row_major(x.width));
  multiply(product_of(dense_x, y));
  expect_close(y.read(), test.problem.oracle.product(given, 1, 0, {}, x.width));
}

void check_epilogues(const Case &test, const Multiply &multiply, const Placement &x,
                     const Placement &out) {
  const Note note("epilogues, " + name_of(x, out));
  Epilogue epilogue(test, x, out);
  const auto run = [&] { multiply(epilogue.product); };
  epilogue.check(run);

  const Note no_dots("no dot products");
  epilogue.product.dot = nullptr;
  epilogue.product.dot_operand = nullptr;
  epilogue.check(run);

  const Note in_place("in place");
  epilogue.product.y = epilogue.product.diagonal_operand = epilogue.out.view();
  epilogue.check(run);
}

}  // namespace conformance
