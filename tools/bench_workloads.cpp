#include "tools/bench_workloads.hpp"

#include <algorithm>
#include <charconv>

#include "tools/options.hpp"

namespace libspla::command {
namespace {

struct Layout {
  const char *name;
  bool column_major;
};

constexpr Layout layouts[] = {{"row", false}, {"column", true}};

int64_t parse_width(const std::string &text) {
  // With 2^31 rows of 16-byte elements, the size in bytes still fits in 64 bits.
  constexpr int64_t widest = 100'000'000;
  int64_t width = 0;
  const char *end = text.data() + text.size();
  if (std::from_chars(text.data(), end, width).ptr == end && width >= 1 && width <= widest) {
    return width;
  }
  throw BadInput("--columns needs widths from 1 to " + with_commas(widest) +
                 ", such as 4,32,128, not '" + text + "'");
}

// A sampled plan has no operation, no values and one format.
void restrict_to_sampled_plans(bench::Settings &settings) {
  if (settings.transposes != std::vector{false} || settings.costs || !settings.tunings.empty() ||
      !settings.formats.empty()) {
    throw BadInput("--sddmm takes none of --transpose, --costs, --tuning and --format");
  }
  settings.formats = {SPLA_FORMAT_AUTO};
}

}  // namespace

void choose_workloads(const WorkloadOptions &options, bench::Settings &settings) {
  if (!options.columns) {
    if (options.sddmm || options.layouts) throw BadInput("--sddmm and --layout need --columns");
    return;
  }
  if (options.sddmm) restrict_to_sampled_plans(settings);
  const auto kind = options.sddmm ? bench::ProductKind::sddmm : bench::ProductKind::spmm;
  std::vector<bench::Workload> workloads;
  for (const std::string &layout : split_at_commas(options.layouts.value_or("row"))) {
    for (const std::string &width : split_at_commas(*options.columns)) {
      const bench::Workload workload{kind, parse_width(width),
                                     choose("layout", layout, layouts).column_major};
      if (std::ranges::count(workloads, workload) == 0) workloads.push_back(workload);
    }
  }
  settings.workloads = workloads;
}

}  // namespace libspla::command
