// One warp's work on slices, wherever x is.
//
// Layout  See packeted/layout.hpp.
// Work    A lane takes one slot of each step. Steps go in batches: all their codes and values are
//         asked for, then all their x, so that a batch waits for memory twice and not once a step.
// Holds   Padding multiplies zero by zero. The last piece of a row to arrive, found by an integer
//         counter, adds all the pieces in a fixed order and sets the counter back to zero.
#pragma once

#include "cuda/loads.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {

// Each reads one kind of ColumnCode: `load` only asks memory, and `column` uses the answer. A Raw{}
// stands for a step beyond the last, which is never decoded.
struct RunCodes {
  using Raw = Run;
  const Run *runs;

  __device__ RunCodes(const unsigned char *codes, int /*steps*/)
      : runs(reinterpret_cast<const Run *>(codes)) {}
  __device__ Raw load(int step) const { return load_cached(runs + step); }
  __device__ static int32_t column(Raw run) { return run.column(lane_index()); }
};

template <class Offset>
struct OffsetCodes {
  struct Raw {
    int32_t base;
    uint32_t offset;
  };
  const int32_t *bases;
  const Offset *offsets;

  __device__ OffsetCodes(const unsigned char *codes, int steps)
      : bases(reinterpret_cast<const int32_t *>(codes)),
        offsets(reinterpret_cast<const Offset *>(codes + base_bytes(steps)) + lane_index()) {}
  __device__ Raw load(int step) const {
    return {__ldg(bases + step), __ldcs(offsets + step * lanes)};
  }
  __device__ static int32_t column(Raw raw) { return offset_column<Offset>(raw.base, raw.offset); }
};

struct FullCodes {
  using Raw = int32_t;
  const int32_t *columns;

  __device__ FullCodes(const unsigned char *codes, int /*steps*/)
      : columns(reinterpret_cast<const int32_t *>(codes) + lane_index()) {}
  __device__ Raw load(int step) const { return __ldcs(columns + step * lanes); }
  __device__ static int32_t column(Raw raw) { return raw; }
};

// Gather maps a column to its element of x.
template <class T, class Gather, int Batch>
struct SliceWalk {
  const PacketedView &view;
  const T *values;
  const Gather &gather;
  const Output<T> &output;
  void *scratch;

  // The slices from `first` up to `end`, `stride` apart.
  __device__ __forceinline__ void multiply(int64_t first, int64_t end, int stride) const {
    if (first >= end) return;
    const Slice *place = view.slices + first;
    Slice next = load_cached(place);
#pragma unroll 1
    for (int left = static_cast<int>(end - first); left > 0; left -= stride) {
      const Slice slice = next;
      place += stride;
      if (left > stride) next = load_cached(place);
      multiply(slice);
    }
  }

 private:
  // At least Certain of the Steps exist.
  template <int Steps, int Certain, class Codes>
  __device__ __forceinline__ void add_batch(const Codes &codes, const T *own_values, int first,
                                            int count, Sum<T> &sum) const {
    typename Codes::Raw raw[Steps];
    T factors[Steps];
    T gathered[Steps];
#pragma unroll
    for (int step = 0; step < Steps; ++step) {
      const bool exists = step < Certain || step < count;
      raw[step] = exists ? codes.load(first + step) : typename Codes::Raw{};
      factors[step] = exists ? load_streaming(own_values + (first + step) * lanes) : T{};
    }
#pragma unroll
    for (int step = 0; step < Steps; ++step) {
      const int32_t column = Codes::column(raw[step]);
      const bool exists = step < Certain || step < count;
      gathered[step] = exists && column != no_column ? gather(column) : T{};
    }
#pragma unroll
    for (int step = 0; step < Steps; ++step) sum += widen(factors[step]) * widen(gathered[step]);
  }

  template <class Codes>
  __device__ __forceinline__ Sum<T> lane_sum(const Slice &slice) const {
    const int steps = slice.steps;
    const Codes codes(view.codes + int64_t{slice.codes} * code_unit, steps);
    const T *own_values = values + int64_t{slice.first_step} * lanes + lane_index();
    Sum<T> sum{};
    int step = 0;
#pragma unroll 1
    for (; steps - step > Batch / 2; step += Batch) {
      add_batch<Batch, Batch / 2 + 1>(codes, own_values, step, steps - step, sum);
    }
    if (step < steps) add_batch<Batch / 2, 1>(codes, own_values, step, steps - step, sum);
    return sum;
  }

  // False unless this is the last piece to arrive; then `sum` becomes that of the whole row.
  __device__ __forceinline__ bool join_pieces(const Slice &slice, const Piece &piece,
                                              Sum<T> &sum) const {
    const int row_lanes = 1 << slice.lane_shift();
    const int row = lane_index() >> slice.lane_shift();
    const uint32_t lane_in_row = lane_index() & (row_lanes - 1);
    unsigned *counter = static_cast<unsigned *>(scratch) + piece.counter;
    Sum<T> *partials =
        reinterpret_cast<Sum<T> *>(static_cast<char *>(scratch) + view.counter_bytes()) +
        piece.first_partial + row;
    if (row < slice.rows && lane_in_row == 0) partials[piece.ordinal * slice.rows] = sum;
    __threadfence();
    __syncwarp();
    const unsigned earlier = lane_index() == 0 ? atomicInc(counter, piece.count - 1) : 0;
    if (from_lane(earlier, 0) != piece.count - 1) return false;
    __threadfence();
    sum = Sum<T>{};
    if (row < slice.rows) {
#pragma unroll 8
      for (uint32_t ordinal = lane_in_row; ordinal < piece.count; ordinal += row_lanes) {
        sum += load_coherent(partials + ordinal * slice.rows);
      }
    }
    sum = sum_lanes(sum, row_lanes);
    return true;
  }

  __device__ __forceinline__ void multiply(const Slice &slice) const {
    const int row_lanes = 1 << slice.lane_shift();
    const int within = lane_index() >> slice.lane_shift();
    const bool stores = within < slice.rows && (lane_index() & (row_lanes - 1)) == 0;
    // Asked for now, so that a listed row's number arrives with the values.
    int32_t row = stores && !slice.is_piece() ? view.row_of(slice, slice.row, within) : 0;
    Sum<T> sum;
    if (slice.code() == ColumnCode::run) {
      sum = lane_sum<RunCodes>(slice);
    } else if (slice.code() == ColumnCode::offset16) {
      sum = lane_sum<OffsetCodes<uint16_t>>(slice);
    } else if (slice.code() == ColumnCode::offset8) {
      sum = lane_sum<OffsetCodes<uint8_t>>(slice);
    } else {
      sum = lane_sum<FullCodes>(slice);
    }
    sum = sum_lanes(sum, row_lanes);
    if (slice.is_piece()) {
      const Piece piece = view.pieces[slice.row];
      if (!join_pieces(slice, piece, sum)) return;
      if (stores) row = view.row_of(slice, piece.row, within);
    }
    if (stores) output.store(row, sum);
  }
};

}  // namespace libspla::core::gpu
