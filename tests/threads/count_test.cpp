// The default number of threads: the variables, the affinity mask and the quota together.
#include <sched.h>

#include <future>

#include "plans.hpp"
#include "support/thread_count.hpp"
#include "system_files.hpp"
#include "variable.hpp"

namespace threads_test {
namespace {

using libspla::core::default_thread_count;

int count_with(const char *spla, const char *omp, const char *quota = "100000 100000") {
  const Variable ours("SPLA_NUM_THREADS", spla);
  const Variable openmp("OMP_NUM_THREADS", omp);
  const SystemFiles system("0::/\n", v2_mount);
  system.write("/sys/fs/cgroup/cpu.max", quota);
  return default_thread_count(system.root());
}

cpu_set_t affinity_mask() {
  cpu_set_t mask;
  REQUIRE(sched_getaffinity(0, sizeof mask, &mask) == 0);
  return mask;
}

TEST_CASE("SPLA_NUM_THREADS comes before OMP_NUM_THREADS, and both before the quota") {
  CHECK(count_with("5", "3") == 5);
  CHECK(count_with(nullptr, "3") == 3);
  CHECK(count_with(nullptr, nullptr) == 1);
}

TEST_CASE("OMP_NUM_THREADS may be a list, and a count may have blanks or be huge") {
  CHECK(count_with(nullptr, "4,2") == 4);
  CHECK(count_with(nullptr, " 4 , 2 ") == 4);
  CHECK(count_with("\t+6\r\n", nullptr) == 6);
  CHECK(count_with("4294967298", nullptr) == 1024);
}

TEST_CASE("a variable that holds no positive whole number is ignored") {
  for (const char *bad :
       {"", " ", "+", "0", "-2", "auto", "4x", "2.5", "4 2", ",4", "0x4", "99999999999999999999"}) {
    INFO(bad);
    CHECK(count_with(bad, "3") == 3);
    CHECK(count_with(nullptr, bad) == 1);
  }
}

TEST_CASE("the affinity mask limits the count where the quota is looser") {
  const cpu_set_t mask = affinity_mask();
  CHECK(count_with(nullptr, nullptr, "max 100000") == CPU_COUNT(&mask));
  CHECK(count_with(nullptr, nullptr, "900000000 100000") == CPU_COUNT(&mask));

  auto on_one_processor = std::async(std::launch::async, [] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0) return -1;
    return count_with(nullptr, nullptr, "400000 100000");
  });
  CHECK(on_one_processor.get() == 1);
}

TEST_CASE("a context takes the default count unless its options give one") {
  const Variable ours("SPLA_NUM_THREADS", nullptr);
  const Variable openmp("OMP_NUM_THREADS", "7,2");
  const auto threads_for = [](int32_t asked) {
    auto options = sized<spla_context_options>();
    options.threads = asked;
    spla_context *context = nullptr;
    REQUIRE(spla_context_create(&options, &context) == SPLA_OK);
    auto info = sized<spla_context_info>();
    CHECK(spla_context_get_info(context, &info) == SPLA_OK);
    spla_context_destroy(context);
    return info.threads;
  };
  CHECK(threads_for(0) == 7);
  CHECK(threads_for(3) == 3);
}

}  // namespace
}  // namespace threads_test
