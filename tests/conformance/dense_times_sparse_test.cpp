// Plans of SPLA_KIND_DENSE_TIMES_SPARSE.
#include "harness/faults.hpp"
#include "harness/products.hpp"

namespace conformance {
namespace {

Plan reversed_plan(const Case &test, const spla_matrix *matrix,
                   int32_t values = SPLA_VALUES_FIXED) {
  return test.plan_of_kind(SPLA_KIND_DENSE_TIMES_SPARSE, matrix, values);
}

TEST_CASE("dense times sparse, for each operation", "[reversed]") {
  sweep(untidy(60, 70), {.operations = kEveryOperation}, [](const Case &test) {
    const Plan plan = reversed_plan(test, test.matrix);
    for (int64_t height : {1, 5}) check_dense_times_sparse(test, plan, test.sample, height);

    const spla_plan_info info = info_of(plan);
    EXPECT(info.kind == SPLA_KIND_DENSE_TIMES_SPARSE && info.operation == test.operation);
    EXPECT(info.rows == test.problem.rows && info.columns == test.problem.columns);
    auto last = blank<spla_plan_part>();
    EXPECT_OK(spla_plan_get_part(plan.get(), info.parts - 1, &last));
    EXPECT(last.first_row + last.rows == info.columns);
  });
}

TEST_CASE("dense times sparse, from each layout and with each way to get values", "[reversed]") {
  const Sample square = untidy(40, 40);
  const Scope scope{.formats = Formats::untuned,
                    .types = {SPLA_TYPE_F32, SPLA_TYPE_COMPLEX128},
                    .operations = kEveryOperation};
  for (const Sample &sample :
       {untidy(30, 40), one_triangle(square, SPLA_SYMMETRY_HERMITIAN, Triangle::lower),
        one_triangle(square, SPLA_SYMMETRY_SKEW, Triangle::upper), uniform(4, 3, 0),
        uniform(0, 3, 0)}) {
    sweep(sample, scope, [](const Case &test) {
      for (const Storage &storage : a_few_storages()) {
        const Note note(storage.name());
        const Arrays arrays(test.backend, test.sample, test.type, storage);
        const Matrix matrix = arrays.make_matrix();
        check_dense_times_sparse(test, reversed_plan(test, matrix.get()), test.sample, 2);

        const Sample other = with_values(arrays.sample(), coarse_values(test.sample.entries(), 5));
        const Dense values = test.input(other.values, {.row_stride = 2});
        check_dense_times_sparse(test, reversed_plan(test, matrix.get(), SPLA_VALUES_EXTERNAL),
                                 other, 2, values.view());
        const Plan updatable = reversed_plan(test, matrix.get(), SPLA_VALUES_UPDATABLE);
        EXPECT_OK(spla_plan_update_values(updatable.get(), values.view(), test.stream()));
        check_dense_times_sparse(test, updatable, other, 2);
      }
    });
  }
}

TEST_CASE("spla_spmv takes row vectors, and both calls can be captured", "[reversed]") {
  sweep(varied(70, 50), {.formats = Formats::own, .operations = kBothWays}, [](const Case &test) {
    const Plan plan = reversed_plan(test, test.matrix);
    const Dense x = test.random_input(1, 1, row_major(test.problem.rows));
    const Scalars before = random_values(test.problem.columns, 2);
    Dense y = Dense::output(test.backend, test.type, 1, before, row_major(test.problem.columns));
    const Expected expected = ReversedOracle(test, test.sample).product(x.read(), before, 1);
    run_captured(test, [&] {
      return spla_spmv(plan.get(), kAlpha, x.data(), kBeta, y.data(), test.stream());
    });
    expect_close(y.read(), expected);

    y.write(before);
    spla_product product = product_of(x, y);
    scale(product);
    run_captured(test, [&] { return spla_multiply(plan.get(), &product, test.stream()); });
    expect_close(y.read(), expected);
  });
}

TEST_CASE("dense times sparse refuses other shapes, and epilogues", "[arguments]") {
  sweep(varied(70, 50), kOneCase, [](const Case &test) {
    const Plan plan = reversed_plan(test, test.matrix);
    const Dense x = test.random_input(3, 1, row_major(70));
    const Dense y = Dense::output(test.backend, test.type, 3, {}, row_major(50));
    const spla_product good = product_of(x, y);
    const auto multiply = [&](const spla_product &product) {
      return spla_multiply(plan.get(), &product, test.stream());
    };
    for (auto field : {&spla_product::row_scale, &spla_product::diagonal,
                       &spla_product::diagonal_operand, &spla_product::dot_operand}) {
      spla_product product = good;
      product.*field = x.view();
      EXPECT_STATUS(multiply(product), SPLA_ERROR_UNSUPPORTED);
      expect_message_has("no epilogues");
    }
    spla_product product = good;
    product.dot = y.data();
    EXPECT_STATUS(multiply(product), SPLA_ERROR_UNSUPPORTED);

    const Dense tall = test.random_input(70, 1, row_major(3));
    EXPECT_BAD_ARGUMENT(multiply(product_of(tall, y)));
    expect_message_has("x is 70 x 3 but must be 70 x 70");
    EXPECT(y.is_unchanged());
    expect_each_refused(*y.view(), {FAULT(rows--), FAULT(columns--), FAULT(row_stride = 49)},
                        [&](const spla_dense &view) {
                          product = good;
                          product.y = &view;
                          return multiply(product);
                        });
    test.backend.synchronize();
  });
}

}  // namespace
}  // namespace conformance
