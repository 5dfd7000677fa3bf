#include "tiles/regions.hpp"

#include <algorithm>
#include <span>

namespace libspla::core {
namespace {

// Cuts bands of rows across, wherever a region is full.
class RegionCutter {
 public:
  RegionCutter(const Cells &cells, int32_t panel, int32_t line_limit)
      : cells_(cells),
        side_(cells.squares.side),
        panel_(panel),
        shift_(std::countr_zero(static_cast<uint32_t>(panel / side_))),
        panel_limit_(line_limit / panel) {}

  int32_t panel_limit() const { return panel_limit_; }

  void sort_bands(int32_t band_panels) {
    const std::vector<Tile> &list = cells_.squares.list;
    bands_.clear();
    for (size_t begin = 0, end = 0; begin < list.size(); begin = end) {
      end = end_of_band(list, begin, band_panels << shift_);
      bands_.push_back(sorted_by_column(list, begin, end));
    }
  }

  // Calls visit(cells, panels) for each region.
  template <class Visit>
  void cut(int64_t cell_limit, const Visit &visit) const {
    for (const std::vector<Tile> &band : bands_) {
      for (std::span<const Tile> rest(band); !rest.empty();) {
        const int64_t share = divide_up(std::ssize(rest), divide_up(std::ssize(rest), cell_limit));
        uint64_t rows = 0;
        int32_t columns = 0;
        int64_t taken = 0;
        for (; taken < share; ++taken) {
          const uint64_t more_rows = rows | uint64_t{1} << (rest[taken].row >> shift_) % 64;
          const bool opens =
              taken == 0 || rest[taken].column >> shift_ != rest[taken - 1].column >> shift_;
          if (std::popcount(more_rows) + columns + (opens ? 1 : 0) > panel_limit_) break;
          rows = more_rows;
          columns += opens ? 1 : 0;
        }
        visit(rest.first(taken), std::popcount(rows) + columns);
        rest = rest.subspan(taken);
      }
    }
  }

  void add_region(std::span<const Tile> members, Regions &result) const {
    Region region{
        static_cast<int32_t>(result.cells.size()), static_cast<int32_t>(members.size()), 0, 0, {}};
    const auto unit_of = [&](int32_t first_panel, int32_t index) {
      int32_t *lines = region.first_lines;
      const int32_t first_line = (index >> shift_) * panel_;
      const auto panel = std::find(lines + first_panel, lines + region.panels, first_line) - lines;
      if (panel == region.panels) lines[region.panels++] = first_line;
      return static_cast<uint8_t>((panel * panel_ + index * side_ - first_line) / unit_lines);
    };
    // By row, so that a warp keeps the left factor's fragments from one cell to the next.
    std::vector<Tile> by_row(members.begin(), members.end());
    std::ranges::stable_sort(by_row, {}, &Tile::row);
    for (const Tile &cell : by_row) unit_of(0, cell.row);
    region.left_panels = region.panels;
    for (const Tile &cell : members) unit_of(region.left_panels, cell.column);
    for (const Tile &cell : by_row) {
      result.cells.push_back({unit_of(0, cell.row), unit_of(region.left_panels, cell.column)});
      const int32_t *places = cells_.places_of(cell);
      result.places.insert(result.places.end(), places, places + cells_.tiles_in_cell);
    }
    result.panels += region.panels;
    result.most_panels = std::max(result.most_panels, region.panels);
    result.regions.push_back(region);
  }

 private:
  const Cells &cells_;
  int32_t side_, panel_;
  int shift_;  // from cells to panels
  int32_t panel_limit_;
  std::vector<std::vector<Tile>> bands_;
};

}  // namespace

Regions make_regions(const Cells &cells, int32_t line_limit, int32_t multiprocessors) {
  const int32_t side = cells.squares.side;
  const int32_t panel = panel_lines_for(side);
  const int64_t count = std::ssize(cells.squares.list);
  const int64_t most_cells = region_warps * sums_of_a_warp / (side * side);
  const int64_t waves = divide_up(count, most_cells * multiprocessors);
  const int64_t least_cells = std::max<int64_t>(4, divide_up(count, waves * multiprocessors));

  // The time is that of the waves, each as long as a mean region takes to load and multiply.
  RegionCutter cutter(cells, panel, line_limit);
  double best_time = 0;
  int32_t best_rows = 0;
  int64_t best_cells = 0;
  for (int32_t rows = 1; rows <= cutter.panel_limit() * 2 / 3; rows += 1 + rows / 4) {
    cutter.sort_bands(rows);
    for (int64_t limit = most_cells; limit >= least_cells; limit -= divide_up(limit, 24)) {
      int64_t regions = 0;
      int64_t work = 0;
      cutter.cut(limit, [&](std::span<const Tile> members, int32_t panels) {
        ++regions;
        work += int64_t{panels} * panel * 8 + std::ssize(members) * side;
      });
      const double time = static_cast<double>(work * divide_up(regions, multiprocessors)) /
                          static_cast<double>(regions);
      if (best_rows == 0 || time < best_time) {
        best_time = time;
        best_rows = rows;
        best_cells = limit;
      }
      if (waves > 8) break;  // The last wave hardly matters.
    }
  }

  Regions result;
  result.cell = side;
  result.panel = panel;
  cutter.sort_bands(best_rows);
  cutter.cut(best_cells, [&](std::span<const Tile> members, int32_t /*panels*/) {
    cutter.add_region(members, result);
  });
  return result;
}

}  // namespace libspla::core
