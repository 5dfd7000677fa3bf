// SPLA_OPTION_COLUMN_MAJOR, with which a GPU may copy operands to row-major panels.
#include "harness/column_checks.hpp"
#include "harness/encodings.hpp"
#include "harness/products.hpp"

namespace conformance {
namespace {

// Entries times hinted columns, from which csr and coo have panels.
constexpr int64_t kLeastProducts = 1 << 22;

bool has_panels(const Plan &plan) { return reason_has(plan, "copies column-major operands"); }

Plan expecting_panels(const Case &test, Plan plan) {
  EXPECT(has_panels(plan) == test.backend.is_gpu());
  return plan;
}

Multiply with_panels(const Case &test) {
  return with_plan(test, expecting_panels(test, test.plan()));
}

// Wide panels for csr and coo, and for bundles as few as 16 bytes a row.
void sweep_panels(const Sample &sample, const std::vector<int32_t> &types,
                  const std::function<void(const Case &)> &body) {
  const auto hinted = [&](int64_t columns) {
    return [&body, columns](const Case &test) {
      body(test.hinted({columns, SPLA_OPTION_COLUMN_MAJOR}));
    };
  };
  sweep(sample, {.formats = Formats::unpacked, .types = types}, hinted(kLeastProducts));
  sweep(sample, {.types = types, .tunings = {"panels=1,piece_entries=12"}}, hinted(3));
  sweep(sample, {.types = types, .tunings = {"panels=1,tall=1,piece_entries=12"}}, hinted(64));
}

// Calls `check` with x and the result each by rows and by columns.
template <class Check>
void for_each_layout(const Case &test, int64_t width, const Check &check) {
  for (const Placement &x : {column_major(width, test.problem.columns), row_major(width)}) {
    for (const Placement &y : {column_major(width, test.problem.rows), row_major(width)})
      check(x, y);
  }
}

TEST_CASE("csr and coo have panels from a size on, if the hint's layout needs them", "[panels]") {
  const Scope scope{.formats = Formats::unpacked, .types = {SPLA_TYPE_F32}};
  sweep(uniform(64, 50, 16), scope, [](const Case &test) {
    const int64_t least = kLeastProducts / test.sample.entries();
    const bool on_gpu = test.backend.is_gpu();
    const auto panels_for = [&](int32_t kind, const Hint &hint) {
      return has_panels(test.hinted(hint).plan_of_kind(kind, test.matrix));
    };
    EXPECT(panels_for(SPLA_KIND_MULTIPLY, {least, SPLA_OPTION_COLUMN_MAJOR}) == on_gpu);
    EXPECT(!panels_for(SPLA_KIND_MULTIPLY, {least / 2, SPLA_OPTION_COLUMN_MAJOR}));
    EXPECT(!panels_for(SPLA_KIND_MULTIPLY, {0, SPLA_OPTION_COLUMN_MAJOR}));
    EXPECT(!panels_for(SPLA_KIND_MULTIPLY, {least}));
    // Here the kernel gets the views transposed.
    EXPECT(panels_for(SPLA_KIND_DENSE_TIMES_SPARSE, {least}) == on_gpu);
    EXPECT(!panels_for(SPLA_KIND_DENSE_TIMES_SPARSE, {least, SPLA_OPTION_COLUMN_MAJOR}));
  });
}

TEST_CASE("any layout works after the column-major hint, with no panels", "[panels]") {
  const auto check = [](const Case &test) {
    Plan plan = test.hinted({9, SPLA_OPTION_COLUMN_MAJOR}).plan();
    EXPECT(!has_panels(plan));
    const Multiply multiply = with_plan(test, std::move(plan));
    for_each_layout(test, 9, [&](const Placement &x, const Placement &y) {
      check_product(test, multiply, x, y);
    });
  };
  sweep(rows_to_split(43), {.formats = Formats::untuned, .types = {SPLA_TYPE_F32}}, check);
  sweep(rows_to_split(43), {.tunings = {"panels=0"}}, check);
}

TEST_CASE("panels at odd widths, and with more columns than one holds", "[panels]") {
  sweep_panels(rows_to_split(43), all_types(), [](const Case &test) {
    const Multiply multiply = with_panels(test);
    for (int64_t width : {1, 2, 7, 32, 65}) {
      for_each_layout(test, width, [&](const Placement &x, const Placement &y) {
        check_product(test, multiply, x, y);
      });
    }
    const Placement backwards{
        .width = 9, .row_stride = -2, .column_stride = -130, .barely_aligned = true};
    check_product(test, multiply, backwards, backwards);
    check_non_finite(test, multiply, column_major(9, test.problem.columns));
  });
}

TEST_CASE("panels with each kind of scalar and epilogue, and a y apart from out", "[panels]") {
  sweep_panels(rows_to_split(43), kThreeTypes, [](const Case &test) {
    const Multiply multiply = with_panels(test);
    const Plan plan = test.plan();
    for_each_layout(test, 35, [&](const Placement &x, const Placement &out) {
      check_scalars(test, multiply, x, out);
      check_epilogues(test, multiply, x, out);
      check_views(test, plan, x, shifted_rows(35), &out);
      check_views(test, plan, x, {35, 1, 0}, &out);
    });
  });
}

TEST_CASE("panels in batches, with external values, captured, and from the left", "[panels]") {
  sweep_panels(rows_to_split(43), kThreeTypes, [](const Case &test) {
    const Plan external = expecting_panels(test, test.plan(SPLA_VALUES_EXTERNAL));
    Batches(test, 11, {.x = 2, .y = 1, .out = 2, .values = 2}).check(external);

    const Plan clone = test.clone(test.plan());
    const Batches batches(test, 11, {.x = 1, .y = 3, .out = 3});
    run_captured(test, [&] { return spla_multiply(clone.get(), &batches.product, test.stream()); });
    batches.expect_result();

    const Case by_rows = test.hinted({test.hint.columns});
    const Plan reversed =
        expecting_panels(test, by_rows.plan_of_kind(SPLA_KIND_DENSE_TIMES_SPARSE, test.matrix));
    check_dense_times_sparse(test, reversed, test.sample, 11);
  });
}

TEST_CASE("the column-major hint for a matrix with no entries", "[panels]") {
  for (const Sample &sample : {uniform(40, 3, 0), uniform(40, 0, 0), uniform(0, 5, 0)}) {
    sweep(sample, {.formats = Formats::untuned, .types = {SPLA_TYPE_F32}}, [](const Case &test) {
      const Multiply multiply =
          with_plan(test.hinted({2 * kLeastProducts, SPLA_OPTION_COLUMN_MAJOR}));
      check_product(test, multiply, column_major(5, 40), column_major(5, 40));
    });
  }
}

}  // namespace
}  // namespace conformance
