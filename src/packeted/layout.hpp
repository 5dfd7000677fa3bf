// The packeted format's bytes, which the GPU kernels and the CPU decoder both read.
//
// Values lie in one array, in steps of 32 slots: one slot for each lane of a warp. A slot that is
// padding holds zero and has no column, so it never meets x. Every row belongs to one of:
//
//   a slice            up to 32 rows for one warp, which gathers x through the cache
//   a resident packet  slices for one block, which first copies a window of x to shared memory
//   a wide packet      thousands of rows for one block, with their entries sorted by column
#pragma once

#include "support/array.hpp"

namespace libspla::core {

inline constexpr int lanes = 32;
inline constexpr int32_t no_column = -1;

// ---- Slices -------------------------------------------------------------------------------------

// How a slice stores its columns.
enum class ColumnCode : uint8_t {
  run,       // a Run for each step, and nothing for each slot
  offset8,   // an int32 base for each step, padded to code_unit; then an offset for each slot
  offset16,  // the same with wider offsets; in both, no_offset is padding
  full       // an int32 for each slot; no_column is padding
};

inline constexpr int code_unit = 32;  // bytes: each slice's codes start on a memory sector

SPLA_HOST_DEVICE constexpr int64_t base_bytes(int64_t steps) {
  return round_up(steps * 4, code_unit);
}

// A step whose lanes have consecutive columns, or all the same one.
struct alignas(8) Run {
  static constexpr int32_t column_limit = 1 << 30;

  int32_t start;  // twice lane 0's column, which may be negative if unused; plus 1 if consecutive
  uint32_t used;  // a bit for each lane

  SPLA_HOST_DEVICE bool uses(int lane) const { return (used & (1U << lane)) != 0; }
  SPLA_HOST_DEVICE int32_t column(int lane) const { return (start >> 1) + (start & 1) * lane; }
};

template <class Offset>
inline constexpr Offset no_offset = static_cast<Offset>(-1);

// Row r of a slice has the lanes from r << lane_shift on.
struct alignas(16) Slice {
  uint32_t first_step;
  uint32_t codes;  // in code_units
  uint32_t row;    // the first row; if listed, a place in the row list; if a piece, the Piece
  uint16_t steps;
  uint8_t rows;
  uint8_t form;

  static constexpr uint8_t form_of(ColumnCode code, bool listed, bool piece, int lane_shift) {
    return static_cast<uint8_t>(static_cast<int>(code) | (listed ? 4 : 0) | (piece ? 8 : 0) |
                                lane_shift << 4);
  }
  SPLA_HOST_DEVICE ColumnCode code() const { return static_cast<ColumnCode>(form & 3); }
  SPLA_HOST_DEVICE bool listed() const { return (form & 4) != 0; }
  SPLA_HOST_DEVICE bool is_piece() const { return (form & 8) != 0; }
  SPLA_HOST_DEVICE bool is_plain() const { return form < 4; }  // a lane a row, in order, whole
  SPLA_HOST_DEVICE int lane_shift() const { return form >> 4; }
};

// Rows too long for one warp are cut into several slices. Piece p leaves row r's sum in partial
// first_partial + p * rows + r, and the partials are added in a fixed order.
struct Piece {
  uint32_t row;      // what Slice::row would be
  uint32_t counter;  // of pieces done; shared by the pieces of these rows
  uint32_t first_partial;
  uint32_t ordinal, count;
};

struct ResidentPacket {
  uint32_t first_slice, slices;
  int32_t first_column, columns;
};

// ---- Wide packets -------------------------------------------------------------------------------

inline constexpr int packet_threads = 1024;

// A thread's slots in each phase: as many as its registers allow.
SPLA_HOST_DEVICE constexpr int phase_slots_per_thread(int64_t value_bytes) {
  return value_bytes > 8 ? 1 : 2;
}

SPLA_HOST_DEVICE constexpr int64_t phase_slots(int64_t value_bytes) {
  return int64_t{phase_slots_per_thread(value_bytes)} * packet_threads;
}

// A slot's code is an accumulator and a column's offset from the base of its step.
inline constexpr int wide_offset_bits = 17;
inline constexpr uint32_t wide_offset_mask = (1U << wide_offset_bits) - 1;
inline constexpr uint32_t wide_padding = ~0U;
inline constexpr int most_accumulators = wide_padding >> wide_offset_bits;

// Its slots come in phases, and within a phase no accumulator repeats. Row first_row + r is the
// sum of the accumulators from row_accumulators[first_mark + r] up to the next mark.
struct WidePacket {
  uint32_t first_step;       // among the values
  uint32_t first_code_step;  // among the wide codes and bases
  uint32_t phases;
  uint32_t first_row, rows;
  uint32_t first_mark;
};

// ---- The whole ----------------------------------------------------------------------------------

// What the kernels need to know besides the arrays.
struct PacketedShape {
  int64_t streamed_slices = 0;  // the slices outside resident packets, which come first
  int64_t resident_packets = 0, wide_packets = 0;
  int64_t counters = 0, partials = 0;
  int32_t largest_window = 0, largest_accumulators = 0;
  // How the streamed slices are launched.
  bool latency_bound = false;  // they are so few that one warp's chain of loads sets the time
  bool start_early = false;
  int32_t warps_per_block = 0;
  int32_t prefetch_slices = 0;  // how far ahead a block fetches into L2; 0: not at all
};

struct PacketedView : PacketedShape {
  const Slice *slices = nullptr;
  const unsigned char *codes = nullptr;
  const int32_t *row_list = nullptr;
  const Piece *pieces = nullptr;
  const ResidentPacket *resident = nullptr;
  const WidePacket *wide = nullptr;
  const uint32_t *wide_codes = nullptr;
  const int32_t *wide_bases = nullptr;
  const uint16_t *row_accumulators = nullptr;

  // The scratch holds the counters, then the partials.
  SPLA_HOST_DEVICE int64_t counter_bytes() const { return round_up(counters * 4, 16); }

  // `row` is Slice::row, or Piece::row for a piece.
  SPLA_HOST_DEVICE int32_t row_of(const Slice &slice, uint32_t row, int within) const {
    return slice.listed() ? row_list[row + within] : static_cast<int32_t>(row) + within;
  }
};

}  // namespace libspla::core
