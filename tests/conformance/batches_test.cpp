// Strided batches that share a pattern.
#include "harness/epilogue.hpp"
#include "harness/products.hpp"

namespace conformance {
namespace {

TEST_CASE("batches with shared values, where each input has its own or shares one", "[batches]") {
  sweep(varied(70, 50), {}, [](const Case &test) {
    const Plan plan = test.plan();
    for (int64_t width : {1, 3}) {
      Batches(test, width, {.x = 3, .y = 3, .out = 3}).check(plan);
      Batches(test, width, {.x = 1, .y = 2, .out = 2}).check(plan);
      Batches(test, width, {.x = 2, .y = 1, .out = 2}).check(plan);
    }
  });
}

TEST_CASE("batches with external values, separate or shared", "[batches]") {
  sweep(untidy(60, 70), {.operations = kBothWays}, [](const Case &test) {
    const Plan plan = test.plan(SPLA_VALUES_EXTERNAL);
    Batches(test, 1, {.x = 1, .y = 1, .out = 3, .values = 3}).check(plan);
    Batches(test, 3, {.x = 2, .y = 2, .out = 2, .values = 2}).check(plan);
    Batches(test, 1, {.x = 2, .y = 2, .out = 2, .values = 1}).check(plan);
  });
}

TEST_CASE("batches allocate nothing, can be captured, and take the caller's workspace",
          "[batches]") {
  const Scope scope{.formats = Formats::own,
                    .types = {SPLA_TYPE_F16, SPLA_TYPE_COMPLEX128},
                    .operations = kBothWays};
  sweep(varied(70, 50), scope, [](const Case &test) {
    const Plan plan = test.plan(SPLA_VALUES_EXTERNAL);
    Batches batches(test, 3, {.x = 2, .y = 1, .out = 2, .values = 2});
    batches.product.workspace_bytes = info_of(plan).workspace_bytes;
    const Buffer workspace = make_workspace(test.backend, batches.product.workspace_bytes);
    batches.product.workspace = workspace.data();
    run_captured(test, [&] { return spla_multiply(plan.get(), &batches.product, test.stream()); });
    batches.expect_result();
  });
}

TEST_CASE("batches with no plan", "[batches]") {
  sweep(untidy(60, 70), {.formats = Formats::only_auto, .operations = kBothWays},
        [](const Case &test) {
          const Arrays arrays(test.backend, test.sample, test.type);
          for (int64_t width : {1, 3}) {
            const Batches batches(test, width, {.x = 3, .y = 1, .out = 3});
            const PlanFreeCall call(test, arrays.view(), batches.product);
            run_captured(test, [&] { return call.run(); });
            batches.expect_result();
          }
        });
}

TEST_CASE("packed batches, with the result in y", "[batches]") {
  sweep(varied(70, 50), {.formats = Formats::untuned}, [](const Case &test) {
    constexpr int64_t kWidth = 3, kBatches = 2;
    const auto packed = [&](int64_t rows) {
      return Placement{kWidth,   kWidth,       1, SPLA_DENSE_CONTIGUOUS, SPLA_MEMORY_DEFAULT, false,
                       kBatches, rows * kWidth};
    };
    const Dense x = test.random_input(test.problem.columns, 3, packed(test.problem.columns));
    const Dense y = test.output(random_values(test.problem.rows * kWidth * kBatches, 4),
                                packed(test.problem.rows));
    const Expected expected =
        test.problem.oracle.product(x.read(), kAlpha, kBeta, y.read(), kWidth * kBatches);
    spla_product product = product_of(x, y);
    scale(product);
    EXPECT_OK(spla_multiply(test.plan().get(), &product, test.stream()));
    expect_close(y.read(), expected);
  });
}

// Each batch is copied into a product with one batch, whose reference then checks it.
void check_epilogue_batches(const Case &test, int64_t width, int64_t scale_batches,
                            int64_t diagonal_batches) {
  constexpr int64_t kBatches = 3;
  const int64_t rows = test.problem.rows;
  const auto input = [&](int64_t columns, int64_t batches, uint64_t seed) {
    return test.random_input(rows, seed, row_major(columns).in_batches(batches, rows));
  };
  const Plan plan = test.plan();
  Batches all(test, width, {.x = kBatches, .y = 1, .out = kBatches});
  const Dense row_scale = input(1, scale_batches, 41);
  const Dense diagonal = input(1, diagonal_batches, 42);
  const Dense diagonal_operand = input(width, kBatches, 43);
  const Dense dot_operand = input(width, scale_batches, 44);
  const Dense dots =
      Dense::output(test.backend, describe(test.type).sum_type, width, {}, {kBatches, 1, width});
  all.product.row_scale = row_scale.view();
  all.product.diagonal = diagonal.view();
  all.product.diagonal_operand = diagonal_operand.view();
  all.product.dot_operand = dot_operand.view();
  all.product.dot = dots.data();
  EXPECT_OK(spla_multiply(plan.get(), &all.product, test.stream()));

  Epilogue one(test, width);
  for (int64_t batch = 0; batch < kBatches; ++batch) {
    const Note note(std::to_string(width) + " columns, batch " + std::to_string(batch));
    one.x.write(all.x.batch(batch));
    one.y.write(all.y.batch(batch));
    one.row_scale.write(row_scale.batch(batch));
    one.diagonal.write(diagonal.batch(batch));
    one.diagonal_operand.write(diagonal_operand.batch(batch));
    one.dot_operand.write(dot_operand.batch(batch));
    one.check([&] {
      one.out.write(all.out.batch(batch));
      const Scalars sums = dots.read();
      one.dots.write({sums.begin() + batch * width, sums.begin() + (batch + 1) * width});
    });
  }
}

TEST_CASE("batches with epilogues have a dot product for each batch and column", "[batches]") {
  sweep(varied(70, 50), {.formats = Formats::untuned}, [](const Case &test) {
    check_epilogue_batches(test, 1, 1, 1);
    check_epilogue_batches(test, 1, 3, 1);
    check_epilogue_batches(test, 1, 1, 3);
    check_epilogue_batches(test, 2, 3, 3);
  });
}

TEST_CASE("batches with no rows have zero dot products", "[batches]") {
  sweep(uniform(0, 5, 0), {.formats = Formats::only_auto}, [](const Case &test) {
    Batches batches(test, 2, {.x = 3, .y = 1, .out = 3});
    const Dense dots = Dense::output(test.backend, describe(test.type).sum_type, 6);
    batches.product.dot_operand = batches.out.view();
    batches.product.dot = dots.data();
    batches.check(test.plan());
    expect_close(dots.read(), {Scalars(6), {}});
  });
}

}  // namespace
}  // namespace conformance
