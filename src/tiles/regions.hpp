// Lays tiles out as regions.
#pragma once

#include "tiles/tiles.hpp"

namespace libspla::core {

struct Regions {
  int32_t cell = 0, panel = 0;
  int64_t panels = 0;       // that all regions load
  int32_t most_panels = 0;  // of a region
  std::vector<Region> regions;
  std::vector<CellUnits> cells;
  std::vector<int32_t> places;
};

// `cells` are of 16 x 16 or 32 x 32. The regions are cut to keep
// `multiprocessors` evenly busy.
Regions make_regions(const Cells &cells, int32_t line_limit, int32_t multiprocessors);

}  // namespace libspla::core
