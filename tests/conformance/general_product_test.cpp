// spla_multiply: several columns, an output apart from y, scalars and the caller's workspace.
#include "harness/checks.hpp"

namespace conformance {
namespace {

TEST_CASE("several columns, and an output apart from y", "[product]") {
  sweep(varied(), {}, [](const Case &test) {
    const Plan plan = test.plan();
    const Placement packed{3, 3, 1, SPLA_DENSE_CONTIGUOUS};
    const Placement by_columns{3, 1, 400};
    check_views(test, plan, packed, packed);
    check_views(test, plan, by_columns, by_columns);
    check_views(test, plan, packed, by_columns, &packed);
    const Placement vector;
    check_views(test, plan, vector, vector, &vector);
  });
}

TEST_CASE("the output may be y itself, or stand alone", "[product]") {
  sweep(varied(), {.formats = Formats::untuned}, [](const Case &test) {
    const Plan plan = test.plan();
    const Dense x = test.input(test.problem.x);
    Dense y = test.output(test.problem.y);
    const spla_dense same_as_y = *y.view();
    const Bytes alpha = encode(describe(test.type).sum_type, {kAlpha});
    const Bytes beta = encode(describe(test.type).sum_type, {kBeta});
    spla_product product = product_of(x, y);
    product.out = &same_as_y;
    product.alpha = alpha.data();
    product.beta = beta.data();
    EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
    expect_close(y.read(), test.problem.scaled);

    y.write({});
    product.y = nullptr;
    product.alpha = product.beta = nullptr;
    EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
    expect_close(y.read(), test.problem.plain);
  });
}

TEST_CASE("a view's default type is the plan's, and it may have no columns", "[product]") {
  sweep(varied(), {.formats = Formats::only_auto}, [](const Case &test) {
    const Plan plan = test.plan();
    const Dense x = test.input(test.problem.x);
    const Dense y = test.output();
    spla_dense x_view = *x.view();
    spla_dense y_view = *y.view();
    x_view.type = y_view.type = SPLA_TYPE_DEFAULT;
    auto product = blank<spla_product>();
    product.x = &x_view;
    product.y = &y_view;
    x_view.columns = y_view.columns = 0;
    EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
    EXPECT(y.is_unchanged());
    x_view.columns = y_view.columns = 1;
    EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
    expect_close(y.read(), test.problem.plain);
  });
}

void check_scalars(const Case &test, const Plan &plan, int32_t memory, Scalar alpha, Scalar beta) {
  const int32_t sum_type = describe(test.type).sum_type;
  const Scalars scalars = rounded(sum_type, {alpha, beta});
  const Buffer buffer(test.backend, encode(sum_type, scalars), memory,
                      describe(sum_type).alignment());
  // An operand that a zero keeps from the result is NaN.
  const Dense x = Dense::input(test.backend, test.type, test.problem.columns,
                               alpha == 0.0 ? Scalars() : test.problem.x);
  const Dense y = test.output(beta == 0.0 ? Scalars() : test.problem.y);
  spla_product product = product_of(x, y);
  product.alpha = buffer.data();
  product.beta = buffer.data() + describe(sum_type).bytes;
  product.scalar_memory = memory;
  EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
  expect_close(y.read(),
               test.problem.oracle.product(test.problem.x, scalars[0], scalars[1], test.problem.y));
}

TEST_CASE("scalars of the sum type, complex or zero, on the host or the device", "[product]") {
  sweep(varied(), {.operations = {SPLA_OPERATION_ADJOINT}}, [](const Case &test) {
    const Plan plan = test.plan();
    for (int32_t memory : {SPLA_MEMORY_HOST, SPLA_MEMORY_DEVICE}) {
      if (memory == SPLA_MEMORY_DEVICE && !test.backend.is_gpu()) continue;
      const Note note(memory == SPLA_MEMORY_HOST ? "host scalars" : "device scalars");
      check_scalars(test, plan, memory, {0.3, -1.1}, {-0.7, 0.2});
      check_scalars(test, plan, memory, {0, 1}, {0, -1});
      const Note zeros("a zero scalar");
      check_scalars(test, plan, memory, {0.3, -1.1}, 0);
      check_scalars(test, plan, memory, 0, {-0.7, 0.2});
      check_scalars(test, plan, memory, 0, 0);
    }
  });
}

TEST_CASE("the caller's workspace may hold anything", "[product]") {
  sweep(power_law(400, 3000), {}, [](const Case &test) {
    const Plan plan = test.plan();
    const Dense x = test.input(test.problem.x);
    const int64_t bytes = info_of(plan).workspace_bytes;
    constexpr int64_t kGuardBytes = 64;
    Buffer workspace = make_workspace(test.backend, bytes + kGuardBytes);
    for (unsigned char garbage : Bytes{kPoison, 0x01}) {
      workspace.write(Bytes(workspace.size(), garbage));
      const Dense y = test.output();
      spla_product product = product_of(x, y);
      product.workspace = workspace.data();
      product.workspace_bytes = bytes;
      EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
      expect_close(y.read(), test.problem.plain);
      const Bytes after = workspace.read();
      EXPECT(Bytes(after.begin() + bytes, after.end()) == Bytes(kGuardBytes, garbage));
    }
    test.check(plan);
  });
}

}  // namespace
}  // namespace conformance
