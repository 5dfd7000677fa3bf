// What the tensor-core kernels read of a BSR structure. See docs/formats.md.
//
// Blocks are cut into square tiles. The values, which stay where the caller has them, are seen as
// lines: the rows of each block in turn, or its columns if it is stored by column. A tile's place
// is its first line, a multiple of 8, plus its number along that line.
#pragma once

#include "support/array.hpp"

namespace libspla::core {

inline constexpr int32_t no_tile = -1;
inline constexpr int32_t most_tiles_along_a_line = 8;
// Of the values and of a dense operand, so that places and padded rows fit 32 bits.
inline constexpr int64_t most_tile_lines = 1 << 30;

SPLA_HOST_DEVICE int32_t first_line_of(int32_t place) { return place & -most_tiles_along_a_line; }
SPLA_HOST_DEVICE int32_t number_in_line(int32_t place) {
  return place & (most_tiles_along_a_line - 1);
}

// ---- Strips, for op(A) x
// -------------------------------------------------------------------------

// A strip is some rows of op(A), whose sums a thread block keeps in registers. Each of its stages
// takes 64 rows of x, as one slab or two, and every tile of the strip that meets them.
inline constexpr int32_t stage_depth = 64, patch_side = 16;

struct StripSpan {
  int32_t first_patch, first_stage, stages;  // at least one stage
};

struct Stage {
  int32_t slabs[2];  // their first rows in x, or no_tile
  // A bit for each slot that has a tile. Slots go along the stage's depth, and then down.
  uint64_t present[2];
};

struct StripView {
  int32_t rows = 0;   // of a strip
  int32_t slab = 0;   // its rows: 32 or 64
  int32_t slots = 0;  // of a stage
  int32_t count = 0;
  const StripSpan *strips = nullptr;  // the longest first
  const int32_t *patch_rows =
      nullptr;  // where each 16 rows of a strip begin in op(A), or beyond it
  const Stage *stages = nullptr;
  const int32_t *places = nullptr;  // for each slot of each stage
};

// ---- Sweeps and regions, for the sampled product
// -------------------------------------------------

// A sweep is two halves of four cells of 64 x 64, whose sums a thread block keeps in registers. The
// cells of a half share their rows.
inline constexpr int32_t sweep_cell = 64, cells_in_half = 4;

struct Sweep {
  // The first line of each factor's panels, or no_tile. If the halves share their rows, they are
  // one of the left factor and eight of the right one; if their columns, two and four.
  int32_t panels[1 + 2 * cells_in_half];
};

struct SweepView {
  bool shares_columns = false;
  int32_t count = 0;
  const Sweep *sweeps = nullptr;
  const int32_t *places = nullptr;  // for each tile of each cell of each half, row by row

  SPLA_HOST_DEVICE int32_t left_panels() const { return shares_columns ? 2 : 1; }
  SPLA_HOST_DEVICE int32_t panels() const { return shares_columns ? 6 : 9; }
};

// A region is any cells of 16 x 16 or 32 x 32 that need few lines of the factors between them. It
// loads those as panels, and deals the cells to its warps in equal runs.
inline constexpr int32_t region_depth = 32, unit_lines = 16, most_region_lines = 1152;
inline constexpr int32_t region_warps = 16, sums_of_a_warp = 2048;

// Cells of 16 take wide panels, since runs of 32 bytes load slowly.
SPLA_HOST_DEVICE constexpr int32_t panel_lines_for(int32_t cell) { return cell == 16 ? 64 : 32; }

struct Region {
  int32_t first_cell, cells;
  int32_t left_panels, panels;
  int32_t first_lines[most_region_lines / 32];  // those of the left factor come first
};

// Where a cell's lines of each factor begin among the region's, in units.
struct CellUnits {
  uint8_t left, right;
};

struct RegionView {
  int32_t cell = 0, panel = 0;  // in lines
  int32_t count = 0;
  int32_t panels = 0;  // of the region that has most
  const Region *regions = nullptr;
  const CellUnits *cells = nullptr;
  const int32_t *places = nullptr;  // for each tile of each cell, row by row
};

}  // namespace libspla::core
