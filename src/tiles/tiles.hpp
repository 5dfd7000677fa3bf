// A BSR structure as square tiles on the host, from which every tensor-core layout is made.
#pragma once

#include <vector>

#include "bsr/view.hpp"
#include "tiles/layout.hpp"

namespace libspla::core {

// Its row and column count tiles.
struct Tile {
  int32_t row, column, place;
};

struct Tiles {
  int32_t side = 0;
  int64_t rows = 0;        // in elements
  std::vector<Tile> list;  // by row and then column
};

// The largest of 8, 16, 32 and 64, up to `most`, into which the matrix can be cut; 0 if none.
int32_t tile_side(const BsrView &matrix, int32_t most);

// The arrays of `matrix` are in host memory.
Tiles cut_into_tiles(const BsrView &matrix, int32_t side);

// Larger squares that cover some tiles. A duplicate tile opens another cell at the same position.
struct Cells {
  Tiles squares;  // a square's place is its number here
  int32_t tiles_in_cell = 0;
  std::vector<int32_t> places;  // for each tile of each cell, row by row

  const int32_t *places_of(const Tile &cell) const {
    return places.data() + int64_t{cell.place} * tiles_in_cell;
  }
};

Cells merge_tiles(const Tiles &tiles, int32_t side);

// The cells as the blocks of a matrix whose values are whole cells in their order.
Tiles cut_cells(const Cells &cells, bool by_column, int32_t side);

// The end of the run, from `begin` on, of tiles that lie in one band of `band_rows` rows of tiles.
size_t end_of_band(const std::vector<Tile> &list, size_t begin, int32_t band_rows);

// Those tiles by column, in steps of `step` columns (a power of two), and otherwise in their order.
std::vector<Tile> sorted_by_column(const std::vector<Tile> &list, size_t begin, size_t end,
                                   int32_t step = 1);

}  // namespace libspla::core
