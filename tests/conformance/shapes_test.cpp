// The product on matrices of every awkward shape.
#include "harness/checks.hpp"

namespace conformance {
namespace {

void check_products(const Sample &sample, const std::vector<int32_t> &operations = kBothWays) {
  sweep(sample, {.operations = operations}, [](const Case &test) { test.check(test.plan()); });
}

// For large samples, whose transposes would only repeat the shape of another.
void check_plain_products(const Sample &sample) { check_products(sample, {SPLA_OPERATION_PLAIN}); }

TEST_CASE("every format, type and operation agrees with Eigen", "[shapes]") {
  check_products(varied(), kEveryOperation);
}

TEST_CASE("a single element, row or column", "[shapes]") {
  check_plain_products(uniform(1, 1, 1));
  check_products(uniform(1, 300, 300));
}

TEST_CASE("rows and row lengths around the size of a warp", "[shapes]") {
  for (int64_t size : {31, 32, 33}) check_plain_products(uniform(size, 40, size));
  check_plain_products(with_row_lengths("each length", 260, 270, [](int64_t row) { return row; }));
}

// Cuts between tiles then fall at a row's start, at its end, and around the limit up to which a cut
// moves back to the start. The plan-free product has tiles of another size.
TEST_CASE("rows of many lengths against the cuts between tiles", "[shapes]") {
  const Scope scope{.formats = Formats::untuned,
                    .types = {SPLA_TYPE_F32, SPLA_TYPE_F64, SPLA_TYPE_COMPLEX64}};
  for (int64_t length : {33, 97, 255, 500, 895, 896, 1983, 1984, 3007, 3008, 4031, 4032}) {
    sweep(uniform(70'000 / length, 4100, length), scope, [](const Case &test) {
      test.check(test.plan());
      if (test.format.id == SPLA_FORMAT_CSR) check_plan_free(test, {});
    });
  }
}

TEST_CASE("long runs of empty rows", "[shapes]") {
  check_products(with_row_lengths("mostly empty", 9000, 70, [](int64_t row) {
    return row / 10 == 300 || row == 7000 ? 40 : 0;
  }));
}

TEST_CASE("one huge row", "[shapes]") {
  check_plain_products(with_row_lengths("one huge row", 5, 70'000,
                                        [](int64_t row) { return row == 3 ? 66'000 : row; }));
}

TEST_CASE("a few very long rows among short ones", "[shapes]") {
  check_plain_products(with_row_lengths("a few long rows", 2000, 12'000, [](int64_t row) {
    return row % 999 <= 1 ? 3000 + 2 * row : 3;
  }));
}

TEST_CASE("more columns than 16 and 17 bits can number", "[shapes]") {
  check_products(uniform(300, 66'000, 20));
  check_plain_products(uniform(600, 140'000, 30));
}

TEST_CASE("stencils", "[shapes]") {
  check_plain_products(laplacian(70));
  check_products(banded(2500, {-2400, -51, -50, -1, 0, 1, 2, 50, 1300}));
}

TEST_CASE("rows of power-law lengths", "[shapes]") { check_products(power_law(2500, 3000)); }

TEST_CASE("a nearly dense matrix", "[shapes]") { check_plain_products(uniform(130, 200, 170)); }

TEST_CASE("seeded random matrices", "[shapes]") {
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    check_products(seeded_random(seed), {kEveryOperation[seed % 3]});
  }
}

// Only at this size does the planner choose among the encodings by itself, and fill a whole GPU.
TEST_CASE("millions of entries", "[shapes][large]") {
  const auto check_large = [](const Sample &sample, int32_t type) {
    sweep(sample, {.formats = Formats::untuned, .types = {type}},
          [](const Case &test) { test.check(test.plan()); });
  };
  check_large(uniform(120'000, 400'000, 20), SPLA_TYPE_F64);
  check_large(uniform(40'000, 9000, 60), SPLA_TYPE_F32);
}

}  // namespace
}  // namespace conformance
