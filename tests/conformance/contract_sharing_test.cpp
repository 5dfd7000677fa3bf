// Line 11 of docs/contract.md, and the lives of handles.
#include <algorithm>
#include <array>
#include <deque>
#include <future>

#include "harness/counting_allocator.hpp"
#include "harness/sweep.hpp"

namespace conformance {
namespace {

constexpr int kLanes = 3;

// A stream with operands of its own, so that results show any scratch that two lanes share.
struct Lane {
  Lane(const Case &test, uint64_t seed)
      : stream(test.backend.is_gpu()),
        values(random_values(test.problem.columns, seed)),
        x(test.input(values)),
        y(test.output()) {}

  void multiply(const Case &test, const Plan &plan) const {
    const Expected expected = test.problem.oracle.product(values);
    for (int round = 0; round < 3; ++round) {
      for (int run = 0; run < 4; ++run) {
        EXPECT_OK(spla_spmv(plan.get(), 1, x.data(), 0, y.data(), stream.get()));
      }
      EXPECT_OK(spla_synchronize(test.backend.context(), stream.get()));
      expect_close(y.read(), expected);
    }
  }

  Stream stream;
  Scalars values;
  Dense x;
  Dense y;
};

// Runs a thread for each lane, with the plan that `make_plan` gives it on that thread.
void multiply_in_lanes(const Case &test, const std::function<Plan()> &make_plan) {
  const std::array<Lane, kLanes> lanes = {Lane(test, 11), Lane(test, 12), Lane(test, 13)};
  std::vector<std::future<void>> threads;
  threads.reserve(kLanes);
  for (const Lane &lane : lanes) {
    threads.push_back(std::async(std::launch::async, [&] { lane.multiply(test, make_plan()); }));
  }
  for (std::future<void> &thread : threads) thread.get();
}

TEST_CASE("contract 11: clones run at once, on their own threads and streams", "[contract]") {
  sweep(power_law(400, 3000), {}, [](const Case &test) {
    const Plan plan = test.plan();
    multiply_in_lanes(test, [&] { return test.clone(plan); });
  });
}

TEST_CASE("contract 11: threads share a context and a matrix", "[contract]") {
  sweep(power_law(2500, 3000), {.types = {SPLA_TYPE_F64}, .operations = kBothWays},
        [](const Case &test) { multiply_in_lanes(test, [&] { return test.plan(); }); });
}

TEST_CASE("contract 11: many threads read, copy, plan and give up a matrix at once", "[contract]") {
  const Scope scope{.formats = Formats::only_auto, .types = {SPLA_TYPE_F64}};
  sweep(power_law(400, 3000), scope, [](const Case &test) {
    constexpr int kThreads = 16;
    const Arrays arrays(test.backend, test.sample, test.type);
    std::shared_ptr<spla_matrix> matrix = arrays.make_matrix();
    const Plan plan = test.plan_of(matrix.get());
    std::deque<Lane> lanes;
    while (lanes.size() < kThreads) lanes.emplace_back(test, lanes.size());
    std::vector<std::future<void>> threads;
    for (const Lane &lane : lanes) {
      threads.push_back(std::async(std::launch::async, [&, shared = matrix]() mutable {
        void *stream = lane.stream.get();
        int64_t entries = 0;
        spla_matrix *scaled = nullptr;
        EXPECT_OK(spla_matrix_count_exported(shared.get(), stream, &entries));
        EXPECT(entries == test.sample.entries());
        EXPECT_OK(spla_matrix_row_norms(shared.get(), SPLA_NORM_1, lane.y.view(), stream));
        EXPECT_OK(spla_matrix_scale(shared.get(), nullptr, nullptr, stream, &scaled));
        lane.multiply(test, test.plan_of(Matrix(scaled).get()));
        const Plan own = test.plan_of(shared.get());
        shared.reset();
        lane.multiply(test, own);
        lane.multiply(test, test.clone(plan));
      }));
    }
    matrix.reset();
    for (std::future<void> &thread : threads) thread.get();
  });
}

TEST_CASE("contract 11: each thread has its own last error", "[contract]") {
  REQUIRE(spla_context_create(nullptr, nullptr) == SPLA_ERROR_ARGUMENT);
  const std::string mine = spla_last_error();
  std::async(std::launch::async, [] {
    EXPECT(*spla_last_error() == '\0');
    EXPECT_BAD_ARGUMENT(spla_plan_get_info(nullptr, nullptr));
  }).get();
  CHECK(mine == spla_last_error());
}

// A context and one of each thing that is made from it.
struct Family {
  Family(const Case &test, Context parent)
      : context(std::move(parent)),
        matrix(Arrays(test.backend, test.sample, test.type).make_matrix(context.get())),
        plan(test.plan_of(matrix.get())),
        clone(test.clone(plan)) {}

