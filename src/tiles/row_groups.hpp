// An order of the rows of tiles in which a strip's rows share many columns, and so loads of x.
#pragma once

#include "tiles/tiles.hpp"

namespace libspla::core {

// The row that comes at each position. Only nearby rows change places.
std::vector<int32_t> group_rows(const Tiles &tiles, int32_t rows_in_group);

}  // namespace libspla::core
