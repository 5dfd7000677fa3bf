// The sampled product of a BSR matrix, and the gates of both products.
#include <cstddef>
#include <limits>

#include "harness/blocks.hpp"
#include "harness/epilogue.hpp"
#include "harness/faults.hpp"
#include "harness/products.hpp"
#include "harness/sampling.hpp"

namespace conformance {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr Hint kGated{.flags = SPLA_OPTION_GATED};

// Every third block is shut.
struct Gate {
  explicit Gate(const Case &test, int64_t stride = -2)
      : block_size(test.sample.block.size()),
        factors(factors_for(test)),
        dense(Dense::input(test.backend, describe(test.type).sum_type, std::ssize(factors), factors,
                           {.row_stride = stride, .barely_aligned = true})) {}

  static Scalars factors_for(const Case &test) {
    Scalars factors = random_values(test.sample.entries() / test.sample.block.size(), 51);
    for (size_t block = 1; block < factors.size(); block += 3) factors[block] = 0;
    return rounded(describe(test.type).sum_type, factors);
  }

  Scalar of_entry(size_t k) const { return factors[k / block_size % factors.size()]; }

  Scalars with_nan_where_shut(Scalars values) const {
    for (size_t k = 0; k < values.size(); ++k) {
      if (of_entry(k) == 0.0) values[k] = kNan;
    }
    return values;
  }

  Sample applied(const Case &test, const Scalars &values) const {
    Scalars gated = rounded(test.type, values);
    for (size_t k = 0; k < gated.size(); ++k)
      gated[k] = of_entry(k) == 0.0 ? 0 : of_entry(k) * gated[k];
    return with_values(test.sample, gated);
  }

