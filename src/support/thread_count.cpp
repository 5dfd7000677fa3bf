#include "support/thread_count.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "support/cgroup.hpp"
#include "support/words.hpp"

namespace libspla::core {
namespace {

std::string_view variable(const char *name) {
  const char *value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<int64_t> requested_threads() {
  if (const auto count = positive_count(variable("SPLA_NUM_THREADS"))) return count;
  // OpenMP takes a count for each level of nesting, the outermost first.
  std::string_view levels = variable("OMP_NUM_THREADS");
  return positive_count(take_until(levels, ','));
}

int64_t processors_in_affinity_mask() {
  // The call fails unless the mask has room for every processor, and Linux may have 8,192.
  std::array<cpu_set_t, 8192 / CPU_SETSIZE> mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    return std::thread::hardware_concurrency();
  }
  return CPU_COUNT_S(sizeof mask, mask.data());
}

int64_t usable_processors(const std::string &root) {
  const int64_t processors = processors_in_affinity_mask();
  return std::min(processors, cgroup_processor_quota(root).value_or(processors));
}

}  // namespace

int default_thread_count(const std::string &root) {
  const std::optional<int64_t> requested = requested_threads();
  const int64_t count = requested ? *requested : usable_processors(root);
  return static_cast<int>(std::clamp<int64_t>(count, 1, most_threads));
}

}  // namespace libspla::core
