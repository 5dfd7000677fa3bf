// scale            checks products with more than 2^31 entries
// scale MILLIONS   does the same with that many million entries
// scale --growth   tabulates what planning costs from 5M to 500M entries
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "bench/counting_context.hpp"
#include "bench/gpu/check_cuda.hpp"
#include "bench/timer.hpp"
#include "tests/scale/problem.hpp"

namespace libspla::scale {
namespace {

using bench::CountingContext;
using bench::seconds_for;

constexpr int exit_skipped = 77;
constexpr Pattern patterns[] = {Pattern::banded, Pattern::scattered};

const char *name_of(Pattern pattern) { return pattern == Pattern::banded ? "banded" : "scattered"; }

double in_units(int64_t count, double unit) { return static_cast<double>(count) / unit; }

// CSR takes 8.25 bytes an entry; the rest is for a plan and for making it.
bool has_room_for(int64_t entries, int32_t operation = SPLA_OPERATION_PLAIN) {
  const int64_t needed = (operation == SPLA_OPERATION_PLAIN ? 27 : 34) * entries;
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  bench::check_cuda(cudaMemGetInfo(&free_bytes, &total_bytes), "asking for the free memory");
  if (static_cast<int64_t>(free_bytes) >= needed) return true;
  std::printf("Skipped: %.0fM entries need %.1f GB, and the GPU has %.1f GB free\n",
              in_units(entries, 1e6), in_units(needed, 1e9), static_cast<double>(free_bytes) / 1e9);
  return false;
}

bool multiplies_rightly(const Context &context, Problem &problem, int32_t format,
                        int32_t operation) {
  std::printf("%s%s, %.1fM entries, %s\n", name_of(problem.shape().pattern),
              operation == SPLA_OPERATION_PLAIN ? "" : " and transposed",
              in_units(problem.shape().entries(), 1e6), format == SPLA_FORMAT_CSR ? "csr" : "auto");
  try {
    CountingContext counting(context);
    auto options = sized<spla_plan_options>();
    options.format = format;
    options.operation = operation;
    std::optional<Plan> plan;
    const double seconds =
        seconds_for([&] { plan.emplace(problem.borrow(counting.get()), options); });
    std::printf(
        "  %s\n  planned in %.2f s; %.1f GB in use at the peak\n", plan->info().reason, seconds,
        in_units(problem.csr_bytes() + problem.vector_bytes() + counting.peak_bytes(), 1e9));
    problem.check_product(*plan);
    std::puts("  every row is right");
    return true;
  } catch (const std::exception &error) {
    std::printf("  FAILED: %s\n", error.what());
    return false;
  }
}

int check_products(const Context &context, int64_t entries) {
  if (!has_room_for(entries)) return exit_skipped;
  bool all_right = true;
  for (const Pattern pattern : patterns) {
    const bool transposes =
        pattern == Pattern::banded && has_room_for(entries, SPLA_OPERATION_TRANSPOSE);
    Problem problem(context, pattern, entries);
    for (const int32_t format : {SPLA_FORMAT_CSR, SPLA_FORMAT_AUTO}) {
      all_right &= multiplies_rightly(context, problem, format, SPLA_OPERATION_PLAIN);
      if (transposes)
        all_right &= multiplies_rightly(context, problem, format, SPLA_OPERATION_TRANSPOSE);
    }
  }
  return all_right ? 0 : 1;
}

int64_t count_temporary_bytes(const Context &context, const Problem &problem) {
  CountingContext counting(context);
  const Matrix matrix = problem.borrow(counting.get());
  counting.start();
  const int64_t kept = Plan(matrix).info().bytes;
  return std::max<int64_t>(0, counting.peak_bytes() - kept);
}

double time_product(const Context &context, Problem &problem, Plan &plan) {
  constexpr int calls = 50;
  std::vector<double> batches(bench::replays);
  for (double &seconds : batches) {
    seconds = seconds_for([&] {
      for (int call = 0; call < calls; ++call) problem.multiply(plan);
      context.synchronize();
    });
  }
  return bench::median(batches) / calls;
}

void print_costs(const Context &context, Problem &problem) {
  // This first plan also loads the kernels, which keeps that out of the times.
  const int64_t temporary_bytes = count_temporary_bytes(context, problem);
  const Matrix matrix = problem.borrow(context);
  std::optional<Plan> plan;
  const auto time_plan = [&] {
    plan.reset();
    return seconds_for([&] { plan.emplace(matrix); });
  };
  const double plan_seconds = std::min({time_plan(), time_plan()});
  problem.check_product(*plan);
  const double seconds = time_product(context, problem, *plan);

  const spla_plan_info info = plan->info();
  const auto csr_bytes = static_cast<double>(problem.csr_bytes());
  std::fprintf(stderr, "%s\n", info.reason);
  std::printf("| %s | %.0fM | %.1f | %.0f | %.0f (%.2fx) | %.0f (%.2fx) | %.1f |\n",
              name_of(problem.shape().pattern), in_units(problem.shape().entries(), 1e6),
              plan_seconds * 1e3, plan_seconds / seconds, in_units(info.bytes, 1e6),
              in_units(info.bytes, csr_bytes), in_units(temporary_bytes, 1e6),
              in_units(temporary_bytes, csr_bytes), seconds * 1e6);
}

int tabulate_growth(const Context &context) {
  std::printf("f32 on the %s\n\n", context.info().name);
  std::puts(
      "| Pattern | Entries | Planning, ms | In products | Plan, MB (of CSR) | "
      "Temporary, MB (of CSR) | Product, us |\n|---|---|---|---|---|---|---|");
  for (const Pattern pattern : patterns) {
    for (const int64_t entries : {5'000'000, 50'000'000, 500'000'000}) {
      if (!has_room_for(entries)) break;
      Problem problem(context, pattern, entries);
      print_costs(context, problem);
    }
  }
  return 0;
}

int run(int count, char **arguments) {
  // Far enough past 2^31 that a million rows have offsets beyond it.
  int64_t entries = (int64_t{1} << 31) + 32'000'000;
  const bool growth = count == 2 && std::string_view(arguments[1]) == "--growth";
  if (count > 1 && !growth) {
    char *end = nullptr;
    const int64_t millions = std::strtoll(arguments[1], &end, 10);
    if (count > 2 || *end != '\0' || millions < 1 || millions > 60'000) {
      std::fputs("usage: scale [--growth | MILLIONS of entries, up to 60000]\n", stderr);
      return 2;
    }
    entries = millions * 1'000'000;
  }
  const Context context(SPLA_DEVICE_AUTO);
  if (!context.on_gpu()) {
    const char *required = std::getenv("SPLA_REQUIRE_GPU");
    const bool fails = required != nullptr && std::string_view(required) == "1";
    std::printf("%s: %s\n", fails ? "FAILED" : "Skipped", context.info().reason);
    return fails ? 1 : exit_skipped;
  }
  return growth ? tabulate_growth(context) : check_products(context, entries);
}

}  // namespace
}  // namespace libspla::scale

int main(int argc, char **argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // a run that is cut short shows how far it got
  try {
    return libspla::scale::run(argc, argv);
  } catch (const std::exception &error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
  }
}
