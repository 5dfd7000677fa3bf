// Batches that do not fit each other, overlap, or go to a call that takes one.
#include "harness/faults.hpp"
#include "harness/products.hpp"

namespace conformance {
namespace {

TEST_CASE("bad batches of each operand are refused", "[arguments]") {
  sweep(varied(50, 50), kOneCase, [](const Case &test) {
    const Plan plan = test.plan(SPLA_VALUES_EXTERNAL);
    const Batches batches(test, 1, {.x = 3, .y = 3, .out = 3, .values = 3});
    const Dense dots = Dense::output(test.backend, test.type, 3);
    spla_product good = batches.product;
    good.row_scale = good.diagonal = good.diagonal_operand = good.dot_operand = good.x;
    good.dot = dots.data();
    for (auto operand : {&spla_product::x, &spla_product::y, &spla_product::out,
                         &spla_product::values, &spla_product::row_scale, &spla_product::diagonal,
                         &spla_product::diagonal_operand, &spla_product::dot_operand}) {
      expect_each_refused(*(good.*operand),
                          {FAULT(batches = 2), FAULT(batches = -1), FAULT(batches = INT64_MAX),
                           FAULT(batch_stride = INT64_MAX), FAULT(batch_stride = INT64_MIN),
                           FAULT(batch_stride = int64_t{1} << 50)},
                          [&](const spla_dense &view) {
                            spla_product product = good;
                            product.*operand = &view;
                            return spla_multiply(plan.get(), &product, test.stream());
                          });
    }

    const Batches summed(test, 2, {.x = 3, .y = 1, .out = 1, .values = 1});
    EXPECT_BAD_ARGUMENT(spla_multiply(plan.get(), &summed.product, test.stream()));
    expect_message_has("x has 3 batches but out has 1");
    EXPECT_BAD_ARGUMENT(spla_multiply(test.plan().get(), &good, test.stream()));
    expect_message_has("SPLA_VALUES_EXTERNAL");
  });
}

// Views of 4 x 2 in 3 batches, all in one array.
struct OneArray {
  explicit OneArray(const Case &test)
      : test(test), plan(test.plan()), array(test.random_input(300, 1)) {}

  spla_dense view(int64_t first, int64_t row_stride, int64_t column_stride,
                  int64_t batch_stride) const {
    spla_dense result = *array.view();
    result.data = static_cast<double *>(array.data()) + first;
    result.rows = 4;
    result.columns = 2;
    result.batches = 3;
    result.row_stride = row_stride;
    result.column_stride = column_stride;
    result.batch_stride = batch_stride;
    return result;
  }

  spla_status multiply(const spla_dense &x, const spla_dense &out,
                       spla_product product = blank<spla_product>()) const {
    product.x = &x;
    product.out = &out;
    return spla_multiply(plan.get(), &product, test.stream());
  }

  const Case &test;
  Plan plan;
  Dense array;
};

TEST_CASE("an output's batches must not overlap each other", "[arguments]") {
  sweep(uniform(4, 4, 2), kOneCase, [](const Case &test) {
    const OneArray in(test);
    const spla_dense x = in.view(200, 2, 1, 0);
    for (const spla_dense &out : {in.view(0, 2, 1, 8), in.view(50, 1, 4, -8), in.view(0, 6, 3, 1),
                                  in.view(0, 6, 1, 2), in.view(0, 1, 12, 4)}) {
      EXPECT_OK(in.multiply(x, out));
    }
    for (const spla_dense &out : {in.view(0, 2, 1, 0), in.view(0, 2, 1, 7), in.view(50, 2, 1, -7),
                                  in.view(0, 5, 3, 1), in.view(0, 8, 2, 1)}) {
      EXPECT_BAD_ARGUMENT(in.multiply(x, out));
      expect_message_has("batches may overlap");
    }
    test.backend.synchronize();
  });
}

TEST_CASE("an overlap in a later batch is refused, and interleaving is not", "[arguments]") {
  sweep(uniform(4, 4, 2), kOneCase, [](const Case &test) {
    const OneArray in(test);
    const spla_dense out = in.view(0, 2, 1, 16);
    const spla_dense x = in.view(200, 2, 1, 8);
    EXPECT_OK(in.multiply(in.view(8, 2, 1, 16), out));
    EXPECT_BAD_ARGUMENT(in.multiply(in.view(9, 2, 1, 16), out));
    EXPECT_BAD_ARGUMENT(in.multiply(in.view(32, 2, 1, 50), out));

    // A y that all share is not the same view as out, though it begins there.
    spla_dense y = out;
    auto product = blank<spla_product>();
    product.y = &y;
    EXPECT_OK(in.multiply(x, out, product));
    y.batches = 1;
    EXPECT_BAD_ARGUMENT(in.multiply(x, out, product));

    product = blank<spla_product>();
    product.dot_operand = &x;
    product.dot = in.view(194, 0, 0, 0).data;
    EXPECT_OK(in.multiply(x, out, product));
    product.dot = in.view(195, 0, 0, 0).data;
    EXPECT_BAD_ARGUMENT(in.multiply(x, out, product));
    test.backend.synchronize();
  });
}

TEST_CASE("calls other than products refuse batches", "[arguments]") {
  sweep(varied(7, 5), kOneCase, [](const Case &test) {
    const auto expect_refused = [](spla_status status) {
      EXPECT_BAD_ARGUMENT(status);
      expect_message_has("this call takes no batches");
    };
    const int64_t entries = test.sample.entries();
    const Dense values = test.random_input(entries, 1, Placement{}.in_batches(2, entries));
    expect_refused(spla_plan_update_values(test.plan(SPLA_VALUES_UPDATABLE).get(), values.view(),
                                           test.stream()));
    const Dense dense = test.output({}, Placement{5, 5, 1, 0, SPLA_MEMORY_HOST}.in_batches(2, 7));
    expect_refused(spla_matrix_to_dense(test.matrix, dense.view(), test.stream()));
    expect_refused(spla_dense_write(test.backend.context(), dense.view(), "-"));
    EXPECT(dense.is_unchanged());
  });
}

}  // namespace
}  // namespace conformance
