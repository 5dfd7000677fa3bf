// The pool's hand-overs. Tasks write plain memory, so that ThreadSanitizer sees a missing order.
#include <algorithm>
#include <future>
#include <latch>
#include <stdexcept>
#include <vector>

#include "support/catch.hpp"
#include "support/thread_pool.hpp"

namespace threads_test {
namespace {

using libspla::core::ThreadPool;

constexpr int threads = 4;

bool runs_each_task_once(ThreadPool &pool) {
  constexpr int jobs = 200;
  std::vector<int> runs(50);
  for (int job = 0; job < jobs; ++job) {
    pool.run(std::ssize(runs), [&](int64_t task, int /*worker*/) { ++runs[task]; });
  }
  return std::ranges::count(runs, jobs) == std::ssize(runs);
}

TEST_CASE("every worker takes part, under its own number") {
  ThreadPool pool(threads);
  pool.start();
  std::vector<int> tasks_of_worker(threads);
  for (int job = 0; job < 20; ++job) {
    std::latch all_here(threads);
    pool.run(threads, [&](int64_t /*task*/, int worker) {
      all_here.arrive_and_wait();
      ++tasks_of_worker.at(worker);
    });
  }
  CHECK(tasks_of_worker == std::vector<int>(threads, 20));
}

TEST_CASE("several callers start and use one pool at once") {
  ThreadPool pool(threads);
  std::vector<std::future<bool>> callers(3);
  for (std::future<bool> &caller : callers) {
    caller = std::async(std::launch::async, [&] {
      pool.start();
      return runs_each_task_once(pool);
    });
  }
  for (std::future<bool> &caller : callers) CHECK(caller.get());
}

TEST_CASE("a worker's exception reaches the caller, and the pool stays usable") {
  ThreadPool pool(threads);
  pool.start();
  std::latch all_here(threads);
  const auto fail_on_workers = [&](int64_t /*task*/, int worker) {
    all_here.arrive_and_wait();
    if (worker != 0) throw std::range_error("from a worker");
  };
  CHECK_THROWS_AS(pool.run(threads, fail_on_workers), std::range_error);
  CHECK(runs_each_task_once(pool));
}

}  // namespace
}  // namespace threads_test
