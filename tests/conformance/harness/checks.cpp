#include "checks.hpp"

#include <algorithm>

#include "heap_watch.hpp"

namespace conformance {
namespace {

std::string strides_of(const char *operand, const Placement &placement) {
  return std::string(operand) + " strides " + std::to_string(placement.row_stride) + "," +
         std::to_string(placement.column_stride);
}

int64_t plan_free_workspace_bytes(const Case &test, const spla_sparse &csr) {
  int64_t bytes = -1;
  EXPECT_OK(spla_csr_workspace_bytes(test.backend.context(), &csr, test.operation, &bytes));
  EXPECT(bytes >= 0);
  return bytes;
}

}  // namespace

Buffer make_workspace(Backend &backend, int64_t bytes) {
  constexpr int64_t kAlignment = 16;
  return {backend, Bytes(std::max(bytes, kAlignment), kPoison), SPLA_MEMORY_DEFAULT, kAlignment};
}

void run_captured(const Case &test, const std::function<spla_status()> &call) {
  if (test.backend.is_gpu()) {
    const Graph graph(test.stream(), [&] { EXPECT_OK(call()); });
    EXPECT(graph.only_computes_and_copies());
    graph.launch();
    test.backend.synchronize();
  } else {
    const HeapWatch heap;
    EXPECT_OK(call());
    EXPECT(heap.calls() == 0);
  }
}

Expected product_with_values(const Case &test, const Sample &given, const Scalars &values) {
  return Oracle(with_values(given, values), test.type, test.operation).product(test.problem.x);
}

void check_views(const Case &test, const Plan &plan, const Placement &x, const Placement &y,
                 const Placement *out) {
  const Note note(std::to_string(x.width) + " columns, " + strides_of("x", x) + ", " +
                  strides_of("y", y) + (out ? ", " + strides_of("out", *out) : ""));
  const Dense dense_x = test.input(random_values(test.problem.columns * x.width, 3), x);
  const Dense dense_y = test.output(random_values(test.problem.rows * x.width, 4), y);
  const Dense dense_out = test.output({}, out ? *out : y);
  // Reading back tells which values a stride of zero kept.
  const Expected expected =
      test.problem.oracle.product(dense_x.read(), kAlpha, kBeta, dense_y.read(), x.width);

  spla_product product = product_of(dense_x, dense_y);
  if (out) product.out = dense_out.view();
  scale(product);
  EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
  expect_close((out ? dense_out : dense_y).read(), expected);
  EXPECT(dense_x.is_unchanged());
  EXPECT(!out || dense_y.is_unchanged());
}

void check_updates(const Case &test, const Storage &storage) {
  const Note note("updatable " + storage.name());
  const Arrays arrays(test.backend, test.sample, test.type, storage);
  const Matrix matrix = arrays.make_matrix();
  const Plan plan = test.plan_of(matrix.get(), SPLA_VALUES_UPDATABLE);
  const Plan clone = test.clone(plan);
  expect_close(test.spmv(plan, test.problem.x), test.problem.plain);
  const spla_plan_info before = info_of(plan);

  const Placement placements[] = {{}, {.row_stride = -2}, {.memory = SPLA_MEMORY_HOST}};
  uint64_t seed = 0;
  for (const Placement &placement : placements) {
    const Note update("update " + std::to_string(++seed));
    const Scalars values = coarse_values(test.sample.entries(), seed);
    Dense given = test.input(values, placement);
    EXPECT_OK(
        spla_plan_update_values((seed == 2 ? clone : plan).get(), given.view(), test.stream()));
    given.write({});
    const Expected expected = product_with_values(test, arrays.sample(), values);
    expect_close(test.spmv(plan, test.problem.x), expected);
    expect_close(test.spmv(clone, test.problem.x), expected);
  }

  const spla_plan_info after = info_of(plan);
  EXPECT(after.format == before.format && after.bytes == before.bytes);
  EXPECT(arrays.are_unchanged());
  const Note other("another plan of the matrix");
  expect_close(test.spmv(test.plan_of(matrix.get()), test.problem.x), test.problem.plain);
}

void check_external_values(const Case &test, const Storage &storage) {
  const Note note("external " + storage.name());
  const Arrays arrays(test.backend, test.sample, test.type, storage);
  const Plan plan = test.plan_of(arrays.make_matrix().get(), SPLA_VALUES_EXTERNAL);
  const int64_t workspace_bytes = info_of(plan).workspace_bytes;
  const Buffer workspace = make_workspace(test.backend, workspace_bytes);
  const Dense x = test.input(test.problem.x);
  for (int64_t stride : {1, 3}) {
    const Scalars values = coarse_values(test.sample.entries(), stride);
    const Dense given = test.input(values, {.row_stride = stride});
    const Dense y = test.output();
    spla_product product = product_of(x, y);
    product.values = given.view();
    if (stride > 1) {
      product.workspace = workspace.data();
      product.workspace_bytes = workspace_bytes;
    }
    EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
    expect_close(y.read(), product_with_values(test, arrays.sample(), values));
    EXPECT(given.is_unchanged());
  }
  EXPECT(arrays.are_unchanged());
}

PlanFreeCall::PlanFreeCall(const Case &test, const spla_sparse &csr, const spla_product &operands)
    : test(test),
      csr(csr),
      product(operands),
      workspace(make_workspace(test.backend, plan_free_workspace_bytes(test, csr))) {
  product.workspace = workspace.data();
  product.workspace_bytes = plan_free_workspace_bytes(test, csr);
  if (!test.backend.is_gpu()) return;
  this->csr.flags |= SPLA_SPARSE_TRUSTED;
  if (test.operation != SPLA_OPERATION_PLAIN || csr.symmetry != SPLA_SYMMETRY_GENERAL) {
    product.flags |= SPLA_PRODUCT_ALLOW_ATOMICS;
  }
}

spla_status PlanFreeCall::run() const {
  return spla_csr_multiply(test.backend.context(), &csr, test.operation, &product, test.stream());
}

void check_plan_free(const Case &test, const Storage &storage) {
  const Note note("plan-free " + storage.name());
  const Arrays arrays(test.backend, test.sample, test.type, storage);
  const Dense x = test.input(test.problem.x, {.barely_aligned = storage.barely_aligned});
  Dense y = test.output({}, {.barely_aligned = storage.barely_aligned});
  PlanFreeCall call(test, arrays.view(), product_of(x, y));
  EXPECT_OK(call.run());
  expect_close(y.read(), test.problem.plain);

  y.write(test.problem.y);
  scale(call.product);
  EXPECT_OK(call.run());
  expect_close(y.read(), test.problem.scaled);
  EXPECT(arrays.are_unchanged());
}

}  // namespace conformance
