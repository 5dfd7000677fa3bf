#include "tiles/strips.hpp"

#include <algorithm>

#include "tiles/row_groups.hpp"

namespace libspla::core {
namespace {

constexpr int32_t narrow_slab = stage_depth / 2;

// `bands` holds each strip's tiles by column.
int32_t choose_slab(const std::vector<std::vector<Tile>> &bands, int32_t side) {
  if (side > narrow_slab) return stage_depth;
  const auto rows_loaded = [&](int32_t slab) {
    int64_t rows = 0;
    for (const std::vector<Tile> &band : bands) {
      for (size_t k = 0; k < band.size(); ++k) {
        const bool opens =
            k == 0 || band[k].column * side / slab != band[k - 1].column * side / slab;
        rows += opens ? slab : 0;
      }
    }
    return rows;
  };
  // Narrow slabs take more copies, and of column-major x only half a cache line.
  return rows_loaded(narrow_slab) * 16 < rows_loaded(stage_depth) * 15 ? narrow_slab : stage_depth;
}

class StripWriter {
 public:
  explicit StripWriter(Strips &result) : result_(result), counts_(result.counts) {}

  void add_strip(int32_t first_row, const std::vector<Tile> &band) {
    const auto first_stage = static_cast<int32_t>(result_.stages.size());
    open_stage();
    // A tile's duplicates follow it, and each goes into a later pass through the columns.
    std::vector<std::vector<Tile>> passes;
    for (size_t k = 0, pass = 0; k < band.size(); ++k) {
      const bool repeats =
          k > 0 && band[k].row == band[k - 1].row && band[k].column == band[k - 1].column;
      pass = repeats ? pass + 1 : 0;
      passes.resize(std::max(passes.size(), pass + 1));
      passes[pass].push_back(band[k]);
    }
    for (const std::vector<Tile> &pass : passes) {
      int32_t slab = no_tile;
      for (const Tile &tile : pass) {
        const int32_t its_slab = tile.column * counts_.side / counts_.slab * counts_.slab;
        if (its_slab != slab) open_slab(slab = its_slab);
        put(tile, first_row, slab);
      }
    }
    const auto stages = static_cast<int32_t>(result_.stages.size()) - first_stage;
    result_.strips.push_back({first_row / patch_side, first_stage, stages});
    counts_.most_stages = std::max<int64_t>(counts_.most_stages, stages);
  }

 private:
  void open_stage() {
    result_.stages.push_back({{no_tile, no_tile}, {0, 0}});
    result_.places.resize(result_.places.size() + result_.slots(), no_tile);
    slabs_ = tiles_ = 0;
  }

  void open_slab(int32_t first_row) {
    if (slabs_ * counts_.slab == stage_depth) open_stage();
    result_.stages.back().slabs[slabs_++] = first_row;
    ++counts_.slabs;
  }

  void put(const Tile &tile, int32_t first_row, int32_t slab) {
    const int32_t side = counts_.side;
    const int32_t slot = (tile.row - first_row / side) * (stage_depth / side) + tile.column +
                         ((slabs_ - 1) * counts_.slab - slab) / side;
    result_.places[result_.places.size() - result_.slots() + slot] = tile.place;
    result_.stages.back().present[slot / 64] |= uint64_t{1} << slot % 64;
    counts_.most_tiles = std::max(counts_.most_tiles, ++tiles_);
  }

  Strips &result_;
  StripCounts &counts_;
  int32_t slabs_ = 0, tiles_ = 0;  // of the open stage
};

Strips in_given_order(const Tiles &tiles, int32_t rows, std::optional<int32_t> slab) {
  const int32_t band_rows = rows / tiles.side;
  std::vector<std::vector<Tile>> bands(divide_up(tiles.rows, rows));
  for (size_t begin = 0, end = 0; begin < tiles.list.size(); begin = end) {
    end = end_of_band(tiles.list, begin, band_rows);
    const size_t band = tiles.list[begin].row / band_rows;
    // A merged cell at the edge has tiles that lie wholly beyond it.
    if (band < bands.size()) bands[band] = sorted_by_column(tiles.list, begin, end);
  }

  Strips result;
  result.counts = {.side = tiles.side,
                   .rows = rows,
                   .slab = slab ? std::max(*slab, tiles.side) : choose_slab(bands, tiles.side),
                   .strips = std::ssize(bands),
                   .tiles = std::ssize(tiles.list)};
  StripWriter writer(result);
  for (size_t band = 0; band < bands.size(); ++band) {
    writer.add_strip(static_cast<int32_t>(band) * rows, bands[band]);
  }
  result.counts.stages = std::ssize(result.stages);
  std::ranges::stable_sort(result.strips, std::greater{}, &StripSpan::stages);
  for (int64_t row = 0; row < result.counts.strips * rows; row += patch_side) {
    result.patch_rows.push_back(static_cast<int32_t>(row));
  }
  return result;
}

Strips in_groups(const Tiles &tiles, int32_t rows, std::optional<int32_t> slab) {
  const std::vector<int32_t> order = group_rows(tiles, rows / tiles.side);
  Tiles moved{tiles.side, tiles.rows, {}};
  moved.list.reserve(tiles.list.size());
  for (int32_t position = 0; position < std::ssize(order); ++position) {
    const int32_t row = order[position];
    for (auto tile = std::ranges::lower_bound(tiles.list, row, {}, &Tile::row);
         tile != tiles.list.end() && tile->row == row; ++tile) {
      moved.list.push_back({position, tile->column, tile->place});
    }
  }
  Strips result = in_given_order(moved, rows, slab);
  for (int32_t &row : result.patch_rows) {
    if (row / tiles.side < std::ssize(order))
      row = order[row / tiles.side] * tiles.side + row % tiles.side;
  }
  return result;
}

}  // namespace

Strips make_strips(const Tiles &tiles, int32_t rows, std::optional<int32_t> slab) {
  Strips given = in_given_order(tiles, rows, slab);
  const auto loaded = [](const Strips &strips) { return strips.counts.slabs * strips.counts.slab; };
  // Where a strip's rows share each load fully, or four ways, no order spares much.
  const int64_t most_loaded = given.counts.tiles * tiles.side;
  if (tiles.side < patch_side || loaded(given) * std::min(rows / tiles.side, 4) <= most_loaded)
    return given;
  Strips grouped = in_groups(tiles, rows, slab);
  return std::move(loaded(grouped) * 32 < loaded(given) * 31 ? grouped : given);
}

}  // namespace libspla::core
