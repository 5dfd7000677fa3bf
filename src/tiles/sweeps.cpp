#include "tiles/sweeps.hpp"

#include <algorithm>
#include <array>

namespace libspla::core {
namespace {

constexpr int32_t cells_in_sweep = 2 * cells_in_half;

// The cells of each half in turn. One that is absent has no place.
using Draft = std::array<Tile, cells_in_sweep>;

Draft empty_draft() {
  Draft draft;
  draft.fill({0, 0, no_tile});
  return draft;
}

// In equal shares, since a sweep takes nearly as long with few cells as with all.
void draft_row(const std::vector<Tile> &row, std::vector<Draft> &drafts) {
  const int64_t count = divide_up(std::ssize(row), cells_in_sweep);
  for (int64_t share = 0; share < count; ++share) {
    std::copy(row.begin() + std::ssize(row) * share / count,
              row.begin() + std::ssize(row) * (share + 1) / count,
              drafts.emplace_back(empty_draft()).begin());
  }
}

void draft_two_rows(const std::vector<Tile> &cells, std::vector<Draft> &drafts) {
  int32_t position = cells_in_half - 1;
  int32_t column = no_tile;
  for (const Tile &cell : cells) {
    const int32_t half = cell.row % 2 * cells_in_half;
    if (cell.column != column || drafts.back()[half + position].place != no_tile) {
      position = (position + 1) % cells_in_half;
      if (position == 0) drafts.push_back(empty_draft());
      column = cell.column;
    }
    drafts.back()[half + position] = cell;
  }
}

const Tile &first_cell(const Draft &draft) {
  return draft[0].place != no_tile ? draft[0] : draft[cells_in_half];
}

void add_sweep(const Draft &draft, const Cells &cells, Sweeps &result) {
  Sweep &sweep = result.sweeps.emplace_back();
  std::ranges::fill(sweep.panels, no_tile);
  for (int32_t index = 0; index < cells_in_sweep; ++index) {
    const Tile &cell = draft[index];
    if (cell.place == no_tile) {
      result.places.resize(result.places.size() + cells.tiles_in_cell, no_tile);
      continue;
    }
    const bool shared = result.shares_columns;
    sweep.panels[shared ? index / cells_in_half : 0] = cell.row * sweep_cell;
    sweep.panels[shared ? 2 + index % cells_in_half : 1 + index] = cell.column * sweep_cell;
    const int32_t *places = cells.places_of(cell);
    result.places.insert(result.places.end(), places, places + cells.tiles_in_cell);
  }
  result.panels +=
      std::ranges::count_if(sweep.panels, [](int32_t line) { return line != no_tile; });
}

}  // namespace

Sweeps make_sweeps(const Cells &cells, bool shares_columns) {
  const std::vector<Tile> &list = cells.squares.list;
  std::vector<Draft> drafts;
  for (size_t begin = 0, end = 0; begin < list.size(); begin = end) {
    end = end_of_band(list, begin, shares_columns ? 2 : 1);
    (shares_columns ? draft_two_rows : draft_row)(sorted_by_column(list, begin, end), drafts);
  }
  // Sweeps that run at once keep step, so each panel comes from memory once for all of them.
  constexpr int32_t band_rows = 32;
  std::ranges::stable_sort(drafts, {}, [](const Draft &draft) {
    return std::pair{first_cell(draft).row / band_rows, first_cell(draft).column};
  });
  Sweeps result;
  result.shares_columns = shares_columns;
  for (const Draft &draft : drafts) add_sweep(draft, cells, result);
  return result;
}

}  // namespace libspla::core
