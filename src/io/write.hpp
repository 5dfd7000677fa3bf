// Writes a Matrix Market file.
#pragma once

#include <functional>
#include <string>

#include "io/market.hpp"
#include "support/thread_pool.hpp"

namespace libspla::core::io {

struct MarketEntry {
  int64_t row;  // zero-based; an array file ignores both indices
  int64_t column;
  Number value;
};

struct MarketOutput {
  MarketShape shape;
  bool array = false;
  int32_t type = SPLA_TYPE_F64;  // sets the precision
  int64_t entries = 0;
  std::function<MarketEntry(int64_t)> entry;  // called from several threads
};

void write_market(const std::string &path, const MarketOutput &output, ThreadPool &pool);

}  // namespace libspla::core::io
