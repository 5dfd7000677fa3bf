// The packeted format's bytes on a CPU. They are the same for every instruction set.
//
// A packet is consecutive rows, for one thread. It is a list of slices, each of which adds 16
// lanes' sums to their rows. A row may be in several slices, or in none. A step gives each lane at
// most one entry. Values lie in the order of steps and lanes, with no padding between them.
//
// A slice is a SliceHead and then, in 16-bit words:
//
//   runs       for each step a 32-bit column and a mask. Lane i, if its bit is set, has that column
//              plus i. A mask of zero gives the one column to all the lanes.
//   near, far  for each step, 16 offsets from `base`, of 16 or 32 bits. Past the full steps, a
//              count of the lanes with an entry comes first; the other offsets are zero.
//   ahead      nothing, and no sums. It names `steps` cache lines of x from `base` on, which the
//              next slices would otherwise wait for one at a time.
//   listed     finally each lane's row. A lane with no entry repeats another's.
#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "packeted/layout.hpp"

namespace libspla::core::cpu {

inline constexpr int slice_lanes = 16;
inline constexpr unsigned all_lanes = 0xffff;
inline constexpr int dictionary_places = 16;

inline constexpr int64_t line_bytes = 64;
// What one array can count on in a core's own cache.
inline constexpr int64_t cached_bytes = 512 << 10;

// The sums of a packet of up to this many rows fit the stack. Only scattered rows, which are cut
// into panels of columns so that x stays in the cache, make taller ones.
inline constexpr int short_packet_rows = 1024;
inline constexpr int tall_packet_rows = 65536;

enum class Columns : uint8_t { runs, near, far, ahead };
enum class Rows : uint8_t { consecutive, listed, single };

struct SliceHead {
  int32_t base;
  uint16_t row;  // within the packet; unused if they are listed
  uint16_t steps, full_steps;
  Columns columns;
  Rows rows;
};

inline constexpr int head_words = sizeof(SliceHead) / sizeof(uint16_t);
inline constexpr int run_words = 3;

struct Packet {
  int64_t first_word, first_value;
  int32_t first_row, rows, slices;
};

struct PacketsView {
  const Packet *packets = nullptr;
  int64_t count = 0;
  int64_t rows = 0, entries = 0;
  bool any_tall = false;
  const uint16_t *words = nullptr;
  // The array of values has slice_lanes more than the entries, so that any step can load that many.
  ValueCode value_code = ValueCode::plain;
  const void *dictionary = nullptr;  // dictionary_places values; the first is a single value
};

template <class T>
[[gnu::always_inline]] inline T read_at(const void *address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

}  // namespace libspla::core::cpu
