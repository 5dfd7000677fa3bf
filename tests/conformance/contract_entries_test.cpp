// Lines 1 and 2 of docs/contract.md: which entries a matrix may have.
#include <limits>

#include "harness/sweep.hpp"

namespace conformance {
namespace {

TEST_CASE("contract 1: any order, duplicates add up, and the arrays never change", "[contract]") {
  sweep(untidy(), {.operations = kBothWays}, [](const Case &test) {
    const Arrays arrays(test.backend, test.sample, test.type, {.flags = SPLA_SPARSE_BORROW});
    test.check(test.plan_of(arrays.make_matrix().get()));
    EXPECT(arrays.are_unchanged());
  });
}

TEST_CASE("contract 1: a stored zero stays stored, and so meets a NaN", "[contract]") {
  Sample sample{"stored zeros", 4, 3};
  sample.add(0, 1, 0);
  sample.add(1, 0, 2);
  sample.add(2, 1, 1);
  sample.add(2, 1, -1);
  sweep(sample, {}, [](const Case &test) {
    const double nan = std::numeric_limits<double>::quiet_NaN();
    expect_close(test.spmv(test.plan(), {1, nan, 1}), {{nan, 2, nan, 0}, {}});
  });
}

// Creation must fail as bad data, and name the place.
void expect_refused(Backend &backend, const Arrays &arrays, int32_t layout,
                    const std::string &place) {
  auto *matrix = reinterpret_cast<spla_matrix *>(&backend);
  EXPECT_STATUS(create_matrix(backend.context(), layout, &arrays.view(), backend.stream(), &matrix),
                SPLA_ERROR_DATA);
  EXPECT(matrix == nullptr);
  expect_message_has(place);
}

// Entry k is in row k and column k, whatever the layout.
Sample diagonal() { return banded(500, {0}); }

TEST_CASE("contract 2: an index out of range is named", "[contract]") {
  for_each_backend([](Backend &backend) {
    for (Storage storage : every_storage(backend)) {
      std::vector<int64_t> bad_indices = {-1, 500};
      if (storage.index_type == SPLA_INDEX_64) bad_indices.push_back((int64_t{1} << 32) + 7);
      for (int64_t index : bad_indices) {
        storage.flags = index == 500 ? SPLA_SPARSE_BORROW : 0;
        const Note note(storage.name() + ", index " + std::to_string(index));
        const bool spoils_row = storage.layout == SPLA_LAYOUT_CSC ||
                                (storage.layout == SPLA_LAYOUT_COO && index == 500);
        Sample sample = diagonal();
        (spoils_row ? sample.row_indices : sample.column_indices)[137] = index;
        expect_refused(backend, Arrays(backend, sample, SPLA_TYPE_F32, storage), storage.layout,
                       "137");
      }
    }
  });
}

TEST_CASE("contract 2: a bad offset is named", "[contract]") {
  struct Fault {
    size_t position;
    int64_t offset;
  };
  for_each_backend([](Backend &backend) {
    for (const Storage &storage : every_storage(backend)) {
      if (storage.layout == SPLA_LAYOUT_COO) continue;
      Arrays arrays(backend, diagonal(), SPLA_TYPE_F64, storage);
      for (Fault fault : {Fault{0, 1}, {0, -1}, {237, 5}, {237, -9}, {500, 499}, {500, 501}}) {
        const Note note(storage.name() + ", offset " + std::to_string(fault.offset));
        std::vector<int64_t> offsets = offsets_of(arrays.sample(), storage.layout);
        offsets[fault.position] = fault.offset;
        arrays.overwrite_offsets(offsets);
        expect_refused(backend, arrays, storage.layout, std::to_string(fault.position));
      }
    }
  });
}

TEST_CASE("contract 2: an entry in the other triangle is named", "[contract]") {
  for_each_backend([](Backend &backend) {
    Sample sample = diagonal();
    sample.symmetry = SPLA_SYMMETRY_SYMMETRIC;
    for (const Storage &storage : a_few_storages()) {
      const Note note(storage.name());
      Sample both = sample;
      auto &minor = storage.layout == SPLA_LAYOUT_CSC ? both.row_indices : both.column_indices;
      minor[20] = minor[30] = 3;
      minor[137] = 400;
      expect_refused(backend, Arrays(backend, both, SPLA_TYPE_F64, storage), storage.layout, "137");
    }
  });
}

}  // namespace
}  // namespace conformance
