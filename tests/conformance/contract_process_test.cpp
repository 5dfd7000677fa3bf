// Line 12 of docs/contract.md: the CPU needs no CUDA, and a missing GPU is a status.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "harness/sweep.hpp"

namespace conformance {
namespace {

bool succeeds_in_child(const std::function<void()> &body) {
  constexpr unsigned kSecondsUntilHung = 120;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(kSecondsUntilHung);
    try {
      body();
    } catch (const std::exception &failure) {
      std::fprintf(stderr, "in the child: %s\n", failure.what());
      _exit(1);
    }
    _exit(0);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

// Catch2 2 also runs hidden test cases under a filter such as ~[large], so they look for this.
constexpr const char *kFreshProcess = "SPLA_TEST_FRESH_PROCESS";

// Runs hidden test cases in a process that has not touched CUDA, and to which no GPU is visible.
bool passes_in_fresh_process(const char *tag) {
  return succeeds_in_child([&] {
    setenv(kFreshProcess, "1", 1);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    execl("/proc/self/exe", "conformance", tag, nullptr);
    throw Failure("cannot start this program again");
  });
}

bool is_loaded(const char *library) { return dlopen(library, RTLD_NOW | RTLD_NOLOAD) != nullptr; }

spla_context_info context_info(const Context &context) {
  auto info = blank<spla_context_info>();
  EXPECT_OK(spla_context_get_info(context.get(), &info));
  return info;
}

TEST_CASE("GPU cases run if there is a GPU", "[contract][sanitize]") {
  const bool has_gpu = backends().back()->is_gpu();
  if (!has_gpu) WARN("GPU cases are skipped: " << reason_for_no_gpu());
  const Context context = make_context(SPLA_DEVICE_AUTO);
  const spla_context_info info = context_info(context);
  CHECK(info.device == (has_gpu ? SPLA_DEVICE_CUDA : SPLA_DEVICE_CPU));
  CHECK((info.gpu_status == SPLA_OK) == has_gpu);
  CHECK((info.gpu_index >= 0) == has_gpu);
  CHECK((info.compute_capability > 0) == has_gpu);
  CHECK((info.memory_bytes > 0) == has_gpu);
  CHECK(info.threads >= 1);
  CHECK(*info.name != '\0');
  CHECK(*info.reason != '\0');
}

TEST_CASE("contract 12: the CPU works after fork", "[contract]") {
  const Scope scope{.formats = Formats::untuned, .types = {SPLA_TYPE_F64}};
  sweep(uniform(6000, 6000, 20), scope, [](const Case &test) {
    if (test.backend.is_gpu()) return;
    const Plan plan = test.plan();
    test.check(plan);
    Context inherited = make_context(SPLA_DEVICE_CPU, 4);
    const Arrays arrays(test.backend, test.sample, test.type);
    test.check(test.plan_of(arrays.make_matrix(inherited.get()).get()));
    EXPECT(succeeds_in_child([&] {
      test.check(plan);
      test.check(test.plan());
      inherited.reset();
    }));
    test.check(plan);
  });
}

TEST_CASE("contract 12: CPU use never loads CUDA", "[contract]") {
  CHECK(passes_in_fresh_process("[only-cpu]"));
}

TEST_CASE("contract 12: having no GPU is a status that says why", "[contract]") {
  CHECK(passes_in_fresh_process("[no-gpu]"));
}

TEST_CASE("fresh process: every CPU call", "[.][only-cpu]") {
  if (!std::getenv(kFreshProcess)) return;
  auto build = blank<spla_build_info>();
  EXPECT_OK(spla_get_build_info(&build));
  Backend cpu(SPLA_DEVICE_CPU);
  const Sample sample = varied();
  const Problem problem(sample, SPLA_TYPE_F64, SPLA_OPERATION_PLAIN);
  const Matrix matrix = Arrays(cpu, sample, SPLA_TYPE_F64).make_matrix();
  for (int32_t id = SPLA_FORMAT_AUTO; id < SPLA_FORMAT_VENDOR; ++id) {
    const Format format{"", id, nullptr};
    const Case test{cpu,    format,       SPLA_TYPE_F64, SPLA_OPERATION_PLAIN,
                    sample, matrix.get(), problem};
    test.check(test.plan());
  }
  CHECK(spla_check_support(cpu.context(), SPLA_FORMAT_VENDOR, SPLA_TYPE_F64) ==
        SPLA_ERROR_UNSUPPORTED);
  CHECK_FALSE(is_loaded("libcuda.so.1"));
}

TEST_CASE("fresh process: asking for a GPU", "[.][no-gpu]") {
  if (!std::getenv(kFreshProcess)) return;
  auto build = blank<spla_build_info>();
  EXPECT_OK(spla_get_build_info(&build));
  auto options = blank<spla_context_options>();
  options.device = SPLA_DEVICE_CUDA;
  auto *context = reinterpret_cast<spla_context *>(&options);
  const spla_status status = spla_context_create(&options, &context);
  INFO(spla_status_name(status) << ": " << spla_last_error());
  CHECK(context == nullptr);
  CHECK(*spla_last_error() != '\0');
  if (build.cuda_version == 0) {
    CHECK(status == SPLA_ERROR_NO_GPU_CODE);
  } else if (dlopen("libcuda.so.1", RTLD_NOW) == nullptr) {
    CHECK(status == SPLA_ERROR_NO_DRIVER);
  } else {
    CHECK((status == SPLA_ERROR_NO_GPU || status == SPLA_ERROR_OLD_DRIVER));
  }

  const spla_context_info fallback = context_info(make_context(SPLA_DEVICE_AUTO));
  CHECK(fallback.device == SPLA_DEVICE_CPU);
  CHECK(fallback.gpu_status == status);
  auto driver = blank<spla_driver_info>();
  CHECK(spla_get_driver_info(&driver) != SPLA_OK);
  CHECK(driver.gpu_count == 0);
}

}  // namespace
}  // namespace conformance
