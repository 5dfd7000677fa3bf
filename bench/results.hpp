// What a run measures, and its summary.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/workload.hpp"

namespace libspla::bench {

struct RunInfo {
  std::string device;
  int threads;
  bool on_gpu;
  std::string peers;  // empty without any
  bool with_costs;
  double read_bandwidth;  // bytes a second
};

struct CaseInfo {
  std::string set;
  std::string name;
  std::string type;
  bool transpose;
  Workload workload;
  int64_t rows;
  int64_t columns;
  int64_t entries;
};

enum class Outcome { right, wrong, failed, skipped };

// Times are in seconds. Only a right result has figures.
struct Result {
  CaseInfo problem;
  std::string method;
  bool is_ours = false;
  Outcome outcome = Outcome::failed;
  std::string detail;  // the plan's reason if the result is right, else what happened
  std::string format;
  double time = 0;
  double host_time = 0;
  double plan_time = 0;
  int64_t plan_bytes = 0;
  double plan_products = 0;  // plan_time over time
  double plan_over_csr = 0;  // CSR's bytes are those of the operator: of A^T for a transpose
  int64_t bytes_moved = 0;
  double bandwidth_share = 0;
  double floor_time = 0;  // to move CSR's arrays and the dense operands at the read bandwidth
  double over_floor = 0;
  // A peer's time over ours.
  std::optional<double> versus_best;
  std::optional<double> versus_default;
  // Only with --costs.
  std::optional<double> temporary_over_csr;
  std::optional<double> update_time;
  std::optional<double> update_products;  // of the updatable plan
};

// A figure over the cases of a set.
struct Aggregate {
  double geometric_mean;
  double worst;
  std::string worst_case;
};

// One method of ours on one set, in one type, direction and workload.
struct Summary {
  std::string set;
  std::string type;
  bool transpose = false;
  Workload workload;
  std::string method;
  int cases = 0;
  int right_cases = 0;
  // Each is absent unless every case has the figure: a mean of the survivors would flatter.
  std::optional<Aggregate> versus_best;
  std::optional<Aggregate> versus_default;
  std::optional<Aggregate> bandwidth_share;
  std::optional<Aggregate> over_floor;
  std::optional<Aggregate> plan_products;
  std::optional<Aggregate> plan_over_csr;
  std::optional<Aggregate> temporary_over_csr;
  std::optional<Aggregate> update_products;
};

std::vector<Summary> summarise(const std::vector<Result> &results);

}  // namespace libspla::bench
