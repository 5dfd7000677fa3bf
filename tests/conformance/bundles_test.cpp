// The packeted format for several columns. A GPU picks the lanes' shape from X: narrow if its rows
// are whole aligned vectors, wide if they are also longer than a narrow tile, and else strided.
#include "harness/column_checks.hpp"
#include "harness/encodings.hpp"
#include "harness/products.hpp"

namespace conformance {
namespace {

std::vector<std::string> each_height(const std::string &settings) {
  return {"tall=0," + settings, "tall=1," + settings};
}

std::vector<std::string> each_height_and_lane_shift(const std::string &settings) {
  std::vector<std::string> tunings;
  for (int shift = 0; shift <= 3; ++shift) {
    for (const std::string &tuning : each_height(settings))
      tunings.push_back(tuning + ",lane_shift=" + std::to_string(shift));
  }
  return tunings;
}

Multiply with_bundles(const Case &test, int64_t columns, bool has_split_rows) {
  Plan plan = test.hinted({columns}).plan();
  const bool is_tall = std::string(test.format.tuning).starts_with("tall=1");
  expect_reason_has(plan, is_tall ? "bundles of four rows" : "bundles of one row");
  EXPECT(reason_has(plan, "partial sums") == has_split_rows);
  return with_plan(test, std::move(plan));
}

TEST_CASE("a hint of several columns brings bundles", "[bundles]") {
  // Any tuning gives the CPU a GPU's planner.
  sweep(varied(70, 50), {.types = {SPLA_TYPE_F32}, .tunings = {"warps=2"}}, [](const Case &test) {
    EXPECT(!reason_has(test.hinted({1}).plan(), "bundles"));
    EXPECT(reason_has(test.hinted({2}).plan(), "bundles"));
    EXPECT(!reason_has(test.hinted({2}).plan_with("bundles=0"), "bundles"));
  });
  const Scope scope{.formats = Formats::only_auto, .types = {SPLA_TYPE_F32}};
  sweep(varied(70, 50), scope, [](const Case &test) {
    EXPECT(reason_has(test.hinted({2}).plan(), "bundles") == test.backend.is_gpu());
  });
}

TEST_CASE("bundles with split rows, at widths around each tile's edge", "[bundles]") {
  sweep(rows_to_split(), {.tunings = each_height_and_lane_shift("piece_entries=12")},
        [](const Case &test) {
          const Multiply multiply = with_bundles(test, 64, true);
          for (int64_t width : {1, 3, 4, 8, 17, 32, 36, 64, 72})
            check_alignments(test, multiply, width);
        });
}

TEST_CASE("whole bundles, with more tiles of columns than run side by side", "[bundles]") {
  sweep(varied(37, 29), {.tunings = each_height_and_lane_shift("piece_entries=8192")},
        [](const Case &test) {
          const Multiply multiply = with_bundles(test, 2, false);
          for (int64_t width : {128, 264}) check_alignments(test, multiply, width);
        });
}

TEST_CASE("bundles hinted for one width take others, in passes", "[bundles]") {
  sweep(rows_to_split(23), {.tunings = each_height("piece_entries=12")}, [](const Case &test) {
    for (int64_t hint : {2, 12, 33, 300}) {
      const Note note("hinted for " + std::to_string(hint));
      const Multiply multiply = with_bundles(test, hint, true);
      for (int64_t width : {2, 33, 264})
        check_product(test, multiply, row_major(width), row_major(width));
      check_product(test, multiply, column_major(19, 61), column_major(19, 23));
      check_product(test, multiply, {16, -16, 1}, {16, 16, -1});
    }
  });
}

// A GPU keeps such a matrix to narrow lanes, unless its type is a half.
TEST_CASE("bundles of a scattered matrix", "[bundles]") {
  const Scope scope{.types = {SPLA_TYPE_F32, SPLA_TYPE_BF16},
                    .tunings = each_height("piece_entries=8192")};
  sweep(uniform(50, 900, 3), scope,
        [](const Case &test) { check_alignments(test, with_bundles(test, 72, false), 72); });
}

TEST_CASE("bundles with each kind of scalar and epilogue, and with Inf and NaN", "[bundles]") {
  sweep(rows_to_split(43), {.tunings = each_height("piece_entries=12")}, [](const Case &test) {
    const Multiply multiply = with_bundles(test, 64, true);
    for (const Placement &placement : {row_major(8), row_major(72), shifted_rows(5)}) {
      check_scalars(test, multiply, placement, placement);
      check_epilogues(test, multiply, placement, placement);
      check_non_finite(test, multiply, placement);
    }
  });
}

TEST_CASE("any number of rows in the last bundle, and duplicates across each cut", "[bundles]") {
  const Scope scope{.types = {SPLA_TYPE_F32},
                    .tunings = each_height_and_lane_shift("piece_entries=5")};
  for (int64_t rows : {1, 2, 3, 4, 5, 130}) {
    const Sample sample = with_repeats("three columns in " + std::to_string(rows) + " rows", rows,
                                       4, [](int64_t row) { return row % 3 == 0 ? 70 : row % 23; });
    sweep(sample, scope, [](const Case &test) {
      const Multiply multiply = with_bundles(test, 8, true);
      check_product(test, multiply, row_major(8), row_major(8));
      check_non_finite(test, multiply, row_major(3));
    });
  }
}

TEST_CASE("bundles with a huge row, and with runs of empty ones", "[bundles]") {
  const Sample sample = with_repeats("one huge row", 701, 300, [](int64_t row) {
    return row == 350 ? 20'000 : row % 300 == 7 ? 2 : 0;
  });
  const Scope scope{.types = {SPLA_TYPE_F64}, .tunings = each_height_and_lane_shift("clustered=1")};
  sweep(sample, scope, [](const Case &test) {
    check_product(test, with_bundles(test, 20, true), row_major(20), row_major(20));
  });
}

TEST_CASE("bundles in blocks of any size", "[bundles]") {
  for (const char *blocks :
       {"warps=1,warp_steps=1,window=1", "warps=3,warp_steps=9,window=7", "warps=16,warp_steps=1",
        "warps=16,warp_steps=4096", "warps=1,warp_steps=4096"}) {
    const Scope scope{.types = {SPLA_TYPE_F32, SPLA_TYPE_COMPLEX128},
                      .tunings = each_height(std::string("piece_entries=12,") + blocks)};
    sweep(rows_to_split(403), scope, [](const Case &test) {
      const Multiply multiply = with_bundles(test, 40, true);
      for (int64_t width : {3, 40})
        check_product(test, multiply, row_major(width), row_major(width));
    });
  }
}

TEST_CASE("bundles of a triangle in batches, with external values, and from the left",
          "[bundles]") {
  const Scope scope{.types = {SPLA_TYPE_F16, SPLA_TYPE_COMPLEX64},
                    .operations = kEveryOperation,
                    .tunings = each_height("clustered=1,piece_entries=12")};
  sweep(one_triangle(untidy(60, 60), SPLA_SYMMETRY_HERMITIAN, Triangle::lower), scope,
        [](const Case &given) {
          const Case test = given.hinted({8});
          Batches(test, 8, {.x = 2, .y = 1, .out = 2, .values = 2})
              .check(test.plan(SPLA_VALUES_EXTERNAL));
          check_dense_times_sparse(
              test, test.plan_of_kind(SPLA_KIND_DENSE_TIMES_SPARSE, test.matrix), test.sample, 8);
        });
}

TEST_CASE("a captured product of bundles, a clone and a second plan give the same bits",
          "[bundles]") {
  const Scope scope{.types = {SPLA_TYPE_F32},
                    .tunings = each_height("clustered=1,piece_entries=12")};
  sweep(power_law(1500, 400), scope, [](const Case &given) {
    const Case test = given.hinted({64});
    const Dense x = test.random_input(test.problem.columns, 3, row_major(72));
    const auto result_of = [&](const Plan &plan) {
      const Dense y = test.output({}, row_major(72));
      const spla_product product = product_of(x, y);
      run_captured(test, [&] { return spla_multiply(plan.get(), &product, test.stream()); });
      return y.read();
    };
    const Plan plan = test.plan();
    const Scalars first = result_of(plan);
    expect_close(first, test.problem.oracle.product(x.read(), 1, 0, {}, 72));
    EXPECT(result_of(plan) == first);
    EXPECT(result_of(test.clone(plan)) == first);
    EXPECT(result_of(test.plan()) == first);
  });
}

TEST_CASE("a setting of bundles that is out of range is refused", "[bundles]") {
  const Scope scope{.types = {SPLA_TYPE_F32},
                    .tunings = {"bundles=2", "tall=-1", "lane_shift=4", "warps=0", "warps=17",
                                "piece_entries=0", "window=0", "warp_steps=0"}};
  sweep(varied(7, 5), scope, [](const Case &test) {
    const spla_plan_options options = test.options();
    spla_plan *plan = nullptr;
    EXPECT_BAD_ARGUMENT(spla_plan_create(test.matrix, &options, test.stream(), &plan));
    expect_message_has(test.format.tuning);
  });
}

}  // namespace
}  // namespace conformance
