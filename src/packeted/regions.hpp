// Chooses an encoding for each region of rows, from the region's statistics alone.
#pragma once

#include <vector>

#include "packeted/encoders.hpp"

namespace libspla::core {

struct Region {
  RowRange rows;
  Encoding encoding = Encoding::slices;
};

// The regions cover the rows, in order.
std::vector<Region> classify_regions(const SortedRows &matrix, const Tuning &tuning,
                                     ThreadPool &pool);

}  // namespace libspla::core
