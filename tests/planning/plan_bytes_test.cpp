// What a tuned plan and its making take of a GPU's memory, beside CSR with 32-bit indices.
#include <random>

#include "given_arrays.hpp"
#include "patterns.hpp"
#include "plan/plan_data.hpp"
#include "small_gpu.hpp"
#include "support/catch.hpp"
#include "support/types.hpp"

namespace planning {
namespace {

// In units of the bytes of op(A) as CSR.
struct Footprint {
  double plan;
  double passing;  // the most that there was beyond the plan
  std::string reason;
};

enum class Values { many, few, one };

// The many are also too precise to be compressed.
std::vector<char> random_values(int32_t type, int64_t count, Values kind) {
  std::mt19937 random(5);
  const auto draw = [&] {
    if (kind == Values::one) return 1.0;
    return kind == Values::few ? static_cast<double>(random() % 9)
                               : static_cast<double>(random()) / 3e7;
  };
  std::vector<char> values(count * type_bytes(type));
  for (int64_t k = 0; k < count; ++k) write_number(type, values.data(), k, {draw(), draw()});
  return values;
}

Footprint footprint(SparseView given, int32_t type, int32_t operation = SPLA_OPERATION_PLAIN,
                    int32_t format = SPLA_FORMAT_PACKETED, Values kind = Values::many) {
  const std::vector<char> values = random_values(type, given.entries, kind);
  given.type = type;
  given.values = values.data();
  SmallGpu gpu;
  const auto matrix = std::make_shared<Matrix>(gpu.context(), given, true, nullptr);
  const auto plan = build_plan_data(matrix, {.operation = operation, .format = format}, nullptr);
  CHECK(gpu.live_bytes() == plan->storage.bytes());

  int64_t entries = 0;
  for_each_entry(given, [&](int64_t row, int64_t column, int64_t) {
    entries += given.symmetry == SPLA_SYMMETRY_GENERAL || row == column ? 1 : 2;
  });
  const auto csr = static_cast<double>(entries * (4 + type_bytes(type)) + (plan->rows + 1) * 4);
  return {static_cast<double>(gpu.live_bytes()) / csr,
          static_cast<double>(gpu.peak_bytes() - gpu.live_bytes()) / csr, plan->reason};
}

// From either memory space, both ways, and with values that compress to a byte or to nothing.
void check_bytes(const char *name, const Entries &entries, const ArrayForm &form = {}) {
  const GivenArrays given(entries, form);
  SparseView view = given.view();
  for (const auto &[type, values] : {std::pair{SPLA_TYPE_F16, Values::many},
                                     {SPLA_TYPE_F16, Values::one},
                                     {SPLA_TYPE_F32, Values::many},
                                     {SPLA_TYPE_F32, Values::few},
                                     {SPLA_TYPE_F64, Values::many},
                                     {SPLA_TYPE_COMPLEX128, Values::many}}) {
    for (const int32_t operation : {SPLA_OPERATION_PLAIN, SPLA_OPERATION_TRANSPOSE}) {
      for (const bool on_device : {true, false}) {
        view.on_device = on_device;
        const Footprint own = footprint(view, type, operation, SPLA_FORMAT_PACKETED, values);
        INFO(name << ", " << type_name(type) << ", operation " << operation << ", on the device "
                  << on_device << ": " << own.reason);
        CHECK(own.plan <= 1.15);
        CHECK(own.passing <= 2);
      }
    }
  }
}

void check_bytes(const char *name, const SortedRows &matrix) {
  check_bytes(name, entries_of(matrix));
}

TEST_CASE("a tuned plan takes at most 1.15 of CSR's bytes, and 2 more meanwhile", "[bytes]") {
  using namespace patterns;
  check_bytes("stencil", stencil(250));
  check_bytes("transport", transport(400));
  check_bytes("mesh", mesh(24, 4096));
  check_bytes("blocks", in_blocks(uniform(4000, 4000, 9), 3));
  check_bytes("long rows", uniform(800, 8000, 400));
  check_bytes("a few huge rows", uniform(3, 1000000, 100000));
  check_bytes("scattered", uniform(20000, 500000, 16));
  check_bytes("one entry a row", uniform(300000, 300000, 1));
  check_bytes("wide packets of few phases",
              stacked(uniform(300000, 1, 0), uniform(30000, 50000, 4)));
  check_bytes("skewed", skewed(45000, 300000));

  const GivenArrays given(entries_of(uniform(18000, 60000000, 16)), {});
  INFO("so many columns that wide packets would keep changing their base");
  CHECK(footprint(given.view(), SPLA_TYPE_F64).plan <= 1.15);
}

TEST_CASE("auto takes csr where packets would pad beyond that", "[bytes]") {
  const GivenArrays given(entries_of(patterns::uniform(520, 2000000, 17)), {});
  CHECK(footprint(given.view(), SPLA_TYPE_F64).plan > 1.15);
  const Footprint chosen =
      footprint(given.view(), SPLA_TYPE_F64, SPLA_OPERATION_PLAIN, SPLA_FORMAT_AUTO);
  CHECK(chosen.reason.starts_with("csr: packets would need too much padding"));
  CHECK(chosen.plan <= 1.15);
}

TEST_CASE("sorting shuffled entries or a triangle stays within those 2", "[bytes]") {
  const Entries general = shuffled(entries_of(patterns::uniform(20000, 20000, 16)));
  check_bytes("shuffled", general, {SPLA_LAYOUT_COO, true, true});
  check_bytes("triangle", one_triangle(general, SPLA_SYMMETRY_SYMMETRIC, true), {SPLA_LAYOUT_COO});
  check_bytes("triangle that is a third diagonal",
              one_triangle(entries_of(patterns::stencil(250)), SPLA_SYMMETRY_SYMMETRIC, false));
}

TEST_CASE("a quick plan that sorts stays within those 2 as well", "[bytes]") {
  const GivenArrays given(shuffled(entries_of(patterns::uniform(20000, 20000, 16))),
                          {SPLA_LAYOUT_COO});
  SparseView view = given.view();
  view.on_device = GENERATE(true, false);
  for (const int32_t type : {SPLA_TYPE_F16, SPLA_TYPE_F32, SPLA_TYPE_F64}) {
    INFO(type_name(type) << ", on the device " << view.on_device);
    CHECK(footprint(view, type, SPLA_OPERATION_TRANSPOSE, SPLA_FORMAT_CSR).passing <= 2);
  }
}

}  // namespace
}  // namespace planning
