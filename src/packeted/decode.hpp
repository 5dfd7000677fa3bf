// Reads a slice's column codes on the host.
#pragma once

#include <array>

#include "packeted/layout.hpp"

namespace libspla::core {

using StepColumns = std::array<int32_t, lanes>;

// Each lane's column in one step, or no_column.
void decode_step(const Slice &slice, const unsigned char *all_codes, int64_t step,
                 StepColumns &columns);

}  // namespace libspla::core
