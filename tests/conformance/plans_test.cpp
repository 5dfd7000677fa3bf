// What a plan chooses and reports.
#include "harness/checks.hpp"
#include "harness/encodings.hpp"

namespace conformance {
namespace {

TEST_CASE("a forced encoding is really used", "[plans]") {
  sweep(uniform(13'000, 500, 3), {.formats = Formats::own}, [&](const Case &test) {
    if (test.format.tuning) test.check(forced_plan(test));
  });
}

TEST_CASE("a plan's parts cover its rows, and name their encodings", "[plans]") {
  const Scope scope{.types = {SPLA_TYPE_F32}, .operations = kBothWays};
  for (const Sample &sample : {varied(), uniform(70, 0, 0)}) {
    sweep(sample, scope, [](const Case &test) {
      const Plan plan = test.plan();
      const spla_plan_info info = info_of(plan);
      int64_t next_row = 0;
      std::string previous;
      for (const spla_plan_part &part : parts_of(plan)) {
        EXPECT(part.flags == 0 && part.first_row == next_row && part.rows > 0);
        EXPECT(part.encoding != previous);
        if (test.sample.entries() > 0) expect_reason_has(plan, part.encoding);
        next_row += part.rows;
        previous = part.encoding;
      }
      EXPECT(next_row == test.problem.rows);
      EXPECT(info.format == SPLA_FORMAT_PACKETED || info.parts <= 1);
      EXPECT(info_of(test.clone(plan)).parts == info.parts);
    });
  }
}

TEST_CASE("a part's name outlives its plan, and a bad request is refused", "[plans][arguments]") {
  sweep(varied(), {.types = {SPLA_TYPE_F64}, .tunings = {"encoding=mixed"}}, [](const Case &test) {
    Plan plan = test.plan();
    const int64_t parts = info_of(plan).parts;
    auto part = blank<spla_plan_part>();
    for (int64_t index : {int64_t{-1}, parts, INT64_MIN, INT64_MAX}) {
      EXPECT_BAD_ARGUMENT(spla_plan_get_part(plan.get(), index, &part));
      expect_message_has("index is " + std::to_string(index));
    }
    EXPECT_BAD_ARGUMENT(spla_plan_get_part(nullptr, 0, &part));
    EXPECT_BAD_ARGUMENT(spla_plan_get_part(plan.get(), 0, nullptr));
    EXPECT(part.rows == 0 && part.encoding == nullptr);
    EXPECT_OK(spla_plan_get_part(plan.get(), 0, &part));
    plan.reset();
    EXPECT(part.encoding == std::string("slices"));
  });
}

TEST_CASE("a plan describes itself", "[plans]") {
  sweep(varied(70, 50), {.formats = Formats::untuned, .operations = kBothWays},
        [](const Case &test) {
          const Plan plan = test.plan();
          const spla_plan_info info = info_of(plan);
          if (test.format.id == SPLA_FORMAT_AUTO) {
            EXPECT(info.format != SPLA_FORMAT_AUTO && info.format != SPLA_FORMAT_VENDOR);
          } else {
            EXPECT(info.format == test.format.id);
          }
          EXPECT(info.type == test.type && info.operation == test.operation);
          EXPECT(info.values == SPLA_VALUES_FIXED && info.map_bytes == 0);
          EXPECT(info.rows == test.problem.rows && info.columns == test.problem.columns);
          EXPECT(info.bytes > 0 || (info.flags & SPLA_PLAN_USES_MATRIX) != 0);
          EXPECT(info.workspace_bytes >= 0);
          EXPECT(info.reason && *info.reason != '\0');
        });
}

TEST_CASE("a plan keeps within max_bytes or fails", "[plans]") {
  const Scope scope{.formats = Formats::untuned,
                    .types = {SPLA_TYPE_F64},
                    .operations = {SPLA_OPERATION_TRANSPOSE}};
  sweep(varied(), scope, [](const Case &test) {
    if (test.format.id == SPLA_FORMAT_VENDOR) return;
    spla_plan_options options = test.options();
    spla_plan *made = nullptr;
    options.max_bytes = 1;
    EXPECT_STATUS(spla_plan_create(test.matrix, &options, test.stream(), &made),
                  SPLA_ERROR_OUT_OF_MEMORY);
    options.max_bytes = info_of(test.plan()).bytes;
    EXPECT_OK(spla_plan_create(test.matrix, &options, test.stream(), &made));
    const Plan plan(made);
    EXPECT(info_of(plan).bytes <= options.max_bytes);
    test.check(plan);
  });
}

TEST_CASE("under max_bytes a wide hint takes more passes, not more scratch", "[plans]") {
  const Scope scope{.formats = Formats::unpacked, .types = {SPLA_TYPE_F32}};
  sweep(uniform(40, 900, 300), scope, [](const Case &test) {
    spla_plan_options options = test.hinted({1024, SPLA_OPTION_COLUMN_MAJOR}).options();
    options.max_bytes = info_of(test.hinted({2}).plan()).bytes;
    spla_plan *made = nullptr;
    EXPECT_OK(spla_plan_create(test.matrix, &options, test.stream(), &made));
    check_views(test, Plan(made), row_major(200), row_major(200));
  });
}

TEST_CASE("hints change no result", "[plans]") {
  sweep(power_law(1500, 1500), {.formats = Formats::only_auto}, [](const Case &test) {
    for (int64_t calls : {1, 20, 1'000'000}) {
      spla_plan_options options = test.options();
      options.expected_calls = calls;
      options.dense_columns = calls == 20 ? 8 : 1;
      spla_plan *plan = nullptr;
      EXPECT_OK(spla_plan_create(test.matrix, &options, test.stream(), &plan));
      test.check(Plan(plan));
    }
  });
}

// Sweeps pass over whatever vendor declines, so this pins what it may not.
TEST_CASE("the support query agrees with plan creation", "[plans]") {
  for_each_backend([](Backend &backend) {
    for (int32_t type : all_types()) {
      const Note note(describe(type).name);
      const Matrix matrix = Arrays(backend, varied(70, 50), type).make_matrix();
      for (int32_t format = SPLA_FORMAT_AUTO; format < SPLA_FORMAT_VENDOR; ++format) {
        EXPECT_OK(spla_check_support(backend.context(), format, type));
      }
      const spla_status support = spla_check_support(backend.context(), SPLA_FORMAT_VENDOR, type);
      if (!backend.is_gpu()) {
        EXPECT(support == SPLA_ERROR_UNSUPPORTED);
      } else if (type == SPLA_TYPE_F32 || type == SPLA_TYPE_F64) {
        EXPECT(support == SPLA_OK || support == SPLA_ERROR_LIBRARY_ABSENT);
      }
      auto options = blank<spla_plan_options>();
      options.format = SPLA_FORMAT_VENDOR;
      spla_plan *made = nullptr;
      EXPECT_STATUS(spla_plan_create(matrix.get(), &options, backend.stream(), &made), support);
      const Plan plan(made);
      if (!plan) continue;
      const Dense x = Dense::input(backend, type, 50, random_values(50, 1));
      const Dense y = Dense::output(backend, type, 70);
      EXPECT_OK(spla_spmv(plan.get(), 1, x.data(), 0, y.data(), backend.stream()));
      backend.synchronize();
    }
  });
}

}  // namespace
}  // namespace conformance
