// Each way in which a slice stores its columns and rows.
#include "harness/coded_samples.hpp"
#include "harness/encodings.hpp"

namespace conformance {
namespace {

// One of each size, since that is what decides the layout.
const std::vector<int32_t> kEachSize = {SPLA_TYPE_F16, SPLA_TYPE_F32, SPLA_TYPE_F64,
                                        SPLA_TYPE_COMPLEX128};

void expect_only_code(const Plan &plan, const std::string &code) {
  expect_reason_has(plan, "slices 100% (" + code + " 100%)");
}

// Pieces show in the scratch, where each leaves its sums.
void expect_pieces(const Case &test, const Plan &plan, int64_t least) {
  const auto sum_bytes = static_cast<int64_t>(describe(describe(test.type).sum_type).bytes);
  const Plan whole = test.plan_with("piece_steps=4096");
  EXPECT(info_of(plan).workspace_bytes >= info_of(whole).workspace_bytes + least * sum_bytes);
}

TEST_CASE("each column code, at each length, in both slice kernels", "[encodings]") {
  for (const CodedSample &coded : each_column_code()) {
    sweep(coded.sample, {.tunings = lane_for_each_row()}, [&](const Case &test) {
      const Plan plan = forced_plan(test);
      expect_only_code(plan, is_large(test) ? coded.code : coded.small_code);
      expect_slots(plan, coded.slots, test.sample.entries());
      test.check(plan);
      check_padding(test, plan);
    });
  }
}

TEST_CASE("each column code with each value code", "[encodings]") {
  const Scope scope{.types = {SPLA_TYPE_F32, SPLA_TYPE_COMPLEX128},
                    .tunings = {lane_for_each_row().front()}};
  for (const CodedSample &coded : each_column_code()) {
    const Sample &plain = coded.sample;
    for (const Sample &sample : {as_pattern(plain), with_distinct_values(plain, 100),
                                 with_values(plain, rounded(SPLA_TYPE_COMPLEX64, plain.values))}) {
      sweep(sample, scope, [&](const Case &test) {
        const Plan plan = test.plan();
        expect_only_code(plan, coded.code);
        if (test.type != SPLA_TYPE_F32) expect_reason_has(plan, " value");
        check_padding(test, plan);
      });
    }
  }
}

TEST_CASE("a row for a whole warp, with each tail after up to six groups", "[encodings]") {
  const std::string settings = ",slice_steps=1,piece_steps=64";
  const std::pair<const char *, Sample> samples[] = {{"runs", whole_steps(28, 1, 0)},
                                                     {"8-bit", whole_steps(28, 2, 0)},
                                                     {"16-bit", whole_steps(28, 2, 300)},
                                                     {"32-bit", whole_steps(28, 2, 66'000)}};
  for (const auto &coded : samples) {
    const Scope scope{.types = kEachSize,
                      .tunings = {large("slices" + settings), small("slices" + settings)}};
    sweep(coded.second, scope, [&](const Case &test) {
      const Plan plan = forced_plan(test);
      expect_only_code(plan, coded.first);
      expect_reason_has(plan, "padding 0%");
      test.check(plan);
    });
  }
}

TEST_CASE("rows that lack some diagonals still become runs", "[encodings]") {
  const Sample stencil = laplacian(45);
  sweep(with_values(stencil, random_values(stencil.entries(), 1)),
        {.types = kEachSize, .tunings = lane_for_each_row()}, [](const Case &test) {
          const Plan plan = forced_plan(test);
          expect_only_code(plan, "runs");
          test.check(plan);
          check_padding(test, plan);
        });
}

TEST_CASE("rows are listed where their order would need padding", "[encodings]") {
  // Rows of 48 entries get four lanes, so their lists do not fill a sector.
  const Sample sample = with_row_lengths("alternating lengths", 1024, 3000, [](int64_t row) {
    return row % 2 == 0 ? 1 : (row % 4 == 1 ? 12 : 48);
  });
  sweep(sample, {.tunings = lane_for_each_row()}, [](const Case &test) {
    const Plan plan = forced_plan(test);
    expect_reason_has(plan, "padding 0%");
    test.check(plan);
  });
}

TEST_CASE("long rows are cut into pieces", "[encodings]") {
  const Scope scope{.types = kEachSize,
                    .tunings = {large("slices,piece_steps=3"), small("slices,piece_steps=3")}};
  // Where all rows are long, a large matrix's pieces are ordered by column.
  for (const Sample &sample : {short_and_long_rows(300, 1001), uniform(9, 20'000, 4500)}) {
    sweep(sample, scope, [](const Case &test) {
      const Plan plan = forced_plan(test);
      expect_pieces(test, plan, 40);
      test.check(plan);
      check_padding(test, plan);
    });
  }
}

TEST_CASE("a piece may have many rows", "[encodings]") {
  const std::string settings = "slices,slice_steps=16,piece_steps=7";
  sweep(transport(512), {.types = {SPLA_TYPE_F32}, .tunings = {large(settings), small(settings)}},
        [](const Case &test) {
          // Half of the rows are runs only with a lane each, which takes 512 steps.
          const Plan plan = forced_plan(test);
          expect_only_code(plan, "runs");
          expect_pieces(test, plan, 512 * 512 / 7);
          test.check(plan);
        });
}

TEST_CASE("how slices are launched changes no bit", "[encodings]") {
  const Scope scope{.types = kEachSize, .tunings = {large("slices,piece_steps=3")}};
  sweep(short_and_long_rows(3000, 1001), scope, [](const Case &test) {
    const Bytes bits = checked_bits(test, forced_plan(test));
    for (const char *share : {"warps_per_block=1", "warps_per_block=3", "start_early=0"}) {
      const Note note(share);
      EXPECT(checked_bits(test, test.plan_with(share)) == bits);
    }
  });
}

TEST_CASE("slices that are enough to be fetched ahead", "[encodings][large]") {
  const Sample sample = banded(240'000, {-700, -1, 0, 1, 700});
  sweep(sample, {.types = {SPLA_TYPE_F32}, .tunings = {large("slices,slice_steps=15")}},
        [](const Case &test) { test.check(forced_plan(test)); });
}

}  // namespace
}  // namespace conformance
