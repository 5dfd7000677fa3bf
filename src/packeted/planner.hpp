#pragma once

#include "formats/sorted_rows.hpp"
#include "packeted/packets.hpp"
#include "packeted/tuning.hpp"

namespace libspla::core {

// The result depends on the matrix's structure and the tuning, never on the threads.
Packets plan_packets(const SortedRows &matrix, const Tuning &tuning, ThreadPool &pool);

}  // namespace libspla::core
