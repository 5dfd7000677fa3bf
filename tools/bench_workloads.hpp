// The options of spla bench that choose between SpMV, SpMM and SDDMM.
#pragma once

#include <optional>
#include <string>

#include "bench/benchmark.hpp"

namespace libspla::command {

struct WorkloadOptions {
  std::optional<std::string> columns;
  std::optional<std::string> layouts;
  bool sddmm = false;
};

// Call it once the other options are in `settings`, since it refuses those that do not apply.
void choose_workloads(const WorkloadOptions &options, bench::Settings &settings);

}  // namespace libspla::command
