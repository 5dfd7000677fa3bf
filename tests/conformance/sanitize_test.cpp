// The set for compute-sanitizer: `conformance [sanitize]` reaches each GPU kernel and encoding with
// small matrices. It leaves out cuSPARSE, and never makes CUDA report an error.
#include "harness/blocks.hpp"
#include "harness/coded_samples.hpp"
#include "harness/column_checks.hpp"
#include "harness/encodings.hpp"
#include "harness/epilogue.hpp"
#include "harness/layer.hpp"
#include "harness/products.hpp"
#include "harness/sampling.hpp"

namespace conformance {
namespace {

TEST_CASE("reduced: each format and type", "[sanitize]") {
  const Sample sample = with_row_lengths("short, empty and long rows", 200, 2600, [](int64_t row) {
    return row == 70 ? 2500 : row % 9 * (row < 100 ? 1 : 4);
  });
  sweep(sample, {.formats = Formats::own}, [](const Case &test) { test.check(test.plan()); });
}

TEST_CASE("reduced: compressed values, far columns and no entries", "[sanitize]") {
  const Scope scope{.formats = Formats::own, .types = {SPLA_TYPE_F64}};
  const Sample scattered = uniform(70, 140'000, 5);
  for (const Sample &sample :
       {laplacian(12), as_pattern(varied(70, 50)), uniform(13'000, 500, 1), uniform(40, 3, 0),
        with_values(scattered, rounded(SPLA_TYPE_F32, scattered.values))}) {
    sweep(sample, scope, [](const Case &test) {
      expect_close(test.spmv(test.plan(), test.problem.x), test.problem.plain);
    });
  }
}

TEST_CASE("reduced: each column code", "[sanitize]") {
  for (const CodedSample &coded : each_column_code()) {
    sweep(coded.sample, {.types = {SPLA_TYPE_F32}, .tunings = lane_for_each_row()},
          [](const Case &test) {
            expect_close(test.spmv(test.plan(), test.problem.x), test.problem.plain);
          });
  }
}

TEST_CASE("reduced: each value code in each kernel, with a dot product", "[sanitize]") {
  const Sample sample = short_and_long_rows(300, 1001);
  const Scope scope{.types = {SPLA_TYPE_F64}, .tunings = {large("mixed,piece_steps=2")}};
  for (const Sample &coded : {as_pattern(sample), with_distinct_values(sample, 200),
                              with_values(sample, rounded(SPLA_TYPE_F32, sample.values))}) {
    sweep(coded, scope, [](const Case &test) {
      const Plan plan = forced_plan(test);
      test.check(plan);
      Epilogue(test).check(plan);
    });
  }
}

TEST_CASE("reduced: resident packets that follow each other, and many batches", "[sanitize]") {
  const Scope scope{.types = {SPLA_TYPE_F32},
                    .tunings = {large("resident,shared_bytes=49152,resident_percent=30")}};
  sweep(uniform(7000, 50'001, 10), scope, [](const Case &test) { test.check(forced_plan(test)); });
  sweep(repeated_columns(301, {0, 30000, 3, 0}),
        {.types = {SPLA_TYPE_F32}, .tunings = {large("resident")}},
        [](const Case &test) { test.check(forced_plan(test)); });
}

TEST_CASE("reduced: planning that sorts, and scans more than a tile", "[sanitize][steps]") {
  const Sample sample = one_triangle(untidy(2100, 2100), SPLA_SYMMETRY_SKEW, Triangle::upper);
  const Scope scope{.types = {SPLA_TYPE_F32}, .tunings = {large("mixed,slice_steps=1")}};
  const auto check = [](const Case &test) {
    const Arrays arrays(test.backend, test.sample, test.type,
                        {.layout = SPLA_LAYOUT_COO, .memory = SPLA_MEMORY_HOST});
    test.check(test.plan_of(arrays.make_matrix().get()));
  };
  sweep(sample, scope, check);
  sweep(sample, {.formats = Formats::untuned, .types = {SPLA_TYPE_F32}}, [&](const Case &test) {
    if (test.format.id == SPLA_FORMAT_COO) check(test);
  });
}

TEST_CASE("reduced: views and values", "[sanitize]") {
  const Scope scope{.formats = Formats::own,
                    .types = {SPLA_TYPE_COMPLEX128},
                    .operations = {SPLA_OPERATION_ADJOINT}};
  sweep(untidy(60, 70), scope, [](const Case &test) {
    const Placement out{.width = 2, .column_stride = 100, .barely_aligned = true};
    check_views(test, test.plan(), {2, -3, 1}, {2, 2, 1}, &out);
    check_updates(test, {.layout = SPLA_LAYOUT_COO});
    check_external_values(test, {.layout = SPLA_LAYOUT_CSC});
  });
}

TEST_CASE("reduced: batches, and dense times sparse", "[sanitize]") {
  const Scope scope{.types = {SPLA_TYPE_COMPLEX64},
                    .operations = {SPLA_OPERATION_ADJOINT},
                    .tunings = {"encoding=slices"}};
  sweep(untidy(60, 70), scope, [](const Case &test) {
    Batches(test, 2, {.x = 2, .y = 1, .out = 2, .values = 2})
        .check(test.plan(SPLA_VALUES_EXTERNAL));
    check_dense_times_sparse(test, test.plan_of_kind(SPLA_KIND_DENSE_TIMES_SPARSE, test.matrix),
                             test.sample, 2);
  });
}

// In f32 these widths take strided, narrow and wide lanes.
void check_each_lane_shape(const Case &test, const Multiply &multiply) {
  for (int64_t width : {3, 8, 72})
    check_product(test, multiply, row_major(width), row_major(width));
}

TEST_CASE("reduced: bundles of each height, with split rows", "[sanitize][several]") {
  const Scope scope{
      .types = kThreeTypes,
      .tunings = {"tall=0,lane_shift=3,piece_entries=12", "tall=1,lane_shift=3,piece_entries=12"}};
  sweep(rows_to_split(23), scope,
        [](const Case &test) { check_each_lane_shape(test, with_plan(test.hinted({40}))); });
}

TEST_CASE("reduced: CSR tiles of each size times several columns", "[sanitize][several]") {
  const Sample sample = with_repeats("short, long and huge rows", 9, 20, [](int64_t row) {
    constexpr int64_t lengths[] = {3, 0, 300, 520, 5, 4200, 1, 17, 0};
    return lengths[row];
  });
  sweep(sample, {.formats = Formats::unpacked, .types = kThreeTypes}, [](const Case &test) {
    if (test.format.id == SPLA_FORMAT_COO)
      return check_each_lane_shape(test, with_plan(test.hinted({8})));
    check_each_lane_shape(test, with_no_plan(test));
  });
}

TEST_CASE("reduced: panels", "[sanitize][several]") {
  sweep(rows_to_split(23), {.types = kThreeTypes, .tunings = {"panels=1"}}, [](const Case &test) {
    check_product(test, with_plan(test.hinted({8, SPLA_OPTION_COLUMN_MAJOR})),
                  column_major(11, test.problem.columns), column_major(11, test.problem.rows));
  });
}

TEST_CASE("reduced: planning that clusters rows and gathers bundles",
          "[sanitize][steps][several]") {
  const Scope scope{.types = {SPLA_TYPE_F32}, .tunings = {"tall=1,clustered=1,piece_entries=12"}};
  sweep(rows_to_split(131), scope, [](const Case &test) {
    const Plan plan = test.hinted({4}).plan();
    expect_reason_has(plan, "rows in clusters");
    test.check(plan);
  });
}

TEST_CASE("reduced: the sampled product of aligned lines", "[sanitize][several]") {
  sweep(
      untidy(21, 17), {.formats = Formats::only_auto, .types = kThreeTypes}, [](const Case &test) {
        const Plan plan = test.plan_of_kind(SPLA_KIND_SAMPLED, test.matrix);
        const auto vector = static_cast<int64_t>(16 / describe(test.type).bytes);
        for (int64_t inner : {2 * vector, 9 * vector}) {
          Sampling(test, arranged(test.sample, SPLA_LAYOUT_CSR), {.inner = inner, .aligned = true})
              .check(plan);
        }
      });
}

TEST_CASE("reduced: the sampled product", "[sanitize]") {
  sweep(untidy(21, 17), {.formats = Formats::only_auto}, [](const Case &test) {
    const Plan plan = test.plan_of_kind(SPLA_KIND_SAMPLED, test.matrix);
    const Sample given = arranged(test.sample, SPLA_LAYOUT_CSR);
    for (int64_t inner : {0, 3, 17, 131}) {
      Sampling(test, given, {.inner = inner, .left_batches = 3, .out_batches = 3}).check(plan);
    }
  });
}

// Packed operands end where their allocations do.
TEST_CASE("reduced: a block-sparse layer on each path", "[sanitize][blocks]") {
  std::vector<layer::Layer> layers;
  for (layer::Product product : {layer::Product::forward, layer::Product::sampled}) {
    for (int32_t side : {8, 16, 64}) {
      layer::Layer &added = layers.emplace_back();
      added.product = product;
      added.block_rows = added.block_columns = side;
      added.cover(136, side == 64 ? 1024 : 72);
      added.width = side == 8 ? 136 : 40;
      added.flags = side == 16 ? SPLA_OPTION_FINITE_INPUTS : SPLA_OPTION_GATED;
      added.weights = added.x = added.out = {side == 16, layer::Fit::packed};
    }
  }
  layer::check(layers, 1);
}

TEST_CASE("reduced: small blocks", "[sanitize][blocks]") {
  for (const Sample &sample :
       {in_blocks(laplacian(7), {3, 3}, Edges::whole), untidy_blocks({2, 5})}) {
    sweep(sample,
          {.formats = Formats::only_auto, .types = {SPLA_TYPE_F32}, .operations = kBothWays},
          [](const Case &test) {
            const Plan plan = test.plan();
            test.check(plan);
            check_views(test, plan, row_major(5), row_major(5));
          });
  }
}

TEST_CASE("reduced: fused epilogues", "[sanitize]") {
  const Sample sample = with_row_lengths("many rows, one of them long", 4500, 2600,
                                         [](int64_t row) { return row == 70 ? 2500 : row % 3; });
  const Scope scope{.formats = Formats::own, .types = {SPLA_TYPE_F32, SPLA_TYPE_COMPLEX128}};
  sweep(sample, scope, [](const Case &test) {
    Epilogue epilogue(test);
    epilogue.check(test.plan());
  });
}

TEST_CASE("reduced: borrowed arrays and the plan-free product", "[sanitize]") {
  const Sample general = untidy(90, 90);
  const Scope scope{.formats = Formats::only_auto,
                    .types = {SPLA_TYPE_F16, SPLA_TYPE_COMPLEX128},
                    .operations = kBothWays};
  for (const Sample &sample :
       {general, one_triangle(general, SPLA_SYMMETRY_HERMITIAN, Triangle::lower)}) {
    sweep(sample, scope, [](const Case &test) {
      for (int32_t width : {SPLA_INDEX_32, SPLA_INDEX_64}) {
        const Storage storage{.flags = SPLA_SPARSE_BORROW,
                              .offset_type = width,
                              .index_type = width,
                              .barely_aligned = true};
        check_plan_free(test, storage);
        const Arrays arrays(test.backend, test.sample, test.type, storage);
        test.check(test.plan_of(arrays.make_matrix().get()));
      }
    });
  }
}

}  // namespace
}  // namespace conformance
