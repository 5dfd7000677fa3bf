// The matrices of a run. The large ones are made only when their turn comes.
#pragma once

#include "bench/benchmark.hpp"
#include "bench/host_matrix.hpp"

namespace libspla::bench {

struct Case {
  std::string set;
  std::string name;
  std::vector<const command::ValueType *> types;
  std::vector<int32_t> formats;
  std::function<HostMatrix()> make;
};

// Reads every file now, so that a bad one stops the run before it has cost any time.
std::vector<Case> list_cases(const Context &context, const Settings &settings);

}  // namespace libspla::bench
