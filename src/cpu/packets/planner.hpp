// The packeted format's planner on a CPU.
#pragma once

#include "plan/plan_data.hpp"

namespace libspla::core::cpu {

// Gives the plan its kernel, values, map and parts.
void plan_packets(const SparseView &given, PlanData &plan);

}  // namespace libspla::core::cpu
