// Every tensor-core layout names each tile of each block once, at its own position.
#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <span>

#include "small_gpu.hpp"
#include "support/catch.hpp"
#include "tiles/planner.hpp"

namespace planning {
namespace {

// A tile's first row and column, and its first value.
using Found = std::vector<std::array<int64_t, 3>>;

struct Blocks {
  std::vector<int32_t> offsets{0}, indices, places;
  BsrView view;

  Blocks(BlockShape shape, int32_t block_rows, int32_t block_columns, int percent, bool repeats) {
    std::mt19937 random(percent);
    for (int32_t row = 0; row < block_rows; ++row) {
      for (int32_t column = 0; column < block_columns; ++column) {
        if (row == 1 || static_cast<int>(random() % 100) >= percent) continue;
        indices.insert(indices.end(), repeats ? 1 + random() % 3 : 1, column);
      }
      offsets.push_back(static_cast<int32_t>(indices.size()));
    }
    places.resize(indices.size());
    std::iota(places.begin(), places.end(), 0);
    std::shuffle(places.begin(), places.end(), random);
    view = {int64_t{block_rows} * shape.rows,
            int64_t{block_columns} * shape.columns,
            shape,
            block_rows,
            std::ssize(indices),
            offsets.data(),
            indices.data(),
            places.data()};
  }

  int64_t first_value(int32_t place, int32_t side) const {
    const int64_t line = view.shape.by_column ? view.shape.rows : view.shape.columns;
    return first_line_of(place) * line + int64_t{number_in_line(place)} * side;
  }

  bool has_tiles(Found found, int32_t side) const {
    const BlockShape shape = view.shape;
    Found expected;
    for (int64_t row = 0; row < view.block_rows; ++row) {
      for (int32_t k = offsets[row]; k < offsets[row + 1]; ++k) {
        for (int32_t i = 0; i < shape.rows; i += side) {
          for (int32_t j = 0; j < shape.columns; j += side) {
            expected.push_back(
                {row * shape.rows + i, int64_t{indices[k]} * shape.columns + j,
                 places[k] * shape.size() + i * shape.row_stride() + j * shape.column_stride()});
          }
        }
      }
    }
    std::ranges::sort(expected);
    std::ranges::sort(found);
    return found == expected;
  }

