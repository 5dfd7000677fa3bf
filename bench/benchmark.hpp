// The benchmark behind `spla bench`.
#pragma once

#include <optional>
#include <spla.hpp>
#include <string>
#include <vector>

#include "bench/generators.hpp"
#include "bench/workload.hpp"
#include "tools/support/value_type.hpp"

namespace libspla::bench {

struct Settings {
  std::vector<std::string> files;
  std::vector<const Generator *> generated;
  bool real = true;  // run the files as they are
  bool tiled = false;
  std::optional<int64_t> entries;                 // default: by the device
  std::vector<const command::ValueType *> types;  // default: f64, or complex128 for a complex file
  std::vector<int32_t> formats;  // default: auto, and for a file as it is all of ours
  std::vector<std::string> tunings;
  std::vector<bool> transposes = {false};          // each case runs once for each
  std::vector<Workload> workloads = {Workload()};  // and once for each of these, all of one kind
  bool costs = false;
  bool without_peers = false;
  bool verbose = false;
  bool json = false;
};

// Returns whether no result was wrong and none failed.
bool run(const Context &context, const Settings &settings);

}  // namespace libspla::bench
