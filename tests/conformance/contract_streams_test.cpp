// Line 9 of docs/contract.md: a product only queues work, on the stream and in the CUDA context
// that it was given.
#include <future>

#include "harness/checks.hpp"
#include "harness/counting_allocator.hpp"
#include "harness/heap_watch.hpp"

namespace conformance {
namespace {

TEST_CASE("contract 9: no product allocates, not even the first", "[contract]") {
  sweep(power_law(400, 3000), {.formats = Formats::own}, [](const Case &test) {
    CountingAllocator allocator(test.backend);
    const Context context = allocator.make_context();
    const Matrix matrix = Arrays(test.backend, test.sample, test.type).make_matrix(context.get());
    const Plan fixed = test.plan_of(matrix.get());
    const Plan external = test.plan_of(matrix.get(), SPLA_VALUES_EXTERNAL);
    const Dense values = test.input(test.sample.values);
    const Dense x = test.input(test.problem.x);
    const Dense strided_x = test.input(test.problem.x, {.row_stride = 2});
    const Dense y = test.output();
    const Dense strided_y = test.output({}, {.row_stride = -2});
    spla_product product = product_of(strided_x, strided_y);
    product.values = values.view();

    const int64_t calls_before = allocator.calls();
    {
      const HeapWatch heap;
      EXPECT_OK(spla_spmv(fixed.get(), 1, x.data(), 0, y.data(), test.stream()));
      EXPECT_OK(spla_multiply(external.get(), &product, test.stream()));
      EXPECT(test.backend.is_gpu() || heap.calls() == 0);  // CUDA's driver uses the heap
    }
    EXPECT(allocator.calls() == calls_before);
    expect_close(y.read(), test.problem.plain);
    expect_close(strided_y.read(), test.problem.plain);
  });
}

TEST_CASE("contract 9: the plan-free product allocates nothing, and can be captured",
          "[contract]") {
  sweep(varied(), {.formats = Formats::only_auto, .operations = kBothWays}, [](const Case &test) {
    const Arrays arrays(test.backend, test.sample, test.type);
    const Dense x = test.input(test.problem.x);
    const Dense y = test.output();
    const PlanFreeCall call(test, arrays.view(), product_of(x, y));
    if (test.backend.is_gpu()) {
      const Graph graph(test.stream(), [&] { EXPECT_OK(call.run()); });
      EXPECT(graph.only_computes_and_copies() && y.is_unchanged());
      graph.launch();
    } else {
      const HeapWatch heap;
      EXPECT_OK(call.run());
      EXPECT(heap.calls() == 0);
    }
    expect_close(y.read(), test.problem.plain);
  });
}

TEST_CASE("contract 9: a graph captures the first product, and replays it", "[contract]") {
  sweep(power_law(400, 3000), {.formats = Formats::own, .only_gpu = true}, [](const Case &test) {
    const Problem &problem = test.problem;
    const Plan plan = test.plan();
    Dense x = test.input(problem.x);
    Dense y = test.output(problem.y);
    const Graph graph(test.stream(), [&] {
      EXPECT_OK(spla_spmv(plan.get(), kAlpha, x.data(), kBeta, y.data(), test.stream()));
    });
    EXPECT(graph.only_computes_and_copies() && y.is_unchanged());
    graph.launch();
    expect_close(y.read(), problem.scaled);

    const Scalars other_x = random_values(problem.columns, 9);
    x.write(other_x);
    y.write(problem.y);
    graph.launch();
    expect_close(y.read(), problem.oracle.product(other_x, kAlpha, kBeta, problem.y));
  });
}

TEST_CASE("contract 9: a graph reads device scalars and new values when it runs", "[contract]") {
  const Scope scope{
      .formats = Formats::own, .types = {SPLA_TYPE_F16, SPLA_TYPE_COMPLEX128}, .only_gpu = true};
  sweep(varied(), scope, [](const Case &test) {
    const Plan plan = test.plan(SPLA_VALUES_UPDATABLE);
    const Dense x = test.input(test.problem.x, {.row_stride = 2});
    const Dense y = test.output();
    Dense values = test.input(test.sample.values);
    Dense alpha = Dense::input(test.backend, describe(test.type).sum_type, 1, {0.0});
    spla_product product = product_of(x, y);
    product.alpha = alpha.data();
    product.scalar_memory = SPLA_MEMORY_DEVICE;
    const Graph multiply(test.stream(),
                         [&] { EXPECT_OK(spla_multiply(plan.get(), &product, test.stream())); });
    const Graph update(test.stream(), [&] {
      EXPECT_OK(spla_plan_update_values(plan.get(), values.view(), test.stream()));
    });

    const Scalars new_values = random_values(test.sample.entries(), 10);
    values.write(new_values);
    alpha.write({1.0});
    update.launch();
    multiply.launch();
    expect_close(y.read(), product_with_values(test, test.sample, new_values));
  });
}

const Scope kGpuFormats{.formats = Formats::own, .types = {SPLA_TYPE_F64}, .only_gpu = true};

TEST_CASE("contract 9: a thread with no CUDA context is left with none", "[contract]") {
  sweep(varied(), kGpuFormats, [](const Case &test) {
    std::async(std::launch::async, [&] {
      test.check(test.plan());
      EXPECT(current_cuda_context() == nullptr);
    }).get();
  });
}

TEST_CASE("a call that blocks refuses a capturing stream, and adds nothing to the graph",
          "[contract]") {
  sweep(power_law(400, 3000), kGpuFormats, [](const Case &test) {
    const Plan plan = test.plan(SPLA_VALUES_UPDATABLE);
    std::vector<double> values(test.sample.entries());
    spla_dense on_host = blank<spla_dense>();
    on_host.memory = SPLA_MEMORY_HOST;
    on_host.data = values.data();
    on_host.rows = test.sample.entries();
    on_host.columns = on_host.row_stride = 1;
    const Graph graph(test.stream(), [&] {
      spla_plan *made = nullptr;
      int64_t count = 0;
      EXPECT_BAD_ARGUMENT(spla_plan_create(test.matrix, nullptr, test.stream(), &made));
      EXPECT_BAD_ARGUMENT(spla_plan_clone(plan.get(), test.stream(), &made));
      EXPECT_BAD_ARGUMENT(spla_plan_update_values(plan.get(), &on_host, test.stream()));
      EXPECT_BAD_ARGUMENT(spla_matrix_count_exported(test.matrix, test.stream(), &count));
    });
    EXPECT(graph.node_count() == 0);
  });
}

TEST_CASE("contract 9: the default stream works", "[contract]") {
  sweep(varied(), kGpuFormats, [](const Case &test) {
    const Plan plan = test.plan();
    const Dense x = test.input(test.problem.x);
    const Dense y = test.output();
    EXPECT_OK(spla_spmv(plan.get(), 1, x.data(), 0, y.data(), nullptr));
    EXPECT_OK(spla_synchronize(test.backend.context(), nullptr));
    expect_close(y.read(), test.problem.plain);
  });
}

TEST_CASE("contract 9: the caller's own CUDA context is adopted, and stays current", "[contract]") {
  if (!backends().back()->is_gpu()) return;
  void *const primary = current_cuda_context();
  const OwnCudaContext own;
  Backend adopting(SPLA_DEVICE_CUDA);
  call_driver("cuCtxSetCurrent", primary);
  sweep(varied(), kGpuFormats, [&](const Case &shared) {
    const Matrix matrix = Arrays(adopting, shared.sample, shared.type).make_matrix();
    const Case test{adopting,      shared.format, shared.type,   shared.operation,
                    shared.sample, matrix.get(),  shared.problem};
    test.check(test.plan());
    EXPECT(current_cuda_context() == primary);

    call_driver("cuCtxSetCurrent", own.get());
    test.check(test.plan());
    shared.check(shared.plan());
    EXPECT(current_cuda_context() == own.get());
    call_driver("cuCtxSetCurrent", primary);
  });
  call_driver("cuCtxSetCurrent", own.get());

  constexpr int kContextOfPointer = 1;
  const Buffer memory(adopting, Bytes(8));
  void *owner = nullptr;
  call_driver("cuPointerGetAttribute", &owner, kContextOfPointer, memory.data());
  CHECK(owner != primary);
}

}  // namespace
}  // namespace conformance
