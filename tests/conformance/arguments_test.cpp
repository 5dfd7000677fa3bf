// Spoils each argument of each call in turn.
#include "harness/faults.hpp"

namespace conformance {
namespace {

TEST_CASE("null handles and results are refused", "[arguments]") {
  sweep(varied(70, 50), kOneCase, [](const Case &test) {
    spla_context *context = test.backend.context();
    void *stream = test.stream();
    const Arrays arrays(test.backend, test.sample, test.type);
    const spla_sparse *csr = &arrays.view();
    const Plan plan = test.plan(SPLA_VALUES_UPDATABLE);
    const Dense x = test.input(test.problem.x);
    const Dense y = test.output();
    const spla_product product = product_of(x, y);
    const auto buffers = blank<spla_sparse_buffers>();
    auto context_info = blank<spla_context_info>();
    auto matrix_info = blank<spla_matrix_info>();
    auto plan_info = blank<spla_plan_info>();
    spla_matrix *new_matrix = nullptr;
    spla_plan *new_plan = nullptr;
    void *pointer = nullptr;
    int64_t count = 0;

    EXPECT_BAD_ARGUMENT(spla_get_build_info(nullptr));
    EXPECT_BAD_ARGUMENT(spla_get_driver_info(nullptr));
    EXPECT_BAD_ARGUMENT(spla_context_create(nullptr, nullptr));
    EXPECT_BAD_ARGUMENT(spla_context_get_info(nullptr, &context_info));
    EXPECT_BAD_ARGUMENT(spla_context_get_info(context, nullptr));
    EXPECT_BAD_ARGUMENT(spla_allocate(nullptr, 8, stream, &pointer));
    EXPECT_BAD_ARGUMENT(spla_allocate(context, 8, stream, nullptr));
    EXPECT_BAD_ARGUMENT(spla_free(nullptr, x.data(), stream));
    EXPECT_BAD_ARGUMENT(spla_copy(nullptr, y.data(), x.data(), 8, stream));
    EXPECT_BAD_ARGUMENT(spla_copy(context, nullptr, x.data(), 8, stream));
    EXPECT_BAD_ARGUMENT(spla_copy(context, y.data(), nullptr, 8, stream));
    EXPECT_OK(spla_copy(context, nullptr, nullptr, 0, stream));
    EXPECT_BAD_ARGUMENT(spla_synchronize(nullptr, stream));
    for (auto *create : {spla_matrix_from_csr, spla_matrix_from_csc, spla_matrix_from_coo}) {
      EXPECT_BAD_ARGUMENT(create(nullptr, csr, stream, &new_matrix));
      EXPECT_BAD_ARGUMENT(create(context, nullptr, stream, &new_matrix));
      EXPECT_BAD_ARGUMENT(create(context, csr, stream, nullptr));
    }
    EXPECT_BAD_ARGUMENT(spla_matrix_get_info(nullptr, &matrix_info));
    EXPECT_BAD_ARGUMENT(spla_matrix_get_info(test.matrix, nullptr));
    EXPECT_BAD_ARGUMENT(spla_matrix_count_exported(nullptr, stream, &count));
    EXPECT_BAD_ARGUMENT(spla_matrix_count_exported(test.matrix, stream, nullptr));
    for (auto *export_to : {spla_matrix_to_csr, spla_matrix_to_csc, spla_matrix_to_coo}) {
      EXPECT_BAD_ARGUMENT(export_to(nullptr, &buffers, stream));
      EXPECT_BAD_ARGUMENT(export_to(test.matrix, nullptr, stream));
    }
    EXPECT_BAD_ARGUMENT(spla_matrix_to_dense(nullptr, y.view(), stream));
    EXPECT_BAD_ARGUMENT(spla_matrix_to_dense(test.matrix, nullptr, stream));
    EXPECT_BAD_ARGUMENT(spla_check_support(nullptr, SPLA_FORMAT_CSR, test.type));
    EXPECT_BAD_ARGUMENT(spla_check_support(context, kUnknown, test.type));
    EXPECT_BAD_ARGUMENT(spla_check_support(context, SPLA_FORMAT_CSR, kUnknown));
    EXPECT_BAD_ARGUMENT(spla_plan_create(nullptr, nullptr, stream, &new_plan));
    EXPECT_BAD_ARGUMENT(spla_plan_create(test.matrix, nullptr, stream, nullptr));
    EXPECT_BAD_ARGUMENT(spla_plan_clone(nullptr, stream, &new_plan));
    EXPECT_BAD_ARGUMENT(spla_plan_clone(plan.get(), stream, nullptr));
    EXPECT_BAD_ARGUMENT(spla_plan_get_info(nullptr, &plan_info));
    EXPECT_BAD_ARGUMENT(spla_plan_get_info(plan.get(), nullptr));
    EXPECT_BAD_ARGUMENT(spla_plan_update_values(nullptr, x.view(), stream));
    EXPECT_BAD_ARGUMENT(spla_plan_update_values(plan.get(), nullptr, stream));
    EXPECT_BAD_ARGUMENT(spla_spmv(nullptr, 1, x.data(), 0, y.data(), stream));
    EXPECT_BAD_ARGUMENT(spla_spmv(plan.get(), 1, nullptr, 0, y.data(), stream));
    EXPECT_BAD_ARGUMENT(spla_spmv(plan.get(), 1, x.data(), 0, nullptr, stream));
    EXPECT_BAD_ARGUMENT(spla_multiply(nullptr, &product, stream));
    EXPECT_BAD_ARGUMENT(spla_multiply(plan.get(), nullptr, stream));
    EXPECT_BAD_ARGUMENT(spla_csr_workspace_bytes(nullptr, csr, 0, &count));
    EXPECT_BAD_ARGUMENT(spla_csr_workspace_bytes(context, nullptr, 0, &count));
    EXPECT_BAD_ARGUMENT(spla_csr_workspace_bytes(context, csr, kUnknown, &count));
    EXPECT_BAD_ARGUMENT(spla_csr_workspace_bytes(context, csr, 0, nullptr));
    EXPECT_BAD_ARGUMENT(spla_csr_multiply(nullptr, csr, 0, &product, stream));
    EXPECT_BAD_ARGUMENT(spla_csr_multiply(context, nullptr, 0, &product, stream));
    EXPECT_BAD_ARGUMENT(spla_csr_multiply(context, csr, 0, nullptr, stream));
    spla_plan_destroy(nullptr);
    spla_matrix_destroy(nullptr);
    spla_context_destroy(nullptr);
    EXPECT(y.is_unchanged());
    test.check(plan);
  });
}

TEST_CASE("bad context options are refused", "[arguments]") {
  const auto create = [](const spla_context_options &options) {
    return status_of_making<spla_context>(
        [&](spla_context **made) { return spla_context_create(&options, made); });
  };
  auto options = blank<spla_context_options>();
  CHECK_NOTHROW(expect_each_refused(options,
                                    {FAULT(flags = kUnknownFlag), FAULT(device = kUnknown),
                                     FAULT(device = -1), FAULT(threads = -1), FAULT(reserved = 1)},
                                    create));

  auto callbacks = blank<spla_allocator>();
  callbacks.allocate = [](void *, size_t bytes, void *) { return operator new(bytes); };
  callbacks.deallocate = [](void *, void *pointer, void *) { operator delete(pointer); };
  CHECK_NOTHROW(expect_each_refused(
      callbacks,
      {FAULT(size = 0), FAULT(flags = 1), FAULT(allocate = nullptr), FAULT(deallocate = nullptr)},
      [&](const spla_allocator &allocator) {
        options.allocator = &allocator;
        return create(options);
      }));
  options.allocator = &callbacks;
  options.device = SPLA_DEVICE_AUTO;
  CHECK(create(options) == SPLA_ERROR_ARGUMENT);
}

TEST_CASE("bad descriptions of a matrix are refused", "[arguments]") {
  sweep(varied(70, 50), kOneCase, [](const Case &test) {
    for (int32_t layout : {SPLA_LAYOUT_CSR, SPLA_LAYOUT_CSC, SPLA_LAYOUT_COO}) {
      const Storage storage{.layout = layout};
      const Note note(storage.name());
      const Arrays arrays(test.backend, test.sample, test.type, storage);
      const auto create = [&](const spla_sparse &sparse) {
        return status_of_making<spla_matrix>([&](spla_matrix **made) {
          return create_matrix(test.backend.context(), layout, &sparse, test.stream(), made);
        });
      };
      expect_each_refused(
          arrays.view(),
          {FAULT(flags = kUnknownFlag), FAULT(rows = -1), FAULT(columns = -1), FAULT(entries = -1),
           FAULT(rows = int64_t{1} << 31), FAULT(columns = int64_t{1} << 31),
           FAULT(type = kUnknown), FAULT(type = -1), FAULT(offset_type = 2), FAULT(index_type = 2),
           FAULT(index_base = 2), FAULT(index_base = -1), FAULT(memory = kUnknown),
           FAULT(symmetry = kUnknown), FAULT(symmetry = SPLA_SYMMETRY_SYMMETRIC)},
          create);

      // An array that the layout needs is missing, or one that it does not use is there.
      for (auto array :
           {&spla_sparse::offsets, &spla_sparse::row_indices, &spla_sparse::column_indices}) {
        spla_sparse spoiled = arrays.view();
        spoiled.*array = spoiled.*array ? nullptr : spoiled.values;
        EXPECT_BAD_ARGUMENT(create(spoiled));
      }
    }
  });
}

TEST_CASE("bad targets of an export are refused", "[arguments]") {
  const Scope scope{.formats = Formats::only_auto, .types = {SPLA_TYPE_COMPLEX64}};
  sweep(varied(7, 5), scope, [](const Case &test) {
    auto buffers = blank<spla_sparse_buffers>();
    buffers.capacity = test.sample.entries();
    expect_each_refused(
        buffers,
        {FAULT(size = 0), FAULT(flags = 1), FAULT(capacity = -1), FAULT(offset_type = 2),
         FAULT(index_type = 2), FAULT(index_base = 2), FAULT(memory = kUnknown)},
        [&](const spla_sparse_buffers &csr) {
          return spla_matrix_to_csr(test.matrix, &csr, test.stream());
        });
    const Dense dense = test.output({}, {5, 5, 1, 0, SPLA_MEMORY_HOST});
    expect_each_refused(
        *dense.view(),
        {FAULT(rows = 6), FAULT(columns = 4), FAULT(type = SPLA_TYPE_F64), FAULT(data = nullptr),
         FAULT(row_stride = 0), FAULT(column_stride = 0), FAULT(memory = SPLA_MEMORY_DEVICE),
         FAULT(batches = 2), FAULT(batches = -1)},
        [&](const spla_dense &view) {
          return spla_matrix_to_dense(test.matrix, &view, test.stream());
        });
  });
}

TEST_CASE("bad plan options are refused", "[arguments]") {
  sweep(varied(70, 50), kOneCase, [](const Case &test) {
    expect_each_refused(
        test.options(),
        {FAULT(flags = kUnknownFlag), FAULT(kind = kUnknown), FAULT(kind = 4), FAULT(kind = -1),
         FAULT(operation = 3), FAULT(operation = -1), FAULT(format = kUnknown), FAULT(format = -1),
         FAULT(values = 3), FAULT(dense_columns = -1), FAULT(expected_calls = -1),
         FAULT(max_bytes = -1)},
        [&](const spla_plan_options &options) {
          return status_of_making<spla_plan>([&](spla_plan **made) {
            return spla_plan_create(test.matrix, &options, test.stream(), made);
          });
        });
  });
}

TEST_CASE("bad products are refused", "[arguments]") {
  sweep(power_law(400, 3000), {.types = {SPLA_TYPE_F64}}, [](const Case &test) {
    const Plan plan = test.plan();
    const Dense x = test.input(test.problem.x);
    const Dense y = test.output();
    const auto multiply = [&](const spla_product &product) {
      return spla_multiply(plan.get(), &product, test.stream());
    };
    spla_product good = product_of(x, y);
    const double one = 1;
    good.alpha = &one;
    expect_each_refused(good,
                        {FAULT(flags = kUnknownFlag), FAULT(x = nullptr), FAULT(y = nullptr),
                         FAULT(scalar_type = kUnknown), FAULT(scalar_memory = kUnknown)},
                        multiply);

    for (auto operand : {&spla_product::x, &spla_product::y}) {
      const Note note(operand == &spla_product::x ? "x" : "y");
      expect_each_refused(
          *(good.*operand),
          {FAULT(size = 0), FAULT(flags = kUnknownFlag), FAULT(type = SPLA_TYPE_F32),
           FAULT(type = kUnknown), FAULT(memory = kUnknown), FAULT(data = nullptr), FAULT(rows--),
           FAULT(rows = -1), FAULT(columns = 0), FAULT(columns = -1), FAULT(row_stride = INT64_MAX),
           FAULT(row_stride = INT64_MIN), FAULT(batches = -1), FAULT(batches = 2)},
          [&](const spla_dense &view) {
            spla_product product = good;
            product.*operand = &view;
            return multiply(product);
          });
    }

    spla_dense repeating = *y.view();
    repeating.row_stride = 0;
    spla_product product = good;
    product.y = &repeating;
    EXPECT_BAD_ARGUMENT(multiply(product));

    product.y = nullptr;
    product.out = y.view();
    product.beta = &one;
    EXPECT_BAD_ARGUMENT(multiply(product));

    product = good;
    product.workspace_bytes = info_of(plan).workspace_bytes;
    const Buffer workspace(test.backend, Bytes(product.workspace_bytes + 16));
    if (product.workspace_bytes > 0) {
      product.workspace = workspace.data() + 8;
      EXPECT_BAD_ARGUMENT(multiply(product));
      product.workspace = workspace.data();
      --product.workspace_bytes;
      EXPECT_BAD_ARGUMENT(multiply(product));
    }
    expect_close(y.read(), test.problem.plain);
  });
}

}  // namespace
}  // namespace conformance
