// Matrices back into the caller's arrays: whole, sorted and summed.
#include "harness/blocks.hpp"
#include "harness/sweep.hpp"

namespace conformance {
namespace {

spla_status export_to(int32_t layout, const spla_matrix *matrix, const spla_sparse_buffers &buffers,
                      void *stream) {
  if (layout == SPLA_LAYOUT_CSR) return spla_matrix_to_csr(matrix, &buffers, stream);
  if (layout == SPLA_LAYOUT_CSC) return spla_matrix_to_csc(matrix, &buffers, stream);
  return spla_matrix_to_coo(matrix, &buffers, stream);
}

// An array to export into, and what it must then hold. With nothing expected, it is null.
struct Target {
  Target(const Case &test, const Storage &storage, const Bytes &contents)
      : expected(contents), buffer(test.backend, Bytes(contents.size(), kPoison), storage.memory) {}

  bool is_right() const { return buffer.read() == expected; }

  Bytes expected;
  Buffer buffer;
};

void check_export(const Case &test, const spla_matrix *matrix, const Storage &to) {
  const Note note("to arrays as " + to.name());
  const Sample whole = test.problem.oracle.canonical(to.layout);
  int64_t count = -1;
  EXPECT_OK(spla_matrix_count_exported(matrix, test.stream(), &count));
  EXPECT(count == whole.entries());

  const auto indices_unless = [&](int32_t layout, const std::vector<int64_t> &indices) {
    return to.layout == layout ? Bytes() : encode_indices(to.index_type, to.index_base, indices);
  };
  const Target offsets(test, to,
                       to.layout == SPLA_LAYOUT_COO ? Bytes()
                                                    : encode_indices(to.offset_type, to.index_base,
                                                                     offsets_of(whole, to.layout)));
  const Target rows(test, to, indices_unless(SPLA_LAYOUT_CSR, whole.row_indices));
  const Target columns(test, to, indices_unless(SPLA_LAYOUT_CSC, whole.column_indices));
  const Target values(test, to, encode(test.type, whole.values));
  auto buffers = blank<spla_sparse_buffers>();
  buffers.capacity = count;
  buffers.offsets = offsets.buffer.data();
  buffers.row_indices = rows.buffer.data();
  buffers.column_indices = columns.buffer.data();
  buffers.values = values.buffer.data();
  buffers.offset_type = to.offset_type;
  buffers.index_type = to.index_type;
  buffers.index_base = to.index_base;
  buffers.memory = to.memory;
  EXPECT_OK(export_to(to.layout, matrix, buffers, test.stream()));
  EXPECT(offsets.is_right());
  EXPECT(rows.is_right());
  EXPECT(columns.is_right());
  expect_close(decode(test.type, values.buffer.read()), {whole.values, {}});
}

Scalars dense_values(const Case &test) {
  const Sample whole = test.problem.oracle.canonical(SPLA_LAYOUT_COO);
  Scalars values(whole.rows * whole.columns);
  for (int64_t k = 0; k < whole.entries(); ++k) {
    values[whole.column_indices[k] * whole.rows + whole.row_indices[k]] = whole.values[k];
  }
  return values;
}

std::vector<Sample> samples_to_export() {
  const Sample square = untidy(40, 40);
  return {untidy(30, 50),
          as_pattern(untidy(30, 50)),
          one_triangle(square, SPLA_SYMMETRY_SYMMETRIC, Triangle::lower),
          one_triangle(square, SPLA_SYMMETRY_HERMITIAN, Triangle::upper),
          one_triangle(square, SPLA_SYMMETRY_SKEW, Triangle::lower),
          untidy_blocks({3, 3}),
          as_pattern(untidy_blocks({2, 5, true})),
          uniform(0, 4, 0),
          uniform(4, 0, 0),
          uniform(3, 4, 0)};
}

TEST_CASE("export from each layout to each layout", "[export]") {
  for (const Sample &sample : samples_to_export()) {
    sweep(sample, {.formats = Formats::only_auto}, [](const Case &test) {
      for (const Storage &from : a_few_storages()) {
        const Note note(from.name());
        const Arrays arrays(test.backend, test.sample, test.type, from);
        const Matrix matrix = arrays.make_matrix();
        for (const Storage &to : a_few_storages()) check_export(test, matrix.get(), to);
      }
    });
  }
}

TEST_CASE("export to each index type, base and memory space", "[export]") {
  sweep(untidy(), {.formats = Formats::only_auto, .types = {SPLA_TYPE_F32}}, [](const Case &test) {
    for (const Storage &to : every_storage(test.backend)) check_export(test, test.matrix, to);
  });
}

TEST_CASE("export writes only the arrays given, and only if they fit", "[export]") {
  sweep(untidy(), {.formats = Formats::only_auto, .types = {SPLA_TYPE_F64}}, [](const Case &test) {
    for (int32_t layout : {SPLA_LAYOUT_CSR, SPLA_LAYOUT_CSC, SPLA_LAYOUT_COO}) {
      const Sample whole = test.problem.oracle.canonical(layout);
      const Dense values = Dense::output(test.backend, test.type, whole.entries());
      auto buffers = blank<spla_sparse_buffers>();
      buffers.values = values.data();
      buffers.capacity = whole.entries() - 1;
      EXPECT_BAD_ARGUMENT(export_to(layout, test.matrix, buffers, test.stream()));
      EXPECT(values.is_unchanged());
      buffers.capacity = whole.entries() + 1;
      EXPECT_OK(export_to(layout, test.matrix, buffers, test.stream()));
      expect_close(values.read(), {whole.values, {}});
    }
  });
}

TEST_CASE("export to a dense view", "[export]") {
  for (const Sample &sample : samples_to_export()) {
    sweep(sample, {.formats = Formats::only_auto}, [](const Case &test) {
      const int64_t rows = test.sample.rows;
      const int64_t width = test.sample.columns;
      const Placement packed{width, width, 1, SPLA_DENSE_CONTIGUOUS, SPLA_MEMORY_HOST};
      const Placement strided{width, -1, rows + 3, 0, SPLA_MEMORY_HOST};
      for (int32_t type : {test.type, int32_t{SPLA_TYPE_COMPLEX128}}) {
        for (const Placement &placement : {packed, strided}) {
          const Dense dense = Dense::output(test.backend, type, rows, {}, placement);
          spla_dense view = *dense.view();
          view.memory = SPLA_MEMORY_DEFAULT;
          EXPECT_OK(spla_matrix_to_dense(test.matrix, &view, test.stream()));
          expect_close(dense.read(), {dense_values(test), {}});
        }
      }
    });
  }
}

}  // namespace
}  // namespace conformance
