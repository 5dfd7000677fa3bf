// Making, describing and planning BSR matrices, and converting any matrix to BSR.
#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <spla.hpp>

#include "harness/blocks.hpp"
#include "harness/column_checks.hpp"
#include "harness/faults.hpp"
#include "harness/sampling.hpp"

namespace conformance {
namespace {

spla_status try_matrix(const Case &test, const spla_sparse &arrays,
                       int32_t layout = SPLA_LAYOUT_BSR) {
  return status_of_making<spla_matrix>([&](spla_matrix **made) {
    return create_matrix(test.backend.context(), layout, &arrays, test.stream(), made);
  });
}

spla_status try_plan(const Case &test, const spla_plan_options &options) {
  return status_of_making<spla_plan>([&](spla_plan **made) {
    return spla_plan_create(test.matrix, &options, test.stream(), made);
  });
}

spla_matrix_info matrix_info(const spla_matrix *matrix) {
  auto info = blank<spla_matrix_info>();
  EXPECT_OK(spla_matrix_get_info(matrix, &info));
  return info;
}

TEST_CASE("bsr: offsets or row indices, of each width, base and memory space", "[bsr]") {
  const Scope scope{
      .formats = Formats::only_auto, .types = {SPLA_TYPE_F32}, .operations = kBothWays};
  sweep(untidy_blocks({2, 5, true}), scope, [](const Case &test) {
    for (Storage storage : every_storage(test.backend)) {
      if (storage.layout == SPLA_LAYOUT_CSC) continue;
      storage.barely_aligned = true;
      for (const uint32_t flags : {0, SPLA_SPARSE_BORROW | SPLA_SPARSE_TRUSTED}) {
        storage.flags = flags;
        const Note note(storage.name());
        Arrays arrays(test.backend, test.sample, test.type, storage);
        const Plan plan = test.plan_of(arrays.make_matrix().get());
        const bool in_place = storage.memory == SPLA_MEMORY_DEFAULT;
        EXPECT(((info_of(plan).flags & SPLA_PLAN_USES_MATRIX) != 0) == in_place);
        EXPECT(arrays.are_unchanged());
        if (flags == 0 || !in_place) arrays.poison();
        test.check(plan);
      }
    }
  });
}

TEST_CASE("bsr: a matrix and its plans describe themselves", "[bsr]") {
  sweep(untidy_blocks({7, 3, true}), kOneCase, [](const Case &test) {
    const spla_matrix_info info = matrix_info(test.matrix);
    EXPECT(info.layout == SPLA_LAYOUT_BSR && info.flags == SPLA_MATRIX_BLOCKS_BY_COLUMN);
    EXPECT(info.rows == test.sample.rows && info.columns == test.sample.columns);
    EXPECT(info.block_rows == 7 && info.block_columns == 3);
    EXPECT(info.entries == test.sample.entries() && info.entries == info.blocks * 21);

    auto shorter = blank<spla_matrix_info>();
    shorter.size = offsetof(spla_matrix_info, blocks);
    EXPECT_OK(spla_matrix_get_info(test.matrix, &shorter));
    EXPECT(shorter.layout == SPLA_LAYOUT_BSR && shorter.blocks == 0);

    EXPECT_OK(spla_check_support(test.backend.context(), SPLA_FORMAT_BSR, test.type));
    for (const int32_t values : {SPLA_VALUES_UPDATABLE, SPLA_VALUES_EXTERNAL}) {
      const spla_plan_info plan = info_of(test.plan(values));
      EXPECT(plan.flags == 0 && plan.map_bytes == 0 && plan.parts == 1);
      EXPECT((plan.bytes - plan.workspace_bytes >= info.entries * 8) ==
             (values == SPLA_VALUES_UPDATABLE));
    }
  });
  sweep(varied(20, 20), kOneCase, [](const Case &test) {
    const spla_matrix_info info = matrix_info(test.matrix);
    EXPECT(info.blocks == 0 && info.block_rows == 0 && info.block_columns == 0);
  });
}

TEST_CASE("bsr: bad fields are refused", "[bsr]") {
  sweep(untidy_blocks({3, 3}, 6, 6), kOneCase, [](const Case &test) {
    const Arrays arrays(test.backend, test.sample, test.type);
    expect_each_refused(
        arrays.view(),
        {FAULT(block_rows = 0), FAULT(block_columns = -3), FAULT(block_rows = INT32_MAX),
         FAULT(size = offsetof(spla_sparse, block_rows)), FAULT(flags = kUnknownFlag),
         FAULT(entries = int64_t{1} << 31), FAULT(entries = INT64_MAX), FAULT(entries = -1),
         FAULT(symmetry = SPLA_SYMMETRY_SYMMETRIC), FAULT(offsets = nullptr),
         FAULT(row_indices = spoiled.column_indices), FAULT(column_indices = nullptr)},
        [&](const spla_sparse &bsr) { return try_matrix(test, bsr); });

    spla_sparse huge = arrays.view();
    huge.values = nullptr;
    huge.entries = INT32_MAX;
    huge.block_rows = huge.block_columns = 1 << 15;
    EXPECT_BAD_ARGUMENT(try_matrix(test, huge));
    expect_message_has("more than any memory holds");
  });
  sweep(varied(20, 20), kOneCase, [](const Case &test) {
    const Arrays arrays(test.backend, test.sample, test.type);
    expect_each_refused(
        arrays.view(),
        {FAULT(block_rows = 1), FAULT(block_columns = 1),
         FAULT(flags = SPLA_SPARSE_BLOCKS_BY_COLUMN)},
        [&](const spla_sparse &csr) { return try_matrix(test, csr, SPLA_LAYOUT_CSR); });
  });
}

TEST_CASE("bsr: offsets and indices are validated in blocks", "[bsr]") {
  sweep(in_blocks(banded(4, {0}), {2, 3}), kOneCase, [](const Case &test) {
    const auto expect_bad_data = [&](const spla_sparse &bsr, const char *message) {
      EXPECT_STATUS(try_matrix(test, bsr), SPLA_ERROR_DATA);
      expect_message_has(message);
    };
    const Arrays listed(test.backend, test.sample, test.type, {.layout = SPLA_LAYOUT_COO});
    spla_sparse smaller = listed.view();
    smaller.columns = 10;
    EXPECT_OK(try_matrix(test, smaller));
    smaller.columns = 9;
    expect_bad_data(smaller, "column_indices[3] is 3, outside the matrix's 3 block columns");
    smaller.rows = 4;
    expect_bad_data(smaller, "row_indices[2] is 2, outside the matrix's 2 block rows");

    Arrays arrays(test.backend, test.sample, test.type);
    arrays.overwrite_offsets({0, 2, 1, 3, 4});
    expect_bad_data(arrays.view(), "offsets[2]");
    arrays.overwrite_offsets({0, 1, 2, 3, 3});
    expect_bad_data(arrays.view(), "offsets[4]");
  });
}

TEST_CASE("bsr: options that need blocks are refused on other layouts", "[bsr]") {
  sweep(varied(20, 20), kOneCase, [](const Case &test) {
    for (const Fault<spla_plan_options> &fault : std::initializer_list<Fault<spla_plan_options>>{
             FAULT(format = SPLA_FORMAT_BSR), FAULT(kind = SPLA_KIND_SOFTMAX),
             FAULT(flags = SPLA_OPTION_GATED)}) {
      spla_plan_options options = test.options();
      fault.spoil(options);
      EXPECT_STATUS(try_plan(test, options), SPLA_ERROR_UNSUPPORTED);
      expect_message_has("spla_matrix_to_bsr");
    }
    test.check(test.hinted({.flags = SPLA_OPTION_FINITE_INPUTS | SPLA_OPTION_TF32}).plan());
  });
}

TEST_CASE("bsr: a cap that has no room for tensor-core layouts still gives a plan", "[bsr]") {
  const Scope scope{.formats = Formats::only_auto, .types = {SPLA_TYPE_BF16}};
  sweep(in_blocks(uniform(64, 512, 4), {8, 8}, Edges::whole), scope, [](const Case &test) {
    spla_plan_options options = test.options();
    options.max_bytes = 48 << 10;
    spla_plan *made = nullptr;
    EXPECT_OK(spla_plan_create(test.matrix, &options, test.stream(), &made));
    const Plan plan(made);
    EXPECT(info_of(plan).bytes <= options.max_bytes);
    check_views(test, plan, row_major(24), row_major(24));
  });
}

TEST_CASE("bsr: each kind takes only its own options and calls", "[bsr]") {
  const Scope scope{.formats = Formats::only_auto, .types = {SPLA_TYPE_F32, SPLA_TYPE_COMPLEX64}};
  sweep(untidy_blocks({3, 3}), scope, [](const Case &test) {
    spla_plan_options options = test.options();
    options.format = SPLA_FORMAT_BSR;
    EXPECT_OK(try_plan(test, options));
    options.max_bytes = 16;
    EXPECT_STATUS(try_plan(test, options), SPLA_ERROR_OUT_OF_MEMORY);
    options = test.hinted({.flags = SPLA_OPTION_GATED}).options();
    options.format = SPLA_FORMAT_COO;
    EXPECT_STATUS(try_plan(test, options), SPLA_ERROR_UNSUPPORTED);
    options.flags = 0;
    options.kind = SPLA_KIND_SAMPLED;
    EXPECT_STATUS(try_plan(test, options), SPLA_ERROR_UNSUPPORTED);

    options.kind = SPLA_KIND_SOFTMAX;
    options.format = SPLA_FORMAT_BSR;
    if (describe(test.type).is_complex) {
      EXPECT_STATUS(try_plan(test, options), SPLA_ERROR_UNSUPPORTED);
      return;
    }
    expect_each_refused(
        options,
        {FAULT(operation = SPLA_OPERATION_TRANSPOSE), FAULT(values = SPLA_VALUES_EXTERNAL)},
        [&](const spla_plan_options &spoiled) { return try_plan(test, spoiled); });
    const Plan softmax = test.plan_of_kind(SPLA_KIND_SOFTMAX, test.matrix);
    const Dense x = test.input(test.problem.x);
    const Dense y = test.output();
    const spla_product product = product_of(x, y);
    EXPECT_BAD_ARGUMENT(spla_spmv(softmax.get(), 1, x.data(), 0, y.data(), test.stream()));
    EXPECT_BAD_ARGUMENT(spla_multiply(softmax.get(), &product, test.stream()));
    EXPECT_BAD_ARGUMENT(Sampling(test, test.sample, {}).run(softmax));
    const Dense values = test.input(test.sample.values);
    EXPECT_BAD_ARGUMENT(spla_plan_update_values(test.plan().get(), values.view(), test.stream()));
  });
}

// The matrix's blocks, sorted, and their values.
std::pair<Sample, Scalars> expected_blocks(const Case &test, Block block) {
  const Sample whole = test.problem.oracle.canonical(SPLA_LAYOUT_COO);
  std::map<std::pair<int64_t, int64_t>, Scalars> blocks;
  for (int64_t k = 0; k < whole.entries(); ++k) {
    const int64_t row = whole.row_indices[k], column = whole.column_indices[k];
    Scalars &values = blocks[{row / block.rows, column / block.columns}];
    values.resize(block.size());
    const int64_t i = row % block.rows, j = column % block.columns;
    values[block.by_column ? j * block.rows + i : i * block.columns + j] = whole.values[k];
  }
  Sample pattern{"blocks", (whole.rows + block.rows - 1) / block.rows, 0};
  Scalars all;
  for (const auto &[position, values] : blocks) {
    pattern.add(position.first, position.second, 1);
    all.insert(all.end(), values.begin(), values.end());
  }
  return {pattern, all};
}

void check_to_bsr(const Case &test, const spla_matrix *matrix, Block block, const Storage &to) {
  const Note note("to blocks of " + std::to_string(block.rows) + " rows, " + to.name());
  const auto [pattern, values] = expected_blocks(test, block);
  auto buffers = blank<spla_sparse_buffers>();
  EXPECT_OK(spla_matrix_count_blocks(matrix, block.rows, block.columns, test.stream(),
                                     &buffers.capacity));
  EXPECT(buffers.capacity == pattern.entries());

  const Bytes expected[] = {
      encode_indices(to.offset_type, to.index_base, offsets_of(pattern, SPLA_LAYOUT_CSR)),
      encode_indices(to.index_type, to.index_base, pattern.row_indices),
      encode_indices(to.index_type, to.index_base, pattern.column_indices),
      encode(test.type, values)};
  const auto room_for = [&](const Bytes &bytes) {
    return Buffer(test.backend, Bytes(bytes.size(), kPoison), to.memory);
  };
  const Buffer arrays[] = {room_for(expected[0]), room_for(expected[1]), room_for(expected[2]),
                           room_for(expected[3])};
  buffers.flags = block.by_column ? SPLA_SPARSE_BLOCKS_BY_COLUMN : 0;
  buffers.offsets = arrays[0].data();
  buffers.row_indices = arrays[1].data();
  buffers.column_indices = arrays[2].data();
  buffers.values = arrays[3].data();
  buffers.offset_type = to.offset_type;
  buffers.index_type = to.index_type;
  buffers.index_base = to.index_base;
  buffers.memory = to.memory;
  buffers.block_rows = block.rows;
  buffers.block_columns = block.columns;
  EXPECT_OK(spla_matrix_to_bsr(matrix, &buffers, test.stream()));
  for (int array = 0; array < 3; ++array) EXPECT(arrays[array].read() == expected[array]);
  expect_close(decode(test.type, arrays[3].read()), {values, {}});
}

TEST_CASE("bsr: conversion from each layout", "[bsr]") {
  const Sample hermitian = one_triangle(untidy(20, 20), SPLA_SYMMETRY_HERMITIAN, Triangle::upper);
  for (const Sample &sample : {untidy(31, 23), as_pattern(untidy(31, 23)), hermitian,
                               untidy_blocks({3, 3}), uniform(0, 4, 0), uniform(5, 4, 0)}) {
    sweep(sample, {.formats = Formats::only_auto, .types = kThreeTypes}, [](const Case &test) {
      const std::vector<Storage> storages = a_few_storages();
      for (const Storage &from : storages) {
        const Arrays arrays(test.backend, test.sample, test.type, from);
        const Matrix matrix = arrays.make_matrix();
        size_t turn = 0;
        for (const Block block : {Block{1, 1}, {3, 3}, {2, 5, true}, {7, 3}, {64, 64}})
          check_to_bsr(test, matrix.get(), block, storages[turn++ % storages.size()]);
      }
    });
  }
}

TEST_CASE("bsr: a file holds the entries inside the edges", "[bsr]") {
  sweep(untidy_blocks({7, 3}), kOneCase, [](const Case &test) {
    const std::string path =
        std::filesystem::temp_directory_path() / ("spla-bsr-" + std::to_string(getpid()) + ".mtx");
    EXPECT_OK(spla_matrix_write(test.matrix, path.c_str(), test.stream()));
    spla_matrix *read = nullptr;
    const spla_status status =
        spla_matrix_read(test.backend.context(), path.c_str(), nullptr, &read);
    const Matrix matrix(read);
    std::filesystem::remove(path);
    EXPECT_OK(status);
    test.check(test.plan_of(matrix.get()));
  });
}

TEST_CASE("bsr: a bad conversion is refused, and writes nothing", "[bsr]") {
  sweep(untidy(31, 23), kOneCase, [](const Case &test) {
    auto buffers = blank<spla_sparse_buffers>();
    for (const int32_t side : {0, -1, INT32_MAX}) {
      EXPECT_BAD_ARGUMENT(
          spla_matrix_count_blocks(test.matrix, 2, side, test.stream(), &buffers.capacity));
    }
    EXPECT_BAD_ARGUMENT(spla_matrix_count_blocks(test.matrix, 2, 2, test.stream(), nullptr));
    EXPECT_OK(spla_matrix_count_blocks(test.matrix, 2, 2, test.stream(), &buffers.capacity));
    const Dense values = Dense::output(test.backend, test.type, 4 * buffers.capacity);
    buffers.values = values.data();
    buffers.block_rows = buffers.block_columns = 2;
    EXPECT_BAD_ARGUMENT(spla_matrix_to_csr(test.matrix, &buffers, test.stream()));
    expect_message_has("BSR only");
    expect_each_refused(
        buffers,
        {FAULT(capacity -= 1), FAULT(block_rows = 0), FAULT(flags = SPLA_SPARSE_BORROW),
         FAULT(size = offsetof(spla_sparse_buffers, block_rows))},
        [&](const spla_sparse_buffers &bsr) {
          EXPECT(values.is_unchanged());
          return spla_matrix_to_bsr(test.matrix, &bsr, test.stream());
        });
    expect_close(values.read(), {expected_blocks(test, {2, 2}).second, {}});
  });
}

TEST_CASE("bsr: the C++ header makes and converts blocks", "[bsr]") {
  const int32_t offsets[] = {0, 1}, columns[] = {1};
  const double values[] = {1, 2, 3, 4}, x[] = {0, 0, 10, 1};
  const auto matrix = libspla::Matrix::from_bsr(
      libspla::Context(), libspla::bsr_view(2, 4, 2, 2, 1, offsets, columns, values));
  std::vector<double> y(2);
  libspla::Plan(matrix).spmv(1, x, 0, y.data());
  CHECK(y == std::vector<double>{12, 34});

  std::vector<double> exported(4);
  auto buffers = libspla::sized<spla_sparse_buffers>();
  buffers.block_rows = 2;
  buffers.block_columns = 1;
  buffers.capacity = matrix.count_blocks(2, 1);
  buffers.values = exported.data();
  matrix.to_bsr(buffers);
  CHECK(exported == std::vector<double>{1, 3, 2, 4});
}

}  // namespace
}  // namespace conformance
