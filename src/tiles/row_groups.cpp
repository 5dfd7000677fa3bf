#include "tiles/row_groups.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

namespace libspla::core {
namespace {

constexpr int64_t window = 256, words = 8;

// A row's columns, folded into a few words. A clash only makes the order worse.
using Columns = std::array<uint64_t, words>;

// Each group begins with the first row that is left, and then takes the one that suits it best.
void group_window(std::span<int32_t> rows, const std::vector<Columns> &columns,
                  int32_t rows_in_group) {
  const auto of = [&](int32_t row) -> const Columns & { return columns[row % window]; };
  Columns covered{};
  const auto new_less_shared = [&](int32_t row) {
    int count = 0;
    for (int64_t k = 0; k < words; ++k) {
      const uint64_t word = of(row)[k];
      if (word != 0) count += std::popcount(word & ~covered[k]) - std::popcount(word & covered[k]);
    }
    return count;
  };
  for (auto next = rows.begin(); next != rows.end(); ++next) {
    if ((next - rows.begin()) % rows_in_group == 0) {
      covered = {};
    } else {
      auto best = next;
      int least = new_less_shared(*next);
      for (auto other = next + 1; other != rows.end(); ++other) {
        const int count = new_less_shared(*other);
        best = count < least ? other : best;
        least = std::min(least, count);
      }
      std::rotate(next, best, best + 1);
    }
    for (int64_t k = 0; k < words; ++k) covered[k] |= of(*next)[k];
  }
}

}  // namespace

std::vector<int32_t> group_rows(const Tiles &tiles, int32_t rows_in_group) {
  std::vector<int32_t> order(divide_up(tiles.rows, tiles.side));
  std::iota(order.begin(), order.end(), 0);
  for (size_t begin = 0, end = 0; begin < tiles.list.size(); begin = end) {
    end = end_of_band(tiles.list, begin, window);
    std::vector<Columns> columns(window);
    for (const Tile &tile : std::span(tiles.list).subspan(begin, end - begin)) {
      columns[tile.row % window][tile.column / 64 % words] |= uint64_t{1} << tile.column % 64;
    }
    const int64_t first = tiles.list[begin].row / window * window;
    if (first >= std::ssize(order)) break;  // A merged cell's tiles may lie beyond the edge.
    group_window(std::span(order).subspan(first, std::min(window, std::ssize(order) - first)),
                 columns, rows_in_group);
  }
  return order;
}

}  // namespace libspla::core