  void add_cell(Found &found, const int32_t *cell_places, int32_t cell, int32_t side, int64_t row,
                int64_t column) const {
    for (int32_t i = 0; i < cell; i += side) {
      for (int32_t j = 0; j < cell; j += side) {
        const int32_t place = *cell_places++;
        if (place != no_tile) found.push_back({row + i, column + j, first_value(place, side)});
      }
    }
  }
};

template <class Visit>
void for_each_tile(const StripLayout &layout, const Visit &visit) {
  const StripView &view = layout.view;
  const int32_t side = layout.counts.side;
  bool keeps_rules = true;
  for (const StripSpan &strip : std::span(view.strips, view.count)) {
    keeps_rules = keeps_rules && strip.stages > 0;
    for (int64_t index = strip.first_stage; index < strip.first_stage + strip.stages; ++index) {
      const Stage &stage = view.stages[index];
      keeps_rules =
          keeps_rules && std::popcount(stage.present[0]) + std::popcount(stage.present[1]) <=
                             layout.counts.most_tiles;
      for (int32_t slot = 0; slot < view.slots; ++slot) {
        const int32_t place = view.places[index * view.slots + slot];
        const bool present = (stage.present[slot / 64] >> slot % 64 & 1) != 0;
        keeps_rules = keeps_rules && present == (place != no_tile);
        const int32_t inner = slot * side % stage_depth;
        if (!present) continue;
        const int32_t row = slot * side / stage_depth * side;
        visit(view.patch_rows[strip.first_patch + row / patch_side] + row % patch_side,
              stage.slabs[inner / view.slab] + inner % view.slab, place);
      }
    }
  }
  CHECK(keeps_rules);
  CHECK(view.count * int64_t{view.rows} == layout.counts.strips * layout.counts.rows);
}

void check_product(const Blocks &blocks, const ProductTiles &plan) {
  for (const StripLayouts *layouts : {&plan.in_place.hopper, &plan.in_place.mma}) {
    for (const StripLayout &layout : layouts->heights) {
      Found found;
      for_each_tile(layout, [&](int32_t row, int32_t column, int32_t place) {
        found.push_back({row, column, blocks.first_value(place, layout.counts.side)});
      });
      CHECK(blocks.has_tiles(found, layout.counts.side));
    }
  }
  for (const StripLayout &layout : plan.merged.hopper.heights) {
    const int64_t across = stage_depth / plan.merged_side;
    Found found;
    for_each_tile(layout, [&](int32_t row, int32_t column, int32_t place) {
      blocks.add_cell(found, plan.cell_places + place / stage_depth * across * across, stage_depth,
                      plan.merged_side, row, column);
    });
    CHECK(blocks.has_tiles(found, plan.merged_side));
  }
}

void check_regions(const Blocks &blocks, const RegionView &view, int32_t side, int32_t line_limit) {
  const int64_t across = view.cell / side;
  Found found;
  for (const Region &region : std::span(view.regions, view.count)) {
    REQUIRE(region.panels <= std::min(view.panels, line_limit / view.panel));
    REQUIRE(region.cells * view.cell * view.cell <= region_warps * sums_of_a_warp);
    for (int32_t cell = region.first_cell; cell < region.first_cell + region.cells; ++cell) {
      const CellUnits units = view.cells[cell];
      const int32_t left = units.left * unit_lines;
      const int32_t right = units.right * unit_lines;
      if (left / view.panel >= region.left_panels || right / view.panel < region.left_panels)
        continue;
      blocks.add_cell(found, view.places + cell * across * across, view.cell, side,
                      region.first_lines[left / view.panel] + left % view.panel,
                      region.first_lines[right / view.panel] + right % view.panel);
    }
  }
  CHECK(blocks.has_tiles(found, side));
}

void check_sweeps(const Blocks &blocks, bool shares_columns) {
  const int32_t side = tile_side(blocks.view, sweep_cell);
  const Cells cells = merge_tiles(cut_into_tiles(blocks.view, side), sweep_cell);
  const Sweeps sweeps = make_sweeps(cells, shares_columns);
  const int32_t *places = sweeps.places.data();
  Found found;
  for (const Sweep &sweep : sweeps.sweeps) {
    for (int32_t cell = 0; cell < 2 * cells_in_half; ++cell, places += cells.tiles_in_cell) {
      blocks.add_cell(found, places, sweep_cell, side,
                      sweep.panels[shares_columns ? cell / cells_in_half : 0],
                      sweep.panels[shares_columns ? 2 + cell % cells_in_half : 1 + cell]);
    }
  }
  CHECK(blocks.has_tiles(found, side));
}

TileQuestion question_for(const Blocks &blocks) {
  return {blocks.view, {4096}, true, {}, true, {132, {66, 32, 16}}};
}

TEST_CASE("strips, regions and sweeps hold every tile once", "[layout][tiles]") {
  const BlockShape shapes[] = {{8, 8},     {16, 16, true}, {32, 32},       {64, 64, true},
                               {128, 128}, {24, 24},       {16, 64, true}, {256, 64}};
  for (const BlockShape shape : shapes) {
    for (const int percent : {12, 60, 100}) {
      INFO(shape.rows << " x " << shape.columns << ", " << percent << "%");
      const Blocks blocks(shape, 700 / shape.rows + 3, 500 / shape.columns + 6, percent,
                          percent == 60);
      SmallGpu gpu;
      Storage storage(gpu.backend(), nullptr);
      TileQuestion question = question_for(blocks);
      question.overrides.merge = true;
      question.machine.multiprocessors = percent == 12 ? 2 : 132;
      question.region_lines = percent == 100 ? most_region_lines : 512;
      check_product(blocks, plan_product_tiles(question, storage));
      const SampledTiles sampled = plan_sampled_tiles(question, storage);
      check_regions(blocks, sampled.regions, sampled.region_side, question.region_lines);
      check_sweeps(blocks, false);
      check_sweeps(blocks, true);
    }
  }
}

TEST_CASE("each duplicate of a block takes a slab", "[layout][tiles]") {
  Tiles tiles{16, 16, {}};
  for (int32_t block = 0; block < 100000; ++block) tiles.list.push_back({0, 1, block * 16});
  const Strips strips = make_strips(tiles, 32, 32);
  CHECK(strips.counts.stages == 50000);
  CHECK(strips.counts.most_tiles == 2);
}

TEST_CASE("tiles merge only where that is allowed and pays", "[choice][tiles]") {
  SmallGpu gpu;
  Storage storage(gpu.backend(), nullptr);
  const Blocks dense({8, 8}, 256, 256, 70, false);
  const Blocks sparse({32, 32}, 256, 256, 5, false);
  TileQuestion question = question_for(dense);
  CHECK(plan_product_tiles(question, storage).cells == 32 * 32);
  CHECK(plan_sampled_tiles(question, storage).sweep_side == 8);
  question.finite_inputs = false;
  question.overrides.merge = true;
  CHECK(plan_product_tiles(question, storage).cells == 0);
  CHECK(plan_product_tiles(question_for(sparse), storage).cells == 0);
  CHECK(plan_sampled_tiles(question_for(sparse), storage).sweep_side == 0);
}

TEST_CASE("few columns still fill the GPU", "[choice][tiles]") {
  SmallGpu gpu;
  Storage storage(gpu.backend(), nullptr);
  const Blocks blocks({32, 32}, 128, 128, 50, false);
  const TileQuestion question = question_for(blocks);
  const StripLayouts layouts = plan_product_tiles(question, storage).in_place.hopper;
  const auto [for_few, few] = layouts.best({64, 1, question.machine});
  CHECK(for_few->counts.strips * few.parts == 128);
  const auto [for_many, many] = layouts.best({8192, 1, question.machine});
  CHECK(for_many->counts.rows == 256);
  CHECK(many.parts == 1);
}

TEST_CASE("partial edges, odd blocks and mostly empty matrices have no tiles", "[choice][tiles]") {
  Blocks blocks({32, 48}, 4, 4, 100, false);
  CHECK(tile_side(blocks.view, 64) == 16);
  blocks.view.columns -= 8;
  CHECK(tile_side(blocks.view, 64) == 0);
  Blocks mostly_empty({8, 8}, 4, 4, 100, false);
  CHECK(suits_tiles(mostly_empty.view));
  mostly_empty.view.rows = 1 << 26;
  CHECK_FALSE(suits_tiles(mostly_empty.view));
  CHECK(tile_side(Blocks({12, 12}, 4, 4, 100, false).view, 64) == 0);
  CHECK(tile_side(Blocks({8, 128}, 4, 4, 100, false).view, 64) == 0);
}

}  // namespace
}  // namespace planning
