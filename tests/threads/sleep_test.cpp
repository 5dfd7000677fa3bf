// Which products wake a worker, told by how often the kernel has seen it go back to sleep.
#include <filesystem>
#include <fstream>
#include <numeric>
#include <thread>
#include <vector>

#include "plans.hpp"

namespace threads_test {
namespace {

constexpr int products = 6;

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
  std::vector<int32_t> indices(order);
  std::iota(indices.begin(), indices.end(), 0);
  auto identity = sized<spla_sparse>();
  identity.rows = identity.columns = identity.entries = order;
  identity.row_indices = identity.column_indices = indices.data();
  auto options = sized<spla_plan_options>();
  options.format = format;
  const auto plan = plan_for(identity, options, /*threads=*/2);

  const std::vector<double> x(order, 3.0);
  std::vector<double> y(order);
  const int64_t before = sleeps_once_workers_are_asleep();
  int64_t after = before;
  for (int product = 0; product < products; ++product) {
    REQUIRE(spla_spmv(plan.get(), 1.0, x.data(), 0.0, y.data(), nullptr) == SPLA_OK);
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
