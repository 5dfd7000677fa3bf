// Writes a run to standard output as it is measured.
#pragma once

#include <memory>

#include "bench/results.hpp"

namespace libspla::bench {

class Report {
 public:
  virtual ~Report() = default;

  virtual void add(const Result &result) = 0;
  virtual void finish(const std::vector<Summary> &summaries) = 0;
};

std::unique_ptr<Report> start_table(const RunInfo &run, bool with_reasons);
std::unique_ptr<Report> start_json(const RunInfo &run);

}  // namespace libspla::bench
