// Reads a Matrix Market file, or a bare column of numbers.
#pragma once

#include <string>

#include "io/market.hpp"
#include "support/thread_pool.hpp"

namespace libspla::core::io {

// Without `allow_complex`, a complex file is refused before its entries are read.
MarketMatrix read_market(const std::string &path, bool allow_complex, ThreadPool &pool);

}  // namespace libspla::core::io
