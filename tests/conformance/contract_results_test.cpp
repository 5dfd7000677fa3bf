// Lines 3 to 6 of docs/contract.md: what reaches y, and how exactly.
#include <cmath>
#include <limits>

#include "harness/sweep.hpp"

namespace conformance {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Case::check starts from a y of NaN, and passes null for an empty array.
TEST_CASE("contract 3: all of y is written, with no entries, rows or columns", "[contract]") {
  for (const Sample &sample :
       {uniform(0, 0, 0), uniform(0, 5, 0), uniform(5, 0, 0), uniform(300, 40, 0)}) {
    sweep(sample, {.operations = kBothWays}, [](const Case &test) { test.check(test.plan()); });
  }
}

TEST_CASE("contract 3: beta = 0 hides y, and alpha = 0 hides the product", "[contract]") {
  sweep(varied(), {}, [](const Case &test) {
    const Problem &problem = test.problem;
    const Plan plan = test.plan();
    const Scalars infinite_y(problem.rows, kInfinity);
    expect_close(test.spmv(plan, problem.x, kAlpha, -0.0, infinite_y),
                 problem.oracle.product(problem.x, kAlpha));
    const Scalars nan_x(problem.columns, kNan);
    expect_close(test.spmv(plan, nan_x, 0, 1, problem.y), {rounded(test.type, problem.y), {}});
    expect_close(test.spmv(plan, nan_x, 0, 0), {Scalars(problem.rows), {}});
  });
}

TEST_CASE("contract 4: an Inf or NaN of x reaches only the rows that use it", "[contract]") {
  sweep(varied(), {.operations = kBothWays}, [](const Case &test) {
    const Plan plan = test.plan();
    const Sample whole = test.problem.oracle.canonical(SPLA_LAYOUT_COO);
    for (double poison : {kInfinity, kNan}) {
      Scalars x(whole.columns, poison);
      for (int64_t column : whole.column_indices) x[column] = test.problem.x[column];
      expect_close(test.spmv(plan, x), test.problem.plain);
      x[1] = x[100] = poison;
      expect_close(test.spmv(plan, x), test.problem.oracle.product(x));
    }
  });
}

// Padding that repeats one of a row's own columns would turn its Inf into a NaN.
TEST_CASE("contract 4: padding does not spoil an infinite result", "[contract]") {
  Sample positive = varied();
  for (Scalar &value : positive.values) value = std::abs(value.real());
  const Scope real{.types = {SPLA_TYPE_F32, SPLA_TYPE_F64, SPLA_TYPE_F16, SPLA_TYPE_BF16}};
  sweep(positive, real, [](const Case &test) {
    Scalars expected(test.problem.rows);
    for (int64_t row : test.sample.row_indices) expected[row] = kInfinity;
    expect_close(test.spmv(test.plan(), Scalars(test.problem.columns, kInfinity)), {expected, {}});
  });
}

Bytes bits_of_product(const Case &test, const Plan &plan) {
  return encode(test.type, test.spmv(plan, test.problem.x, kAlpha, kBeta, test.problem.y));
}

TEST_CASE("contract 5: the same bits on each run, and with any number of threads", "[contract]") {
  const Sample sample = with_row_lengths("long and short rows", 3000, 20'000, [](int64_t row) {
    return row == 1500 ? 18'000 : row % 17;
  });
  const Scope scope{.formats = Formats::own,
                    .types = {SPLA_TYPE_F32, SPLA_TYPE_COMPLEX128},
                    .operations = kBothWays};
  sweep(sample, scope, [](const Case &test) {
    const Plan plan = test.plan();
    const Bytes first = bits_of_product(test, plan);
    for (int run = 0; run < 3; ++run) EXPECT(bits_of_product(test, plan) == first);
    const Arrays arrays(test.backend, test.sample, test.type);
    for (int32_t threads : {1, 8}) {
      const Note note(std::to_string(threads) + " threads");
      const Context context = make_context(test.backend.device(), threads);
      EXPECT(bits_of_product(test, test.plan_of(arrays.make_matrix(context.get()).get())) == first);
    }
  });
}

TEST_CASE("contract 5: a second plan and a clone give the same bits", "[contract]") {
  sweep(power_law(400, 3000), {.formats = Formats::own}, [](const Case &test) {
    const Plan plan = test.plan();
    const Bytes first = bits_of_product(test, plan);
    EXPECT(bits_of_product(test, test.plan()) == first);
    EXPECT(bits_of_product(test, test.clone(plan)) == first);
  });
}

// With one entry a row and an x of ones, y is the values themselves.
void check_values_survive(const char *name, int32_t type, const Scalars &values) {
  Sample sample = with_values(banded(static_cast<int64_t>(values.size()), {0}), values);
  sample.name = name;
  sweep(sample, {.formats = Formats::own, .types = {type}}, [](const Case &test) {
    expect_close(test.spmv(test.plan(), Scalars(test.problem.columns, 1)),
                 {rounded(test.type, test.sample.values), {}});
  });
}

TEST_CASE("contract 6: values that nearly compress keep every bit", "[contract]") {
  constexpr int64_t kCount = 1500;
  for (int32_t type : all_types()) {
    const Type &traits = describe(type);
    const double above_one = 1 + traits.epsilon;
    Scalars values(kCount, {1, 1});
    values[kCount - 2] = traits.is_complex ? Scalar(1, above_one) : above_one;
    check_values_survive("all equal but one", type, values);

    values = rounded(SPLA_TYPE_BF16, random_values(kCount, 6));
    values[777] = above_one;
    check_values_survive("all short but one", type, values);
  }
  for (int64_t distinct : {256, 257}) {
    Scalars values;
    for (int64_t k = 0; k < kCount; ++k)
      values.emplace_back(1 + 0x1p-52 * static_cast<double>(k % distinct));
    check_values_survive("about a byte's worth of values", SPLA_TYPE_F64, values);
  }
  Scalars values = rounded(SPLA_TYPE_F32, random_values(kCount, 7));
  check_values_survive("all single", SPLA_TYPE_F64, values);
  values[3] = 0x1p200;
  values[900] = 0x1p-200;
  check_values_survive("single digits but not single range", SPLA_TYPE_F64, values);
  check_values_survive("subnormal", SPLA_TYPE_F32, Scalars(40, 0x1p-140));
}

TEST_CASE("contract 6: half types are summed in f32 and rounded once", "[contract]") {
  // Each run of terms is too large, or too finely graded, for a half type; the total is 1.
  constexpr int64_t kRun = 3001;
  Sample sample{"a cancelling row", 1, 2 * kRun + 1};
  for (int64_t k = 0; k < kRun; ++k) sample.add(0, k, 255);
  for (int64_t k = 0; k < kRun; ++k) sample.add(0, kRun + k, -255);
  sample.add(0, 2 * kRun, 1);
  sweep(sample, {.formats = Formats::own, .types = {SPLA_TYPE_F16, SPLA_TYPE_BF16}},
        [](const Case &test) {
          expect_close(test.spmv(test.plan(), Scalars(test.problem.columns, 1)), {{1}, {}});
        });
}

}  // namespace
}  // namespace conformance
