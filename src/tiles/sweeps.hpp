// Lays tiles out as sweeps.
#pragma once

#include "tiles/tiles.hpp"

namespace libspla::core {

struct Sweeps {
  bool shares_columns = false;
  int64_t panels = 0;  // that all sweeps load
  std::vector<Sweep> sweeps;
  std::vector<int32_t> places;
};

// `cells` are of 64 x 64. Sweeps that follow each other need many of the same panels.
Sweeps make_sweeps(const Cells &cells, bool shares_columns);

}  // namespace libspla::core
