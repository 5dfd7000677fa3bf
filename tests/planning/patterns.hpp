// Seeded patterns, and their packets.
#pragma once

#include "packeted/planner.hpp"

namespace patterns {

using libspla::core::SortedRows;

SortedRows stencil(int32_t side);
SortedRows uniform(int32_t rows, int32_t columns, int per_row);
// Mostly short and empty rows, with a few very long ones; some columns repeat.
SortedRows skewed(int32_t rows, int32_t columns);
// The constraints of a transport problem with this many sources and as many sinks.
SortedRows transport(int32_t side);
SortedRows stacked(const SortedRows &top, const SortedRows &bottom);

// A GPU with few multiprocessors, for which these patterns count as large.
libspla::core::Tuning small_gpu(const SortedRows &matrix, int32_t type = SPLA_TYPE_F64);

libspla::core::Packets pack(const SortedRows &matrix, const libspla::core::Tuning &tuning,
                            int threads = 2);

}  // namespace patterns