  int64_t block_size;
  Scalars factors;
  Dense dense;
};

void check_gated_batches(const Case &test, const Plan &plan, int64_t width, int64_t value_batches) {
  const Note note(std::to_string(width) + " columns, " + std::to_string(value_batches) + " values");
  const Gate gate(test, width == 1 ? 1 : -2);
  Batches call(test, width, {.x = 3, .y = 3, .out = 3, .values = value_batches});
  if (value_batches > 0) call.values.write(gate.with_nan_where_shut(call.values.read()));
  call.product.gate = gate.dense.view();
  call.product.workspace_bytes = info_of(plan).workspace_bytes;
  const Buffer workspace = make_workspace(test.backend, call.product.workspace_bytes);
  if (width > 1) call.product.workspace = workspace.data();
  run_captured(test, [&] { return spla_multiply(plan.get(), &call.product, test.stream()); });
  for (int64_t batch = 0; batch < 3; ++batch) {
    const Scalars values = value_batches > 0 ? call.values.batch(batch) : test.sample.values;
    const Oracle oracle(gate.applied(test, values), test.type, test.operation);
    expect_close(call.out.batch(batch),
                 oracle.product(call.x.batch(batch), kAlpha, kBeta, call.y.batch(batch), width));
  }
  EXPECT(gate.dense.is_unchanged() && call.values.is_unchanged());
}

TEST_CASE("bsr: a gate scales each block, and a zero shuts it whatever it holds", "[bsr]") {
  for (const Sample &sample : {untidy_blocks({3, 3}), as_pattern(untidy_blocks({2, 5, true}))}) {
    sweep(sample, {.formats = Formats::only_auto, .operations = kBothWays}, [](const Case &test) {
      const Plan fixed = test.hinted(kGated).plan();
      const Plan external = test.hinted(kGated).plan(SPLA_VALUES_EXTERNAL);
      for (const int64_t width : {1, 5}) {
        check_gated_batches(test, fixed, width, 0);
        check_gated_batches(test, external, width, 1);
        check_gated_batches(test, external, width, 3);
      }
      const Note note("with no gate, afterwards");
      test.check(fixed);
    });
  }
}

TEST_CASE("bsr: a gate with epilogues, and in dense times sparse", "[bsr]") {
  const Scope scope{.formats = Formats::only_auto, .types = kThreeTypes, .operations = kBothWays};
  sweep(untidy_blocks({7, 3}), scope, [](const Case &test) {
    const Gate gate(test);
    const Sample gated = gate.applied(test, test.sample.values);
    const Problem problem(gated, test.type, test.operation);
    const Case as_gated{test.backend, test.format, test.type, test.operation,
                        gated,        test.matrix, problem,   kGated};
    for (const int64_t width : {1, 4}) {
      Epilogue epilogue(as_gated, width);
      epilogue.product.gate = gate.dense.view();
      epilogue.check(as_gated.plan(SPLA_VALUES_UPDATABLE));
    }

    constexpr int64_t kHeight = 5;
    const Plan plan = as_gated.plan_of_kind(SPLA_KIND_DENSE_TIMES_SPARSE, test.matrix);
    const Dense x = test.random_input(kHeight, 52, row_major(problem.rows));
    const Scalars old_y = random_values(kHeight * problem.columns, 53);
    const Dense y =
        Dense::output(test.backend, test.type, kHeight, old_y, row_major(problem.columns));
    spla_product product = product_of(x, y);
    product.gate = gate.dense.view();
    scale(product);
    EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
    expect_close(y.read(), ReversedOracle(test, gated).product(x.read(), old_y, kHeight));
  });
}

TEST_CASE("bsr: a gate of no blocks", "[bsr]") {
  sweep(in_blocks(uniform(4, 3, 0), {2, 3}), kOneCase, [](const Case &test) {
    check_gated_batches(test, test.hinted(kGated).plan(), 2, 0);
    const Gate gate(test);
    Sampling call(test, test.sample, {.inner = 2});
    call.product.gate = gate.dense.view();
    call.check(test.plan_of_kind(SPLA_KIND_SAMPLED, test.matrix));
  });
}

TEST_CASE("bsr: the sampled product gives every element of every block", "[bsr]") {
  for (const Block block : {Block{1, 1}, {3, 3}, {4, 4, true}, {2, 5, true}, {7, 3}}) {
    sweep(untidy_blocks(block, 7, 5), {.formats = Formats::only_auto}, [](const Case &test) {
      const Arrays arrays(test.backend, test.sample, test.type, a_few_storages().back());
      const Plan plan = test.plan_of_kind(SPLA_KIND_SAMPLED, arrays.make_matrix().get());
      EXPECT(info_of(plan).format == SPLA_FORMAT_BSR && info_of(plan).workspace_bytes == 0);
      for (const int64_t inner : {0, 1, 70})
        Sampling(test, test.sample, {.inner = inner}).check(plan);
      Sampling(test, test.sample, {.inner = 16, .aligned = true}).check(plan);
      Sampling batches(test, test.sample,
                       {.inner = 5, .left_batches = 2, .out_batches = 2, .strided = true});
      for (const uint32_t flags : {SPLA_SAMPLED_CONJUGATE_LEFT, SPLA_SAMPLED_CONJUGATE_RIGHT}) {
        batches.product.flags = flags;
        EXPECT(batches.check(plan) == batches.check(test.clone(plan)));
      }
    });
  }
}

TEST_CASE("bsr: the sampled product of large odd blocks and column-major factors", "[bsr]") {
  const Scope scope{.formats = Formats::only_auto, .types = kThreeTypes};
  sweep(in_blocks(uniform(2, 2, 2), {67, 75}), scope, [](const Case &test) {
    constexpr int64_t kInner = 3;
    const Plan plan = test.plan_of_kind(SPLA_KIND_SAMPLED, test.matrix);
    Sampling call(test, test.sample, {.inner = kInner});
    call.check(plan);
    const Dense left = test.input(call.left.read(), column_major(kInner, test.sample.rows));
    call.product.left = left.view();
    call.check(plan);
  });
}

TEST_CASE("bsr: the sampled product's gate scales alpha, and beta accumulates", "[bsr]") {
  sweep(untidy_blocks({2, 5}), {.formats = Formats::only_auto}, [](const Case &test) {
    const Plan plan = test.plan_of_kind(SPLA_KIND_SAMPLED, test.matrix);
    const Gate gate(test);
    Sampling call(test, test.sample,
                  {.inner = 9, .right_batches = 2, .y_batches = 2, .out_batches = 2});
    const Expected sums = call.expected(kAlpha, 0);
    Expected expected = call.expected(0, kBeta);
    for (size_t k = 0; k < expected.values.size(); ++k) {
      expected.values[k] += gate.of_entry(k) * sums.values[k];
      expected.tolerances[k] += 2 * std::abs(gate.of_entry(k)) * sums.tolerances[k];
    }
    call.product.gate = gate.dense.view();
    call.product.y = call.product.out;
    call.out.write(call.y.read());
    run_captured(test, [&] { return call.run(plan); });
    expect_close(call.out.read(), expected);

    const Note note("with factors of NaN, and no beta");
    call.left.write({});
    call.out.write({});
    call.product.beta = nullptr;
    EXPECT_OK(call.run(plan));
    const Scalars out = call.out.read();
    for (size_t k = 0; k < out.size(); ++k) {
      const bool is_zero =
          gate.of_entry(k) == 0.0 ||
          test.sample.is_beyond_edge(static_cast<int64_t>(k) % test.sample.entries());
      EXPECT((out[k] == 0.0) == is_zero);
    }
  });
}

TEST_CASE("bsr: a bad gate is refused", "[bsr]") {
  sweep(untidy_blocks({3, 3}), kOneCase, [](const Case &test) {
    const Gate gate(test, 1);
    const Dense x = test.input(test.problem.x);
    const Dense y = test.output();
    const Plan plan = test.hinted(kGated).plan();
    spla_product product = product_of(x, y);
    const Plan sampled = test.plan_of_kind(SPLA_KIND_SAMPLED, test.matrix);
    Sampling call(test, test.sample, {});
    const auto multiply = [&](const spla_dense &view) {
      product.gate = &view;
      return spla_multiply(plan.get(), &product, test.stream());
    };
    const auto sample = [&](const spla_dense &view) {
      call.product.gate = &view;
      return call.run(sampled);
    };
    const auto refuse = [&](const auto &run, void *result) {
      expect_each_refused(*gate.dense.view(),
                          {FAULT(size = 0), FAULT(rows -= 1), FAULT(columns = 0),
                           FAULT(batches = 2), FAULT(type = SPLA_TYPE_F32), FAULT(data = nullptr)},
                          run);
      spla_dense overlapping = *gate.dense.view();
      overlapping.data = result;
      EXPECT_BAD_ARGUMENT(run(overlapping));
      expect_message_has("overlap");
    };
    refuse(multiply, y.data());
    refuse(sample, call.out.data());

    product.gate = call.product.gate = gate.dense.view();
    const Plan ungated = test.plan();
    EXPECT_BAD_ARGUMENT(spla_multiply(ungated.get(), &product, test.stream()));
    expect_message_has("SPLA_OPTION_GATED");
    product.size = offsetof(spla_product, gate);
    EXPECT_OK(spla_multiply(ungated.get(), &product, test.stream()));
    expect_close(y.read(), test.problem.plain);
    call.product.size = offsetof(spla_sampled_product, gate);
    call.check(sampled);
  });
  sweep(varied(20, 20), kOneCase, [](const Case &test) {
    Sampling call(test, test.sample, {});
    call.product.gate = call.y.view();
    EXPECT_BAD_ARGUMENT(call.run(test.plan_of_kind(SPLA_KIND_SAMPLED, test.matrix)));
    expect_message_has("BSR");
  });
}

}  // namespace
}  // namespace conformance
