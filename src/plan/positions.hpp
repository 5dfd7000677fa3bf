// Fills a sampled plan: the row and column of each of the caller's entries, 8 bytes in all.
#pragma once

#include "plan/plan_data.hpp"

namespace libspla::core {

// Blocks.
void plan_positions(const Matrix &matrix, PlanData &plan);

}  // namespace libspla::core