  void destroy(char member) {
    if (member == 'x') context.reset();
    if (member == 'm') matrix.reset();
    if (member == 'p') plan.reset();
    if (member == 'c') clone.reset();
  }

  Context context;
  Matrix matrix;
  Plan plan;
  Plan clone;
};

TEST_CASE("handles may be destroyed in any order", "[handles]") {
  sweep(varied(70, 50), {.formats = Formats::untuned, .types = {SPLA_TYPE_F64}},
        [](const Case &test) {
          std::string order = "cmpx";
          do {
            const Note note("order " + order);
            CountingAllocator allocator(test.backend);
            Family family(test, allocator.make_context());
            for (char member : order) {
              EXPECT(!allocator.is_finished());
              family.destroy(member);
              const Plan &survivor = family.plan ? family.plan : family.clone;
              if (survivor) expect_close(test.spmv(survivor, test.problem.x), test.problem.plain);
            }
            allocator.expect_finished();
          } while (std::next_permutation(order.begin(), order.end()));
        });
}

void check_destruction_in_flight(const Case &test, Context context) {
  const Dense x = test.input(test.problem.x);
  const Dense y = test.output();
  const Stream busy(test.backend.is_gpu());
  {
    const Family family(test, std::move(context));
    for (int run = 0; run < 30; ++run) {
      EXPECT_OK(spla_spmv(family.clone.get(), 1, x.data(), 0, y.data(), busy.get()));
    }
  }
  // This would take and overwrite memory that was freed too early.
  const Matrix other = Arrays(test.backend, as_pattern(test.sample), test.type).make_matrix();
  EXPECT_OK(spla_synchronize(test.backend.context(), busy.get()));
  expect_close(y.read(), test.problem.plain);
}

TEST_CASE("handles may be destroyed with their work in flight", "[handles]") {
  sweep(power_law(2500, 3000), {.types = {SPLA_TYPE_F64}}, [](const Case &test) {
    check_destruction_in_flight(test, make_context(test.backend.device(), 2));
    const Note note("with the caller's allocator");
    CountingAllocator allocator(test.backend);
    check_destruction_in_flight(test, allocator.make_context());
    allocator.expect_finished();
  });
}

TEST_CASE("handles may be destroyed after the stream that they used", "[handles]") {
  sweep(varied(), {.types = {SPLA_TYPE_F64}, .only_gpu = true}, [](const Case &test) {
    const Dense x = test.input(test.problem.x);
    const Dense y = test.output();
    const spla_plan_options options = test.options();
    Plan plan;
    {
      const Stream brief(true);
      spla_plan *made = nullptr;
      EXPECT_OK(spla_plan_create(test.matrix, &options, brief.get(), &made));
      plan.reset(made);
      EXPECT_OK(spla_spmv(made, 1, x.data(), 0, y.data(), brief.get()));
      EXPECT_OK(spla_synchronize(test.backend.context(), brief.get()));
    }
    plan.reset();
    expect_close(y.read(), test.problem.plain);
  });
}

TEST_CASE("handles may be destroyed during another graph's capture", "[handles]") {
  sweep(varied(), {.types = {SPLA_TYPE_F64}, .only_gpu = true}, [](const Case &test) {
    Family doomed(test, make_context(SPLA_DEVICE_CUDA, 2));
    Plan doomed_sibling = test.plan();
    test.check(doomed.plan);
    test.check(doomed_sibling);
    spla_plan *made = nullptr;
    EXPECT_OK(spla_plan_create(test.matrix, nullptr, test.stream(), &made));
    const Plan captured(made);
    const Dense x = test.input(test.problem.x);
    const Dense y = test.output();
    const Graph graph(test.stream(), [&] {
      EXPECT_OK(spla_spmv(captured.get(), 1, x.data(), 0, y.data(), test.stream()));
      for (char member : {'x', 'p', 'm', 'c'}) doomed.destroy(member);
      doomed_sibling.reset();
    });
    EXPECT(graph.only_computes_and_copies());
    graph.launch();
    expect_close(y.read(), test.problem.plain);
  });
}

}  // namespace
}  // namespace conformance
