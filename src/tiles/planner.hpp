// Chooses the tensor-core layouts of a BSR structure, and puts them where the device computes.
#pragma once

#include "packeted/tuning.hpp"
#include "plan/storage.hpp"
#include "tiles/costs.hpp"

namespace libspla::core {

struct TileQuestion {
  BsrView matrix;  // in host memory
  DenseHint hint;
  bool finite_inputs = false;
  TileOverrides overrides;
  bool on_hopper = false;
  TileMachine machine;
  int32_t region_lines = most_region_lines;  // that fit shared memory
};

struct StripLayout {
  StripCounts counts;
  StripView view;
};

// One kernel's layouts. Tall strips load least, and low ones keep the GPU busy with few columns.
struct StripLayouts {
  bool on_hopper = false;
  std::vector<StripLayout> heights;

  bool empty() const { return heights.empty(); }
  int32_t side() const { return heights.front().counts.side; }
  std::pair<const StripLayout *, TaskShape> best(const TileWork &work) const;
};

// On Hopper, the kernel for other GPUs takes the operands that the copy engine cannot read.
struct StripPlan {
  StripLayouts hopper{true, {}}, mma;

  double cycles(const TileWork &work) const {
    return (hopper.empty() ? mma : hopper).best(work).second.cycles;
  }
};

struct ProductTiles {
  StripPlan in_place;
  // Only with finite inputs: the same product from whole cells, which are written each time.
  StripPlan merged;
  int32_t merged_side = 0;  // of the tiles that go into them
  int64_t cells = 0;
  const int32_t *cell_places = nullptr;
  std::string description;

  bool merging_pays(const TileWork &work) const;
};

struct SampledTiles {
  int32_t sweep_side = 0, region_side = 0;  // of their tiles; 0 if there is no such layout
  SweepView sweeps;
  RegionView regions;
  std::string description;
};

// It reads no array.
bool suits_tiles(const BsrView &matrix);

// Both need a matrix that suits tiles, and block.
ProductTiles plan_product_tiles(const TileQuestion &question, Storage &storage);
SampledTiles plan_sampled_tiles(const TileQuestion &question, Storage &storage);

}  // namespace libspla::core
