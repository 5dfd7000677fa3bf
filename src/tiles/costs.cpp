#include "tiles/costs.hpp"

#include <algorithm>

namespace libspla::core {
namespace {

constexpr double bytes_a_cycle = 38;  // from L2, with every multiprocessor loading
constexpr double products_a_cycle = 2048;

double ratio(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

double waves_of(int64_t tasks, int64_t at_once) {
  return static_cast<double>(divide_up(tasks, at_once));
}

// Of one tile with `width` columns. Small tiles are bound by shared memory or by issuing.
double tile_cycles(int32_t side, bool wgmma, int32_t width) {
  const double at_full_rate = side * side * width / products_a_cycle;
  if (!wgmma) return at_full_rate * (side == 8 ? 4 : 2.2);
  return at_full_rate * (side == 64 ? 1.1 : side == 32 ? 1.9 : 3.2);
}

double cycles_at_width(const StripCounts &strips, bool wgmma, const TileWork &work, int32_t width) {
  constexpr double least_for_stage = 200;
  constexpr double start_of_task = 1500;
  const double tiles = ratio(strips.tiles, strips.stages);
  const double loaded =
      ratio(strips.slabs * strips.slab, strips.stages) * width + tiles * strips.side * strips.side;
  const double stage = std::max({least_for_stage, 2 * loaded / bytes_a_cycle,
                                 tiles * tile_cycles(strips.side, wgmma, width)});
  const double ends = start_of_task + 2.0 * strips.rows * width / bytes_a_cycle;
  const int64_t tasks = strips.strips * divide_up(work.columns, width) * work.batches;
  return std::max(
      waves_of(tasks, work.multiprocessors) * (ratio(strips.stages, strips.strips) * stage + ends),
      static_cast<double>(strips.most_stages) * stage + ends);
}

}  // namespace

int32_t task_width(const StripCounts &strips, bool wgmma, const TileWork &work) {
  if (!wgmma) return 128;
  int32_t best = 64;
  for (int32_t width = 128; width <= (strips.side == 64 ? 256 : 128); width *= 2) {
    if (cycles_at_width(strips, wgmma, work, width) < cycles_at_width(strips, wgmma, work, best)) {
      best = width;
    }
  }
  return best;
}

double strip_cycles(const StripCounts &strips, bool wgmma, const TileWork &work) {
  return cycles_at_width(strips, wgmma, work, task_width(strips, wgmma, work));
}

double merging_cycles(int64_t merged_values, int32_t multiprocessors) {
  constexpr double launch = 4000;
  constexpr double values_a_cycle = 4;
  return launch + ratio(merged_values, multiprocessors) / values_a_cycle;
}

double sweep_cycles(const Sweeps &sweeps, int32_t multiprocessors) {
  const int64_t count = std::ssize(sweeps.sweeps);
  const double loading = ratio(sweeps.panels, count) * 2 * sweep_cell * stage_depth / bytes_a_cycle;
  return waves_of(count, multiprocessors) *
         std::max(loading, 2 * cells_in_half * tile_cycles(sweep_cell, true, stage_depth));
}

double region_cycles(const Regions &regions, int32_t multiprocessors) {
  const int64_t count = std::ssize(regions.regions);
  const double loading = ratio(regions.units, count) * 2 * unit_lines * stage_depth / bytes_a_cycle;
  const double multiplying =
      ratio(std::ssize(regions.cells), count) * (regions.cell == 16 ? 24 : 60);
  return waves_of(count, multiprocessors) * (std::max(loading, multiplying) + loading / 4);
}

}  // namespace libspla::core
