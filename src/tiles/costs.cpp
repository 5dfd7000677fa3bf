#include "tiles/costs.hpp"

#include <algorithm>

namespace libspla::core {
namespace {

constexpr double bytes_a_cycle = 40;  // from L2, with every multiprocessor loading
constexpr double products_a_cycle = 2048;

double ratio(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

double waves_of(int64_t tasks, int64_t at_once) {
  return static_cast<double>(divide_up(tasks, at_once));
}

// Of one tile with `width` columns. Small tiles are bound by shared memory or by issuing.
double tile_cycles(int32_t side, bool on_hopper, int32_t width) {
  const double at_full_rate = side * side * width / products_a_cycle;
  if (!on_hopper) return at_full_rate * (side == 8 ? 5 : 3);
  return at_full_rate * (side == 64 ? 1.1 : side == 32 ? 1.7 : side == 16 ? 2.6 : 4.5);
}

double cycles_of(const StripCounts &strips, bool on_hopper, const TileWork &work, TaskShape shape) {
  constexpr double least_for_stage = 300, start_of_task = 1500, forming_cluster = 700;
  const int32_t width = shape.width;
  const int32_t together = shape.twins ? 2 : 1;
  const double tiles = ratio(strips.tiles, strips.stages);
  const double loaded = ratio(strips.slabs * strips.slab, strips.stages) * width +
                        tiles * strips.side * strips.side / together;
  const double loading = 2 * loaded / bytes_a_cycle;
  const double multiplying = tiles * tile_cycles(strips.side, on_hopper, width);
  // The two never overlap in full.
  const double stage =
      (std::max({least_for_stage, loading, multiplying}) + loading / 8) / shape.parts;
  const double ends = start_of_task + 2.0 * strips.rows * width / shape.parts / bytes_a_cycle;
  const int64_t tasks =
      strips.strips * round_up(divide_up(work.columns, width), together) * work.batches;
  return (shape.parts * together > 1 ? forming_cluster : 0) +
         std::max(waves_of(tasks, work.machine.multiprocessors) *
                      (ratio(strips.stages, strips.strips) * stage + ends),
                  static_cast<double>(strips.most_stages) * stage + ends);
}

}  // namespace

TaskShape best_task_shape(const StripCounts &strips, bool on_hopper, const TileWork &work) {
  TaskShape best{128, 1, false, 0};
  best.cycles = cycles_of(strips, on_hopper, work, best);
  if (!on_hopper) return best;
  const auto consider = [&](int32_t width, int32_t parts, bool twins) {
    TaskShape other{width, parts, twins, 0};
    other.cycles = cycles_of(strips, on_hopper, work, other);
    if (other.cycles < best.cycles) best = other;
  };
  const int32_t widest = strips.side == 16 || strips.side == 32 ? 128 : 256;
  const bool has_twins = 2 * work.machine.clusters[0] + 1 >= work.machine.multiprocessors;
  for (int32_t width = 128; width <= widest && width < 2 * work.columns; width *= 2) {
    consider(width, 1, false);
    if (has_twins && work.columns > width) consider(width, 1, true);
  }
  if (strips.rows > 128) return best;  // The kernels for 64 columns take no more.
  consider(64, 1, false);
  int32_t parts = 2;
  for (const int32_t clusters : work.machine.clusters) {
    if (strips.strips * divide_up(work.columns, 64) * work.batches > clusters) break;
    consider(64, parts, false);
    parts *= 2;
  }
  return best;
}

double merging_cycles(int64_t merged_values, int32_t multiprocessors) {
  constexpr double launch = 4000;
  constexpr double values_a_cycle = 6;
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
  const double loading =
      ratio(regions.panels, count) * 2 * regions.panel * stage_depth / bytes_a_cycle;
  const double multiplying =
      ratio(std::ssize(regions.cells), count) * (regions.cell == 16 ? 24 : 76);
  return waves_of(count, multiprocessors) * (std::max(loading, multiplying) + loading / 8);
}

}  // namespace libspla::core
