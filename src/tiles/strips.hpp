// Lays tiles out as strips.
#pragma once

#include <optional>

#include "tiles/tiles.hpp"

namespace libspla::core {

// What decides a product's time.
struct StripCounts {
  int32_t side = 0, rows = 0, slab = 0;
  int64_t strips = 0, stages = 0, slabs = 0, tiles = 0;
  int64_t most_stages = 0;  // of a strip
  int32_t most_tiles = 0;   // of a stage
};

struct Strips {
  StripCounts counts;
  std::vector<StripSpan> strips;
  std::vector<int32_t> patch_rows;
  std::vector<Stage> stages;
  std::vector<int32_t> places;

  int32_t slots() const { return counts.rows / counts.side * (stage_depth / counts.side); }
};

// A stage may have up to 128 slots. With no `slab`, it takes narrow ones if they spare enough of x.
Strips make_strips(const Tiles &tiles, int32_t rows, std::optional<int32_t> slab = {});

}  // namespace libspla::core
