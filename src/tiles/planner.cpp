#include "tiles/planner.hpp"

#include <algorithm>

namespace libspla::core {
namespace {

constexpr int32_t largest_for_mma = 32, merged_cell = stage_depth;

// With no storage they are only counted.
StripLayouts lay_out(const Tiles &tiles, bool on_hopper, const TileQuestion &question,
                     Storage *storage) {
  const bool is_tall = on_hopper && (tiles.side == 16 || tiles.side == 32);
  int32_t tallest = is_tall ? 256 : 128;
  int32_t lowest = on_hopper == question.on_hopper ? std::max(tiles.side, 32) : tallest;
  if (const auto rows = question.overrides.strip_rows) {
    const auto asked = static_cast<int32_t>(std::bit_floor(static_cast<uint32_t>(*rows)));
    tallest = lowest = std::clamp(asked, lowest, tallest);
  }
  // Hopper's kernel for tiles of 8 reads x with ldmatrix, from rows of 128 bytes alone.
  const auto slab = on_hopper && tiles.side == 8 ? stage_depth : question.overrides.slab;
  StripLayouts layouts{on_hopper, {}};
  for (int32_t rows = tallest; rows >= lowest; rows /= 2) {
    const Strips strips = make_strips(tiles, rows, slab);
    StripView view{rows, strips.counts.slab, strips.slots(),
                   static_cast<int32_t>(strips.counts.strips)};
    if (storage != nullptr) {
      view.strips = storage->copy_of(strips.strips);
      view.patch_rows = storage->copy_of(strips.patch_rows);
      view.stages = storage->copy_of(strips.stages);
      view.places = storage->copy_of(strips.places);
    }
    layouts.heights.push_back({strips.counts, view});
    if (strips.counts.strips >= question.machine.multiprocessors) break;
  }
  return layouts;
}

// cut(most) gives the tiles with the largest side up to `most`.
template <class Cut>
StripPlan plan_strips(const Cut &cut, const TileQuestion &question, Storage *storage) {
  StripPlan plan;
  Tiles tiles = cut(question.on_hopper ? merged_cell : largest_for_mma);
  if (question.on_hopper) {
    plan.hopper = lay_out(tiles, true, question, storage);
  }
  if (tiles.side > largest_for_mma) tiles = cut(largest_for_mma);
  plan.mma = lay_out(tiles, false, question, storage);
  return plan;
}

std::string describe(const StripPlan &plan) {
  if (plan.hopper.empty()) return text("mma.sync on tiles of ", plan.mma.side());
  const int32_t side = plan.hopper.side();
  return text(side == 8 ? "mma.sync" : "wgmma", " and TMA on tiles of ", side);
}

Sweeps best_sweeps(const Cells &cells, int32_t multiprocessors) {
  Sweeps by_columns = make_sweeps(cells, true);
  Sweeps by_rows = make_sweeps(cells, false);
  return std::move(sweep_cycles(by_columns, multiprocessors) <=
                           sweep_cycles(by_rows, multiprocessors)
                       ? by_columns
                       : by_rows);
}

}  // namespace

std::pair<const StripLayout *, TaskShape> StripLayouts::best(const TileWork &work) const {
  std::pair<const StripLayout *, TaskShape> best{};
  for (const StripLayout &layout : heights) {
    const TaskShape shape = best_task_shape(layout.counts, on_hopper, work);
    if (best.first == nullptr || shape.cycles < best.second.cycles) best = {&layout, shape};
  }
  return best;
}

bool ProductTiles::merging_pays(const TileWork &work) const {
  return merged.cycles(work) +
             merging_cycles(cells * merged_cell * merged_cell, work.machine.multiprocessors) <
         in_place.cycles(work);
}

bool suits_tiles(const BsrView &matrix) {
  // Empty strips take room too, which must not dwarf the values.
  constexpr int64_t few_rows = 1 << 16;
  return tile_side(matrix, largest_for_mma) != 0 &&
         matrix.rows <= few_rows + matrix.blocks * matrix.shape.size();
}

ProductTiles plan_product_tiles(const TileQuestion &question, Storage &storage) {
  const BsrView &matrix = question.matrix;
  ProductTiles plan;
  plan.in_place =
      plan_strips([&](int32_t most) { return cut_into_tiles(matrix, tile_side(matrix, most)); },
                  question, &storage);
  plan.description = describe(plan.in_place);

  const int32_t side = tile_side(matrix, merged_cell);
  const std::optional<bool> forced = question.overrides.merge;
  if (!question.finite_inputs || side == merged_cell ||
      !forced.value_or(!question.hint.least_scratch)) {
    return plan;
  }
  const Cells cells = merge_tiles(cut_into_tiles(matrix, side), merged_cell);
  if (std::ssize(cells.squares.list) * merged_cell > most_tile_lines) return plan;
  const auto cut = [&](int32_t most) { return cut_cells(cells, matrix.shape.by_column, most); };
  plan.cells = std::ssize(cells.squares.list);
  plan.merged = plan_strips(cut, question, nullptr);
  if (!forced && !plan.merging_pays({question.hint.columns, 1, question.machine})) {
    plan.cells = 0;
    plan.merged = {};
    return plan;
  }
  plan.merged = plan_strips(cut, question, &storage);
  plan.merged_side = side;
  plan.cell_places = storage.copy_of(cells.places);
  plan.description += "; for many columns, merged for " + describe(plan.merged);
  return plan;
}

SampledTiles plan_sampled_tiles(const TileQuestion &question, Storage &storage) {
  const BsrView &matrix = question.matrix;
  SampledTiles plan;
  plan.region_side = tile_side(matrix, largest_for_mma);
  const Tiles tiles = cut_into_tiles(matrix, plan.region_side);
  const Regions regions = make_regions(merge_tiles(tiles, std::max(tiles.side, unit_lines)),
                                       question.region_lines, question.machine.multiprocessors);
  plan.regions = {regions.cell,
                  regions.panel,
                  static_cast<int32_t>(regions.regions.size()),
                  regions.most_panels,
                  storage.copy_of(regions.regions),
                  storage.copy_of(regions.cells),
                  storage.copy_of(regions.places)};
  plan.description =
      text("mma.sync", question.on_hopper ? " and TMA" : "", " on tiles of ", tiles.side);

  // Sums beyond the stored blocks are dropped, so merging needs no finite inputs here.
  const int32_t side = tile_side(matrix, sweep_cell);
  const std::optional<bool> forced = side == sweep_cell ? true : question.overrides.merge;
  if (!question.on_hopper || !forced.value_or(true)) return plan;
  const Sweeps sweeps = best_sweeps(merge_tiles(cut_into_tiles(matrix, side), sweep_cell),
                                    question.machine.multiprocessors);
  if (!forced && sweep_cycles(sweeps, question.machine.multiprocessors) >
                     region_cycles(regions, question.machine.multiprocessors)) {
    return plan;
  }
  plan.sweep_side = side;
  plan.sweeps = {sweeps.shares_columns, static_cast<int32_t>(sweeps.sweeps.size()),
                 storage.copy_of(sweeps.sweeps), storage.copy_of(sweeps.places)};
  plan.description =
      text(side == sweep_cell ? "" : "merged for ", "wgmma and TMA on tiles of ", sweep_cell);
  return plan;
}

}  // namespace libspla::core
