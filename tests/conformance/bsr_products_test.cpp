// BSR matrices times dense operands, for small, rectangular and odd blocks.
#include <cmath>
#include <limits>

#include "harness/blocks.hpp"
#include "harness/column_checks.hpp"
#include "harness/epilogue.hpp"
#include "harness/products.hpp"

namespace conformance {
namespace {

// For a BSR matrix, `auto` is BSR.
const Scope kBsrBothWays{.formats = Formats::only_auto, .operations = kBothWays};
const Scope kBsrThreeTypes{
    .formats = Formats::only_auto, .types = kThreeTypes, .operations = kBothWays};

const Block kFewBlocks[] = {{3, 3}, {2, 5, true}, {7, 3}};

TEST_CASE("bsr: each block shape, in both orders, times one column and several", "[bsr]") {
  for (Block block : {Block{1, 1},
                      {2, 2},
                      {3, 3},
                      {4, 4},
                      {5, 5},
                      {6, 6},
                      {7, 7},
                      {8, 8},
                      {1, 4},
                      {2, 5},
                      {7, 3}}) {
    for (const bool by_column : {false, true}) {
      block.by_column = by_column;
      const Scope scope{.formats = Formats::only_auto, .operations = kEveryOperation};
      sweep(untidy_blocks(block), scope, [](const Case &test) {
        const Plan plan = test.plan();
        EXPECT(info_of(plan).format == SPLA_FORMAT_BSR);
        test.check(plan);
        check_views(test, plan, row_major(5), row_major(5));
        check_views(test, plan, column_major(5, test.problem.columns),
                    column_major(5, test.problem.rows));
      });
    }
  }
}

TEST_CASE("bsr: sorted whole blocks, empty matrices, patterns and extreme shapes", "[bsr]") {
  Sample out_of_order{"in no order of rows", 5, 4};
  for (int64_t k = 0; k < 12; ++k) out_of_order.add(k * 3 % 5, k * 7 % 4, 1);
  const Sample long_row = with_repeats(
      "one long row", 9, 40, [](int64_t row) -> int64_t { return row == 4 ? 3000 : row % 2; });
  for (const Sample &sample :
       {in_blocks(uniform(20, 30, 4), {3, 3}, Edges::whole), in_blocks(out_of_order, {4, 4}),
        in_blocks(long_row, {2, 2}), in_blocks(long_row, {1, 3}),
        in_blocks(uniform(0, 0, 0), {3, 3}), in_blocks(uniform(0, 5, 0), {2, 5}),
        in_blocks(uniform(5, 0, 0), {2, 2}), in_blocks(uniform(30, 4, 0), {7, 3}),
        as_pattern(untidy_blocks({3, 3})), as_pattern(untidy_blocks({7, 3})),
        in_blocks(uniform(1, 1, 1), {5, 5}), in_blocks(uniform(2, 2, 2), {67, 131})}) {
    sweep(sample, kBsrThreeTypes, [](const Case &test) {
      const Plan plan = test.plan();
      test.check(plan);
      check_views(test, plan, row_major(6), row_major(6));
    });
  }
}

// On a GPU these stream their values, and a row that repeats the one before shares its indices.
TEST_CASE("bsr: banded, nearly banded and uneven rows of the commonest blocks", "[bsr]") {
  Sample flawed = banded(600, {-40, -1, 0, 1, 2, 40});
  for (int64_t k = 7; k < flawed.entries(); k += 97) {
    if (flawed.column_indices[k] == flawed.row_indices[k] + 2) {
      flawed.column_indices[k] = std::min<int64_t>(599, flawed.column_indices[k] + 1);
    }
  }
  const Sample uneven = with_row_lengths("uneven rows", 70, 700, [](int64_t row) -> int64_t {
    return row % 23 == 5 ? 100 * (row / 9 + 1) - 100 : row % 7 * 9;
  });
  for (const Sample &pattern :
       {flawed, banded(300, {0}), laplacian(12), uneven, uniform(9, 300, 200)}) {
    for (const Block block : {Block{2, 2, true}, {3, 3}, {3, 3, true}}) {
      sweep(in_blocks(pattern, block, Edges::whole), {.formats = Formats::only_auto},
            [](const Case &test) {
              test.check(test.plan());
              check_non_finite(test, with_plan(test), row_major(1));
              check_epilogues(test, with_plan(test), row_major(1), row_major(1));
            });
    }
  }
}

TEST_CASE("bsr: widths, strides and alignments", "[bsr]") {
  for (const Block block : kFewBlocks) {
    sweep(untidy_blocks(block), kBsrBothWays, [](const Case &test) {
      const Plan plan = test.hinted({.columns = 32}).plan();
      const int64_t rows = test.problem.rows, columns = test.problem.columns;
      test.check(plan);
      check_views(test, plan, {.row_stride = -2, .barely_aligned = true}, {.row_stride = 3});
      check_views(test, plan, {.row_stride = 0}, {.row_stride = -1});
      for (const int64_t width : {2, 95}) {
        const Placement out = column_major(width, rows);
        check_views(test, plan, shifted_rows(width), row_major(width), &out);
        check_views(test, plan, column_major(width, columns), {width, -width, 1});
      }
      check_alignments(test, with_plan(test), 17);
    });
  }
}

TEST_CASE("bsr: scalars, Inf and NaN, and epilogues", "[bsr]") {
  for (const Block block : kFewBlocks) {
    sweep(untidy_blocks(block), kBsrThreeTypes, [](const Case &test) {
      const Multiply multiply = with_plan(test);
      for (const int64_t width : {1, 9}) {
        const Placement out = column_major(width, test.problem.rows);
        for (const Placement &x : {row_major(width), column_major(width, test.problem.columns)}) {
          check_scalars(test, multiply, x, row_major(width));
          check_non_finite(test, multiply, x);
          check_epilogues(test, multiply, x, out);
        }
      }
    });
  }
}

TEST_CASE("bsr: a zero inside a block counts as stored", "[bsr]") {
  const Sample zeros = with_values(in_blocks(banded(2, {0}), {2, 2}, Edges::whole), Scalars(8));
  sweep(zeros, {.formats = Formats::untuned, .types = {SPLA_TYPE_F32}}, [](const Case &test) {
    if (test.format.id == SPLA_FORMAT_VENDOR) return;
    const Scalars y = test.spmv(test.plan(), {std::numeric_limits<double>::infinity(), 1, 1, 1});
    EXPECT(std::isnan(y[0].real()) && std::isnan(y[1].real()) && y[2] == 0.0 && y[3] == 0.0);
  });
}

TEST_CASE("bsr: half types are summed in f32 and rounded once", "[bsr]") {
  constexpr int64_t kBlocks = 1001;
  Sample sample = in_blocks(uniform(1, kBlocks, kBlocks), {2, 2}, Edges::whole);
  for (int64_t k = 0; k < sample.entries(); ++k)
    sample.values[k] = k / 4 == kBlocks - 1 ? 0.5 : k / 4 < kBlocks / 2 ? 255 : -255;
  const Scope halves{.formats = Formats::only_auto, .types = {SPLA_TYPE_F16, SPLA_TYPE_BF16}};
  sweep(sample, halves, [](const Case &test) {
    expect_close(test.spmv(test.plan(), Scalars(test.problem.columns, 1)), {{1, 1}, {}});
  });
}

TEST_CASE("bsr: every format, with fixed, updatable and external values", "[bsr]") {
  const Scope scope{.types = {SPLA_TYPE_BF16, SPLA_TYPE_F64, SPLA_TYPE_COMPLEX64},
                    .operations = kBothWays};
  for (const Sample &sample : {untidy_blocks({3, 3}), as_pattern(untidy_blocks({2, 5, true}))}) {
    sweep(sample, scope, [](const Case &test) {
      test.check(test.plan());
      if (test.format.tuning != nullptr) return;
      for (const Storage &storage : {a_few_storages().front(), a_few_storages().back()}) {
        check_updates(test, storage);
        check_external_values(test, storage);
      }
    });
  }
  sweep(in_blocks(uniform(4, 3, 0), {2, 3}),
        {.formats = Formats::untuned, .types = {SPLA_TYPE_F32}},
        [](const Case &test) { test.check(test.plan()); });
}

TEST_CASE("bsr: batches, with shared and separate values", "[bsr]") {
  for (const Block block : kFewBlocks) {
    sweep(untidy_blocks(block), kBsrThreeTypes, [](const Case &test) {
      const Plan fixed = test.plan();
      const Plan external = test.plan(SPLA_VALUES_EXTERNAL);
      for (const int64_t width : {1, 5}) {
        Batches(test, width, {.x = 3, .y = 1, .out = 3}).check(fixed);
        Batches(test, width, {.x = 3, .y = 3, .out = 3, .values = 1}).check(external);
        Batches(test, width, {.x = 1, .y = 3, .out = 3, .values = 3}).check(external);
      }
    });
  }
}

TEST_CASE("bsr: dense times sparse", "[bsr]") {
  const Scope scope{
      .formats = Formats::untuned, .types = kThreeTypes, .operations = kEveryOperation};
  for (const Block block : kFewBlocks) {
    sweep(untidy_blocks(block), scope, [](const Case &test) {
      check_dense_times_sparse(test, test.plan_of_kind(SPLA_KIND_DENSE_TIMES_SPARSE, test.matrix),
                               test.sample, 6);
      const Dense values = test.input(test.sample.values);
      const Plan external =
          test.plan_of_kind(SPLA_KIND_DENSE_TIMES_SPARSE, test.matrix, SPLA_VALUES_EXTERNAL);
      check_dense_times_sparse(test, external, test.sample, 1, values.view());
    });
  }
}

TEST_CASE("bsr: the same bits from each run, plan, clone and number of threads", "[bsr]") {
  const Sample pattern = with_repeats("long and short rows", 900, 700,
                                      [](int64_t row) { return row == 450 ? 2000 : row % 9; });
  const Scope scope{
      .formats = Formats::only_auto, .types = {SPLA_TYPE_F32}, .operations = kBothWays};
  for (const Block block : {Block{3, 3}, {7, 3}}) {
    sweep(in_blocks(pattern, block), scope, [](const Case &test) {
      const auto results = [&](Plan plan) {
        Scalars all = test.spmv(plan, test.problem.x);
        expect_close(all, test.problem.plain);
        const Scalars wide =
            check_product(test, with_plan(test, std::move(plan)), row_major(9), row_major(9));
        all.insert(all.end(), wide.begin(), wide.end());
        return all;
      };
      const Scalars first = results(test.plan());
      EXPECT(results(test.clone(test.plan())) == first);
      const Arrays arrays(test.backend, test.sample, test.type);
      for (const int32_t threads : {1, 8}) {
        const Context context = make_context(test.backend.device(), threads);
        EXPECT(results(test.plan_of(arrays.make_matrix(context.get()).get())) == first);
      }
    });
  }
}

TEST_CASE("bsr: a plan's first product only computes, and can be captured", "[bsr]") {
  for (const Block block : kFewBlocks) {
    sweep(untidy_blocks(block), kBsrThreeTypes, [](const Case &test) {
      for (const int64_t width : {1, 5}) {
        const Plan plan = test.plan();
        Epilogue epilogue(test, width);
        epilogue.check([&] {
          run_captured(test,
                       [&] { return spla_multiply(plan.get(), &epilogue.product, test.stream()); });
        });
        const Plan external = test.plan(SPLA_VALUES_EXTERNAL);
        const Batches batches(test, width, {.x = 2, .y = 2, .out = 2, .values = 2});
        run_captured(
            test, [&] { return spla_multiply(external.get(), &batches.product, test.stream()); });
        batches.expect_result();
      }
    });
  }
}

}  // namespace
}  // namespace conformance
