// Spoils each argument of a sampled plan and of its product in turn.
#include "harness/faults.hpp"
#include "harness/sampling.hpp"

namespace conformance {
namespace {

TEST_CASE("bad options of a sampled plan are refused", "[arguments]") {
  sweep(varied(70, 50), kOneCase, [](const Case &test) {
    const auto create = [&](const spla_plan_options &options) {
      return status_of_making<spla_plan>([&](spla_plan **made) {
        return spla_plan_create(test.matrix, &options, test.stream(), made);
      });
    };
    spla_plan_options options = test.options();
    options.kind = SPLA_KIND_SAMPLED;
    options.format = SPLA_FORMAT_COO;
    options.max_bytes = 8 * test.sample.entries();
    expect_each_refused(
        options,
        {FAULT(operation = SPLA_OPERATION_TRANSPOSE), FAULT(operation = SPLA_OPERATION_ADJOINT),
         FAULT(values = SPLA_VALUES_UPDATABLE), FAULT(values = SPLA_VALUES_EXTERNAL)},
        create);
    --options.max_bytes;
    EXPECT_STATUS(create(options), SPLA_ERROR_OUT_OF_MEMORY);
    for (int32_t format : {SPLA_FORMAT_CSR, SPLA_FORMAT_PACKETED, SPLA_FORMAT_VENDOR}) {
      options.format = format;
      EXPECT_STATUS(create(options), SPLA_ERROR_UNSUPPORTED);
    }
  });
}

TEST_CASE("a plan serves only the calls of its kind", "[arguments]") {
  sweep(varied(70, 50), kOneCase, [](const Case &test) {
    const Plan plan = test.plan_of_kind(SPLA_KIND_SAMPLED, test.matrix);
    const Dense x = test.input(test.problem.x);
    const Dense y = test.output();
    const spla_product product = product_of(x, y);
    const Sampling call(test, test.sample, {});
    EXPECT_BAD_ARGUMENT(spla_spmv(plan.get(), 1, x.data(), 0, y.data(), test.stream()));
    EXPECT_BAD_ARGUMENT(spla_multiply(plan.get(), &product, test.stream()));
    expect_message_has("spla_multiply_sampled");
    EXPECT_BAD_ARGUMENT(spla_plan_update_values(plan.get(), call.y.view(), test.stream()));
    for (int32_t kind : {SPLA_KIND_MULTIPLY, SPLA_KIND_DENSE_TIMES_SPARSE}) {
      EXPECT_BAD_ARGUMENT(call.run(test.plan_of_kind(kind, test.matrix)));
      expect_message_has("SPLA_KIND_SAMPLED");
    }
    EXPECT_BAD_ARGUMENT(call.run(Plan()));
    EXPECT_BAD_ARGUMENT(spla_multiply_sampled(plan.get(), nullptr, test.stream()));
    EXPECT(y.is_unchanged() && call.out.is_unchanged());
  });
}

TEST_CASE("bad sampled products are refused", "[arguments]") {
  sweep(varied(70, 50), kOneCase, [](const Case &test) {
    const Plan plan = test.plan_of_kind(SPLA_KIND_SAMPLED, test.matrix);
    const Sampling call(test, test.sample, {4, 3, 3, 3, 3});
    const auto multiply = [&](const spla_sampled_product &product) {
      return spla_multiply_sampled(plan.get(), &product, test.stream());
    };
    using Field = const spla_dense *spla_sampled_product::*;
    const auto replacing = [&](Field field) {
      return [&, field](const spla_dense &view) {
        spla_sampled_product product = call.product;
        product.*field = &view;
        return multiply(product);
      };
    };
    expect_each_refused(
        call.product,
        {FAULT(size = 0), FAULT(flags = 4), FAULT(left = nullptr), FAULT(right = nullptr),
         FAULT(y = nullptr), FAULT(scalar_type = kUnknown), FAULT(scalar_memory = kUnknown),
         FAULT(scalar_memory = SPLA_MEMORY_DEVICE)},
        multiply);
    for (Field field : {&spla_sampled_product::left, &spla_sampled_product::right,
                        &spla_sampled_product::y, &spla_sampled_product::out}) {
      expect_each_refused(
          *(call.product.*field),
          {FAULT(size = 0), FAULT(flags = kUnknownFlag), FAULT(type = SPLA_TYPE_F32),
           FAULT(memory = kUnknown), FAULT(data = nullptr), FAULT(rows--), FAULT(columns--),
           FAULT(row_stride = INT64_MAX), FAULT(batches = 2), FAULT(batches = -1),
           FAULT(batch_stride = int64_t{1} << 50)},
          replacing(field));
    }
    expect_each_refused(*call.out.view(),
                        {FAULT(batches = 1), FAULT(row_stride = 0), FAULT(batch_stride = 0),
                         FAULT(batch_stride = 5)},
                        replacing(&spla_sampled_product::out));

    for (Field field :
         {&spla_sampled_product::left, &spla_sampled_product::right, &spla_sampled_product::y}) {
      spla_dense inside_out = *(call.product.*field);
      inside_out.batches = 1;
      inside_out.data = call.out.data();
      EXPECT_BAD_ARGUMENT(replacing(field)(inside_out));
      expect_message_has("overlap");
    }
    if (test.backend.is_gpu()) {
      spla_sampled_product product = call.product;
      product.scalar_memory = SPLA_MEMORY_DEVICE;
      product.alpha = call.out.data();
      product.beta = nullptr;
      EXPECT_BAD_ARGUMENT(multiply(product));
      expect_message_has("alpha and out overlap");
    }
    expect_close(call.out.read(), call.expected());
  });
}

}  // namespace
}  // namespace conformance
