// The steps that sort a matrix's entries give what the host's counting sort gives.
#include "formats/ordered_copy.hpp"

#include "given_arrays.hpp"
#include "patterns.hpp"
#include "small_gpu.hpp"
#include "support/catch.hpp"

namespace planning {
namespace {

std::vector<int64_t> flattened(const OrderedRows &matrix) {
  std::vector<int64_t> numbers{matrix.rows, matrix.columns, matrix.entries};
  for (int64_t row = 0; row <= matrix.rows; ++row) numbers.push_back(matrix.offsets[row]);
  for (int64_t k = 0; k < matrix.entries; ++k) {
    numbers.push_back(matrix.column(k));
    numbers.push_back(matrix.source(k));
  }
  return numbers;
}

void check(SmallGpu &gpu, const Entries &entries, const ArrayForm &form) {
  const GivenArrays given(entries, form);
  const Runner runner(gpu.backend(), nullptr);
  for (const bool transpose : {false, true}) {
    INFO(entries.rows << " by " << entries.columns << ", symmetry " << entries.symmetry
                      << ", layout " << form.layout << ", wide " << form.wide_offsets
                      << form.wide_indices << ", base " << form.base << ", transpose "
                      << transpose);
    SparseView view = given.view();
    const auto expected = flattened(sort_rows(view, transpose, gpu.context()->pool()).view());
    // The type sets the room: for the sort whole or in halves, and for uploads to stay or not.
    for (const int32_t type : {SPLA_TYPE_F16, SPLA_TYPE_F32, SPLA_TYPE_F64}) {
      for (const bool on_device : {true, false}) {
        INFO("type " << type << ", on the device " << on_device);
        view.type = type;
        view.on_device = on_device;
        const OrderedCopy copy(runner, gpu.context()->host(), view, transpose);
        CHECK((flattened(copy.rows()) == expected));
      }
    }
  }
}

void check_every_form(const Entries &entries) {
  SmallGpu gpu;
  for (const int32_t layout : {SPLA_LAYOUT_CSR, SPLA_LAYOUT_CSC, SPLA_LAYOUT_COO}) {
    for (int choice = 0; choice < 8; ++choice)
      check(gpu, entries, {layout, choice / 4 == 1, choice / 2 % 2 == 1, choice % 2});
  }
}

TEST_CASE("general matrices are ordered from every form of arrays") {
  for (const SortedRows &matrix :
       {patterns::skewed(1500, 700), patterns::uniform(3, 5000, 90), patterns::uniform(1, 1, 3),
        patterns::uniform(5, 4, 0), patterns::uniform(0, 4, 0), patterns::uniform(4, 0, 0)}) {
    check_every_form(entries_of(matrix));
    check_every_form(shuffled(entries_of(matrix)));
  }
}

TEST_CASE("triangles are mirrored from every form of arrays") {
  const int32_t symmetry =
      GENERATE(as<int32_t>{}, SPLA_SYMMETRY_SYMMETRIC, SPLA_SYMMETRY_HERMITIAN, SPLA_SYMMETRY_SKEW);
  // With a power of two, the row past the last needs one more bit.
  for (const SortedRows &matrix : {patterns::uniform(256, 256, 20), patterns::stencil(9),
                                   patterns::uniform(1, 1, 2), patterns::uniform(4, 4, 0)}) {
    for (const bool lower : {false, true}) {
      const Entries triangle = one_triangle(entries_of(matrix), symmetry, lower);
      check_every_form(triangle);
      check_every_form(shuffled(triangle));
    }
  }
}

TEST_CASE("one pair out of order is found in any tile") {
  SmallGpu gpu;
  const Entries sorted = entries_of(patterns::uniform(100, 100000, 90));
  for (const int64_t k :
       {int64_t{1}, CountDisorder::tile - 1, CountDisorder::tile, int64_t{8999}}) {
    Entries entries = sorted;
    std::swap(entries.places[k - 1], entries.places[k]);
    check(gpu, entries, {SPLA_LAYOUT_CSR});
    check(gpu, entries, {SPLA_LAYOUT_COO});
  }
}

TEST_CASE("sorted lines are used in place") {
  SmallGpu gpu;
  const Runner runner(gpu.backend(), nullptr);
  const int32_t layout = GENERATE(as<int32_t>{}, SPLA_LAYOUT_CSR, SPLA_LAYOUT_CSC);
  const GivenArrays given(entries_of(patterns::skewed(9000, 700)), {layout, true, true, 1});
  const OrderedCopy copy(runner, gpu.context()->host(), given.view(), layout == SPLA_LAYOUT_CSC);
  CHECK(copy.rows().indices.data == given.view().line_indices().data);
  CHECK(gpu.live_bytes() == 0);
}

TEST_CASE("sorted COO arrays need offsets, and no sort") {
  SmallGpu gpu;
  const Runner runner(gpu.backend(), nullptr);
  const GivenArrays given(entries_of(patterns::skewed(9000, 700)), {SPLA_LAYOUT_COO});
  const OrderedCopy copy(runner, gpu.context()->host(), given.view(), false);
  CHECK(copy.rows().indices.data == given.view().column_indices.data);
  CHECK(gpu.live_bytes() == (9000 + 1) * 4);
}

TEST_CASE("entries find their line past any number of empty ones") {
  using namespace patterns;
  const SortedRows empty = uniform(70, 50, 0);
  for (const int length : {1, 31, 32, 33, 64}) {
    const SortedRows some = uniform(3, 50, length);
    check_every_form(
        entries_of(stacked(stacked(stacked(empty, some), stacked(empty, some)), empty)));
  }
}

}  // namespace
}  // namespace planning
