// Patterns that between them reach every kind of slice.
#pragma once

#include <string>
#include <vector>

#include "planning/patterns.hpp"

namespace cpu_test {

struct Sample {
  std::string name;
  patterns::SortedRows matrix;
};

const std::vector<Sample> &samples();

}  // namespace cpu_test
