#include "tiles/tiles.hpp"

#include <algorithm>
#include <numeric>

#include "formats/views.hpp"

namespace libspla::core {

int32_t tile_side(const BsrView &matrix, int32_t most) {
  const BlockShape shape = matrix.shape;
  const int32_t line = shape.by_column ? shape.rows : shape.columns;
  // What an edge block holds beyond the matrix may be NaN, which a zero of x would not silence.
  if (matrix.rows % shape.rows != 0 || matrix.columns % shape.columns != 0) return 0;
  const int64_t lines = matrix.blocks * (shape.size() / line);
  if (lines == 0 || std::max({lines, matrix.rows, matrix.columns}) > most_tile_lines) return 0;
  for (int32_t side = most; side >= 8; side /= 2) {
    if (shape.rows % side == 0 && shape.columns % side == 0) {
      return line / side <= most_tiles_along_a_line ? side : 0;
    }
  }
  return 0;
}

Tiles cut_into_tiles(const BsrView &matrix, int32_t side) {
  const BlockShape shape = matrix.shape;
  const int32_t down = shape.rows / side;
  const int32_t across = shape.columns / side;
  const int32_t lines = shape.by_column ? shape.columns : shape.rows;
  Tiles tiles{side, matrix.rows, {}};
  tiles.list.reserve(matrix.blocks * down * across);
  for (int32_t row = 0; row < matrix.block_rows; ++row) {
    for (int32_t i = 0; i < down; ++i) {
      const size_t begin = tiles.list.size();
      for (int32_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
        const auto first_line = static_cast<int32_t>(matrix.place(k) * lines);
        for (int32_t j = 0; j < across; ++j) {
          tiles.list.push_back({row * down + i, matrix.indices[k] * across + j,
                                first_line + (shape.by_column ? j * side + i : i * side + j)});
        }
      }
      if (across > 1) {  // The tiles of duplicate blocks interleave.
        std::ranges::copy(sorted_by_column(tiles.list, begin, tiles.list.size()),
                          tiles.list.data() + begin);
      }
    }
  }
  return tiles;
}

Cells merge_tiles(const Tiles &tiles, int32_t side) {
  const int32_t across = side / tiles.side;
  Cells cells{{side, tiles.rows, {}}, across * across, {}};
  std::vector<Tile> &squares = cells.squares.list;
  for (size_t begin = 0, end = 0; begin < tiles.list.size(); begin = end) {
    end = end_of_band(tiles.list, begin, across);
    const size_t first_in_band = squares.size();
    size_t first_here = first_in_band;
    for (const Tile &tile : sorted_by_column(tiles.list, begin, end, across)) {
      const int32_t column = tile.column / across;
      if (squares.size() > first_in_band && squares.back().column != column) {
        first_here = squares.size();
      }
      const int32_t slot = tile.row % across * across + tile.column % across;
      const auto place_in = [&](size_t cell) -> int32_t & {
        return cells.places[cell * cells.tiles_in_cell + slot];
      };
      const size_t cell = first_where(static_cast<int64_t>(first_here), std::ssize(squares),
                                      [&](size_t other) { return place_in(other) == no_tile; });
      if (cell == squares.size()) {
        squares.push_back({tile.row / across, column, static_cast<int32_t>(cell)});
        cells.places.resize(cells.places.size() + cells.tiles_in_cell, no_tile);
      }
      place_in(cell) = tile.place;
    }
  }
  return cells;
}

Tiles cut_cells(const Cells &cells, bool by_column, int32_t side) {
  const Tiles &squares = cells.squares;
  const int64_t block_rows = divide_up(squares.rows, squares.side);
  std::vector<int32_t> offsets(block_rows + 1);
  std::vector<int32_t> indices;
  for (const Tile &square : squares.list) {
    ++offsets[square.row + 1];
    indices.push_back(square.column);
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return cut_into_tiles({.rows = squares.rows,
                         .shape = {squares.side, squares.side, by_column},
                         .block_rows = block_rows,
                         .blocks = std::ssize(indices),
                         .offsets = offsets.data(),
                         .indices = indices.data()},
                        side);
}

size_t end_of_band(const std::vector<Tile> &list, size_t begin, int32_t band_rows) {
  const int32_t band = list[begin].row / band_rows;
  return first_where(static_cast<int64_t>(begin), std::ssize(list),
                     [&](size_t k) { return list[k].row / band_rows != band; });
}

std::vector<Tile> sorted_by_column(const std::vector<Tile> &list, size_t begin, size_t end,
                                   int32_t step) {
  std::vector<Tile> sorted(list.data() + begin, list.data() + end);
  const int shift = std::countr_zero(static_cast<uint32_t>(step));
  std::ranges::stable_sort(sorted, {}, [shift](const Tile &tile) { return tile.column >> shift; });
  return sorted;
}

}  // namespace libspla::core
