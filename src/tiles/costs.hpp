// The time of each tensor-core layout, in a multiprocessor's cycles, as fitted on an H100.
#pragma once

#include "tiles/regions.hpp"
#include "tiles/strips.hpp"
#include "tiles/sweeps.hpp"

namespace libspla::core {

struct TileWork {
  int64_t columns, batches;
  int32_t multiprocessors;
};

// The columns of x that one thread block takes.
int32_t task_width(const StripCounts &strips, bool wgmma, const TileWork &work);

double strip_cycles(const StripCounts &strips, bool wgmma, const TileWork &work);
double merging_cycles(int64_t merged_values, int32_t multiprocessors);

// For 64 of the inner size.
double sweep_cycles(const Sweeps &sweeps, int32_t multiprocessors);
double region_cycles(const Regions &regions, int32_t multiprocessors);

}  // namespace libspla::core
