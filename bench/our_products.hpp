// The call of libspla's public interface that a workload times.
#pragma once

#include <memory>

#include "bench/contender.hpp"

namespace libspla::bench {

// The function owns the plan.
std::function<void()> product_of(const std::shared_ptr<Plan> &plan, const Operands &operands);

}  // namespace libspla::bench
