// What the packet planner knows of the device, and the overrides of SPLA_TUNING.
#pragma once

#include "plan/backend.hpp"

namespace libspla::core {

enum class Encoding : uint8_t { slices, resident, wide, mixed, automatic };

struct Tuning {
  int64_t multiprocessors = 0;
  int64_t value_bytes = 0, sum_bytes = 0;
  int64_t shared_bytes = 0;
  int64_t accumulator_bytes = 0;  // less than shared_bytes, to leave the gathers some cache
  Encoding encoding = Encoding::automatic;

  int64_t slice_steps = 0;  // rows get more lanes until their slices have at most this many steps
  int64_t piece_steps = 0;
  int64_t longest_slice = 0;   // in steps; a longer one is cut into pieces
  bool latency_bound = false;  // see PacketedShape
  bool start_early = true;
  int64_t warps_per_block = 0;
};

// For a matrix with this many entries. A bad SPLA_TUNING is an error.
Tuning tuning_for(const DeviceTraits &device, int32_t type, int64_t entries);

}  // namespace libspla::core
