// Which products wake a worker, told by how often the kernel has seen it go back to sleep.
#include <spla.h>

#include <filesystem>
#include <fstream>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>

#include "support/catch.hpp"

namespace threads_test {
namespace {

constexpr int products = 20;

std::string status_field(const std::filesystem::path &thread, const std::string &name) {
  std::ifstream status(thread / "status");
  std::string word;
  while (status >> word && word != name) {
  }
  return status >> word ? word : "";
}

// A worker that never sleeps hangs this, until CTest ends the program.
int64_t sleeps_once_workers_are_asleep() {
  int64_t sleeps = 0;
  for (const auto &thread : std::filesystem::directory_iterator("/proc/self/task")) {
    if (status_field(thread, "Name:") != "spla-worker") continue;
    // An earlier context's worker may still be listed, and then vanish.
    std::string state;
    while (state = status_field(thread, "State:"), state != "S" && !state.empty()) {
      std::this_thread::yield();
    }
    if (state == "S") sleeps += std::stoll(status_field(thread, "voluntary_ctxt_switches:"));
  }
  return sleeps;
}

// Multiplies by the identity with one worker.
int64_t wakings_for(int32_t order, int32_t format) {
  std::vector<int32_t> indices(order + 1);
  std::iota(indices.begin(), indices.end(), 0);
  spla_sparse identity{};
  identity.size = sizeof identity;
  identity.rows = identity.columns = identity.entries = order;
  identity.offsets = identity.column_indices = indices.data();
  spla_context_options two_threads{};
  two_threads.size = sizeof two_threads;
  two_threads.threads = 2;
  spla_plan_options options{};
  options.size = sizeof options;
  options.format = format;

  spla_context *context = nullptr;
  spla_matrix *matrix = nullptr;
  spla_plan *plan = nullptr;
  CHECK(spla_context_create(&two_threads, &context) == SPLA_OK);
  CHECK(spla_matrix_from_csr(context, &identity, nullptr, &matrix) == SPLA_OK);
  CHECK(spla_plan_create(matrix, &options, nullptr, &plan) == SPLA_OK);
  const std::shared_ptr<spla_plan> owner(plan, spla_plan_destroy);
  spla_matrix_destroy(matrix);
  spla_context_destroy(context);

  const std::vector<double> x(order, 3.0);
  std::vector<double> y(order);
  const int64_t before = sleeps_once_workers_are_asleep();
  int64_t after = before;
  for (int product = 0; product < products; ++product) {
    REQUIRE(spla_spmv(plan, 1.0, x.data(), 0.0, y.data(), nullptr) == SPLA_OK);
    after = sleeps_once_workers_are_asleep();
  }
  CHECK((y == x));
  return after - before;
}

bool kernel_counts_sleeps() {
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return status_field("/proc/thread-self", "voluntary_ctxt_switches:") > "0";
}

TEST_CASE("an idle worker sleeps, and only a large product wakes it") {
  if (!kernel_counts_sleeps()) {
    WARN("skipped: this kernel does not count a thread's sleeps");
    return;
  }
  for (const int32_t format :
       {SPLA_FORMAT_AUTO, SPLA_FORMAT_CSR, SPLA_FORMAT_COO, SPLA_FORMAT_PACKETED}) {
    INFO("format " << format);
    // The kernel shows a thread as asleep just before it counts that sleep: hence the one.
    CHECK(wakings_for(1000, format) <= 1);
    CHECK(wakings_for(300'000, format) >= products - 1);
  }
}

}  // namespace
}  // namespace threads_test
