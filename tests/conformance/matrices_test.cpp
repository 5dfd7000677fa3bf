// The ways in which a matrix can be given.
#include "harness/sweep.hpp"

namespace conformance {
namespace {

void check_storage(const Case &test, const Storage &storage) {
  const Note note(storage.name());
  Arrays arrays(test.backend, test.sample, test.type, storage);
  const bool is_borrowed = (storage.flags & SPLA_SPARSE_BORROW) != 0;
  Matrix matrix = arrays.make_matrix();
  if (!is_borrowed) arrays.poison();
  const Plan plan = test.plan_of(matrix.get());
  matrix.reset();
  EXPECT(arrays.are_unchanged());
  if ((info_of(plan).flags & SPLA_PLAN_USES_MATRIX) == 0) arrays.poison();
  test.check(plan);
  EXPECT(arrays.are_unchanged());
}

TEST_CASE("each layout, index type, base and memory space, copied or borrowed", "[matrices]") {
  sweep(untidy(60, 70), {.formats = Formats::untuned, .types = {SPLA_TYPE_F64}},
        [](const Case &test) {
          for (Storage storage : every_storage(test.backend)) {
            check_storage(test, storage);
            storage.flags = SPLA_SPARSE_BORROW;
            check_storage(test, storage);
          }
        });
}

// The transpose of CSC arrays is CSR, which a plan may use in place.
TEST_CASE("transposed products of borrowed and trusted arrays", "[matrices]") {
  const Scope scope{.formats = Formats::untuned,
                    .types = {SPLA_TYPE_COMPLEX64},
                    .operations = {SPLA_OPERATION_TRANSPOSE, SPLA_OPERATION_ADJOINT}};
  sweep(untidy(60, 70), scope, [](const Case &test) {
    for (int32_t layout : {SPLA_LAYOUT_CSR, SPLA_LAYOUT_CSC, SPLA_LAYOUT_COO}) {
      for (int32_t width : {SPLA_INDEX_32, SPLA_INDEX_64}) {
        check_storage(test, {.layout = layout,
                             .flags = SPLA_SPARSE_BORROW | SPLA_SPARSE_TRUSTED,
                             .offset_type = width,
                             .index_type = width});
      }
    }
  });
}

TEST_CASE("one triangle of a symmetric, Hermitian or skew matrix", "[matrices]") {
  Sample square = untidy(90, 90);
  for (int64_t i = 1; i < square.rows; i += 3) square.add(i, i, {0.5, -0.25});
  const std::vector<Storage> storages = a_few_storages();
  for (int32_t symmetry : {SPLA_SYMMETRY_SYMMETRIC, SPLA_SYMMETRY_HERMITIAN, SPLA_SYMMETRY_SKEW}) {
    sweep(one_triangle(square, symmetry, Triangle::lower), {},
          [](const Case &test) { test.check(test.plan()); });
    for (Triangle triangle : {Triangle::lower, Triangle::upper}) {
      const Scope scope{.formats = Formats::untuned,
                        .types = {SPLA_TYPE_COMPLEX128},
                        .operations = kEveryOperation};
      sweep(one_triangle(square, symmetry, triangle), scope, [&](const Case &test) {
        for (const Storage &storage : storages) check_storage(test, storage);
      });
    }
  }
}

TEST_CASE("the entries of a pattern count as ones", "[matrices]") {
  const Sample pattern = as_pattern(untidy(90, 90));
  sweep(pattern, {.operations = kBothWays}, [](const Case &test) { test.check(test.plan()); });
  for (const Sample &sample :
       {pattern, one_triangle(pattern, SPLA_SYMMETRY_SKEW, Triangle::upper)}) {
    sweep(sample, {.formats = Formats::untuned, .types = {SPLA_TYPE_F32}}, [](const Case &test) {
      for (const Storage &storage : a_few_storages()) check_storage(test, storage);
    });
  }
}

TEST_CASE("a matrix describes itself", "[matrices]") {
  for_each_backend([](Backend &backend) {
    const Sample triangle = one_triangle(untidy(40, 40), SPLA_SYMMETRY_SKEW, Triangle::upper);
    for (const Sample &sample : {untidy(30, 50), as_pattern(triangle)}) {
      for (const Storage &storage : a_few_storages()) {
        const Note note(sample.name + " " + storage.name());
        const Arrays arrays(backend, sample, SPLA_TYPE_BF16, storage);
        auto info = blank<spla_matrix_info>();
        EXPECT_OK(spla_matrix_get_info(arrays.make_matrix().get(), &info));
        const bool is_borrowed = (storage.flags & SPLA_SPARSE_BORROW) != 0;
        const bool on_device = backend.is_gpu() && storage.memory != SPLA_MEMORY_HOST;
        EXPECT(info.rows == sample.rows && info.columns == sample.columns);
        EXPECT(info.entries == sample.entries() && info.symmetry == sample.symmetry);
        EXPECT(info.type == SPLA_TYPE_BF16 && info.layout == storage.layout);
        EXPECT(info.memory == (on_device ? SPLA_MEMORY_DEVICE : SPLA_MEMORY_HOST));
        EXPECT(((info.flags & SPLA_MATRIX_PATTERN) != 0) == sample.is_pattern);
        EXPECT(((info.flags & SPLA_MATRIX_BORROWED) != 0) == is_borrowed);
        EXPECT(is_borrowed ? info.bytes == 0 : info.bytes >= 4 * sample.entries());
      }
    }
  });
}

}  // namespace
}  // namespace conformance
