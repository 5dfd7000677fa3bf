// spla_csr_multiply: the product of raw CSR arrays.
#include "harness/checks.hpp"

namespace conformance {
namespace {

TEST_CASE("the plan-free product on each kind of matrix", "[plan-free]") {
  const Sample square = untidy(90, 90);
  const Sample samples[] = {untidy(),
                            as_pattern(untidy()),
                            one_triangle(square, SPLA_SYMMETRY_SYMMETRIC, Triangle::upper),
                            one_triangle(square, SPLA_SYMMETRY_HERMITIAN, Triangle::lower),
                            one_triangle(square, SPLA_SYMMETRY_SKEW, Triangle::lower),
                            power_law(2500, 3000),
                            with_row_lengths("one huge row", 4000, 30'000,
                                             [](int64_t row) { return row == 3500 ? 25'000 : 0; }),
                            uniform(0, 4, 0),
                            uniform(4, 0, 0),
                            uniform(3, 4, 0)};
  for (const Sample &sample : samples) {
    sweep(sample, {.formats = Formats::only_auto, .operations = kEveryOperation},
          [](const Case &test) { check_plan_free(test, {}); });
  }
}

TEST_CASE("the plan-free product on each index type and base, barely aligned", "[plan-free]") {
  sweep(untidy(), {.formats = Formats::only_auto, .operations = kBothWays}, [](const Case &test) {
    for (Storage storage : every_storage(test.backend)) {
      if (storage.layout != SPLA_LAYOUT_CSR || storage.memory != SPLA_MEMORY_DEFAULT) continue;
      storage.barely_aligned = true;
      check_plan_free(test, storage);
    }
  });
}

TEST_CASE("the plan-free product on several strided columns", "[plan-free]") {
  sweep(varied(), {.formats = Formats::only_auto, .operations = kBothWays}, [](const Case &test) {
    const Arrays arrays(test.backend, test.sample, test.type);
    const Scalars values = random_values(2 * test.problem.columns, 5);
    const Dense x = test.input(values, {2, -3, 1});
    const Dense y = test.output({}, {2, 2, -1});
    const PlanFreeCall call(test, arrays.view(), product_of(x, y));
    EXPECT_OK(call.run());
    expect_close(y.read(), test.problem.oracle.product(values, 1, 0, {}, 2));
  });
}

TEST_CASE("the plan-free product refuses a call that lacks what it needs", "[plan-free]") {
  const Scope scope{.formats = Formats::only_auto,
                    .types = {SPLA_TYPE_F32},
                    .operations = {SPLA_OPERATION_TRANSPOSE}};
  sweep(varied(), scope, [](const Case &test) {
    Arrays arrays(test.backend, test.sample, test.type);
    const Dense x = test.input(test.problem.x);
    const Dense y = test.output();
    const auto status_after = [&](const std::function<void(PlanFreeCall &)> &spoil) {
      PlanFreeCall call(test, arrays.view(), product_of(x, y));
      spoil(call);
      return call.run();
    };
    EXPECT_BAD_ARGUMENT(status_after([](PlanFreeCall &call) { --call.product.workspace_bytes; }));
    EXPECT_BAD_ARGUMENT(status_after([](PlanFreeCall &call) { call.csr.offsets = nullptr; }));
    EXPECT_BAD_ARGUMENT(status_after([](PlanFreeCall &call) { call.product.x = nullptr; }));
    EXPECT_BAD_ARGUMENT(status_after([](PlanFreeCall &call) {
      call.product.workspace = const_cast<void *>(call.csr.column_indices);
    }));
    expect_message_has("overlap");
    spla_dense on_values = *y.view();
    on_values.data = const_cast<void *>(arrays.view().values);
    EXPECT_BAD_ARGUMENT(status_after([&](PlanFreeCall &call) { call.product.out = &on_values; }));
    expect_message_has("overlap");
    if (test.backend.is_gpu()) {
      EXPECT(status_after([](PlanFreeCall &call) { call.csr.flags = 0; }) != SPLA_OK);
      expect_message_has("SPLA_SPARSE_TRUSTED");
      EXPECT(status_after([](PlanFreeCall &call) { call.product.flags = 0; }) != SPLA_OK);
      expect_message_has("SPLA_PRODUCT_ALLOW_ATOMICS");
    } else {
      arrays.overwrite_offsets(std::vector<int64_t>(test.sample.rows + 1, -1));
      EXPECT_STATUS(status_after([](PlanFreeCall &) {}), SPLA_ERROR_DATA);
    }
    EXPECT(y.is_unchanged());
  });
}

}  // namespace
}  // namespace conformance
