// What the planners know of the device, and the overrides of SPLA_TUNING.
#pragma once

#include <optional>

#include "plan/backend.hpp"

namespace libspla::core {

enum class Encoding : uint8_t { slices, resident, wide, mixed, automatic };

// How rows become slices, in steps.
struct SliceRule {
  int64_t slice_steps = 0;  // rows get more lanes until their slices are no longer than this
  int64_t piece_steps = 0;

  // A longer slice is cut into pieces.
  SPLA_HOST_DEVICE int64_t longest_slice() const {
    return slice_steps > 2 * piece_steps ? slice_steps : 2 * piece_steps;
  }
};

// What SPLA_TUNING forces on the planner of bundles.
struct BundleOverrides {
  std::optional<bool> used, tall, clustered, panels;
  std::optional<int32_t> lane_shift, warps;
  std::optional<int64_t> piece_entries, window, warp_steps;
};

enum class TilePath : uint8_t { wgmma, mma, plain, automatic };

// What SPLA_TUNING forces on the products of large blocks.
struct TileOverrides {
  TilePath path = TilePath::automatic;
  std::optional<bool> merge;
  std::optional<int32_t> strip_rows, slab, band;
};

struct Tuning {
  static constexpr int64_t most_resident_percent = 95;  // the kernel has shared memory of its own

  int64_t multiprocessors = 0;
  int64_t value_bytes = 0, sum_bytes = 0;
  int64_t stored_bytes = 0;  // of a value, once compressed
  Encoding encoding = Encoding::automatic;
  bool compress = true;

  SliceRule slices;            // what is zero follows from their entries
  bool latency_bound = false;  // see PacketedView
  bool start_early = true;
  int64_t warps_per_block = 8;

  int64_t shared_bytes = 0;
  int64_t resident_percent = 85;

  BundleOverrides bundles;
  TileOverrides tiles;

  SliceRule rule_for(int64_t entries) const;

  // Both leave the gathers and the loads in flight some cache.
  int64_t resident_bytes() const { return shared_bytes * resident_percent / 100; }
  int64_t accumulator_bytes() const { return shared_bytes * 70 / 100; }
};

// For a matrix with this many entries. A bad SPLA_TUNING is an error.
Tuning tuning_for(const DeviceTraits &device, int32_t type, int64_t entries);

// Whether SPLA_TUNING is set. A CPU's packeted plans then take the GPU's layout, to test it there.
bool has_tuning_overrides();

}  // namespace libspla::core
