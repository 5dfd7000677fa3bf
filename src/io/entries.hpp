// The lines after the header, parsed in parallel.
#pragma once

#include "io/header.hpp"
#include "support/thread_pool.hpp"

namespace libspla::core::io {

// Consumes the rest of the input. Gives only the indices that the lines hold: none for an array.
MarketMatrix read_entries(TextInput &input, const Header &header, ThreadPool &pool);

}  // namespace libspla::core::io
