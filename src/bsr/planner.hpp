// Plans of format BSR, of every kind.
#pragma once

#include "plan/plan_data.hpp"

namespace libspla::core {

// Gives the plan its structure, and what its kind needs of values, a kernel or a sampler. Blocks.
void plan_blocks(const std::shared_ptr<const Matrix> &matrix, PlanData &plan);

}  // namespace libspla::core
