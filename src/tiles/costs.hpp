// The time of each tensor-core layout, in a multiprocessor's cycles, as fitted on an H100.
#pragma once

#include <array>

#include "tiles/regions.hpp"
#include "tiles/strips.hpp"
#include "tiles/sweeps.hpp"

namespace libspla::core {

struct TileMachine {
  int32_t multiprocessors = 1;
  // The clusters of 2, 4 and 8 thread blocks that run at once.
  std::array<int32_t, 3> clusters{};
};

struct TileWork {
  int64_t columns, batches;
  TileMachine machine;
};

struct TaskShape {
  int32_t width;  // its columns of x
  int32_t parts;  // the thread blocks that share its stages
  bool twins;     // two tasks share the loads of their tiles
  double cycles;  // of the whole product
};

TaskShape best_task_shape(const StripCounts &strips, bool on_hopper, const TileWork &work);
double merging_cycles(int64_t merged_values, int32_t multiprocessors);

// For 64 of the inner size.
double sweep_cycles(const Sweeps &sweeps, int32_t multiprocessors);
double region_cycles(const Regions &regions, int32_t multiprocessors);

}  // namespace libspla::core
