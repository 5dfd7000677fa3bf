// CSR times several columns.
//
// Layout  The caller's arrays as they are, in the tiles of csr_tiles.cuh; lane_columns.cuh for X
//         and the result.
// Work    A block for each tile of A and tile of columns. It copies its entries to shared memory.
//         A short row then goes to one or a few streams, a long one to a warp, and a huge one to
//         the block.
// Holds   Who sums a row, and in what order, depends only on the tile and the streams' lanes. A
//         tile's part of a row that crosses to another is a partial sum, as in tile_ends.cuh: its
//         tail is partial `tile`, and its head follows all the tails.
#pragma once

#include "cuda/csr_columns.hpp"
#include "cuda/lane_output.cuh"
#include "cuda/tile_ends.cuh"

namespace libspla::core::gpu {

inline constexpr int csr_column_threads = 512;

// The columns of one launch.
template <class Shape>
struct CsrPass {
  const TileStart *starts;
  uint32_t tiles;
  int32_t capacity;  // no tile has more entries and rows together
  DenseView x;
  int32_t width, lane_shift;
  uint32_t column_tiles;
  Partials<Shape> partials;

  int64_t shared_bytes() const {
    return (capacity + 4) * int64_t{sizeof(typename Shape::Value) + sizeof(uint32_t)};
  }
};

// Who sums a tile's rows.
struct RowTiers {
  static constexpr int least_long = 16, least_huge = 512;
  static constexpr int most_listed = CsrTiling::most_capacity / least_long;

  int sharers = 1;  // the streams that a short row gets
  int short_limit;

  __device__ RowTiers(int rows, int entries, int lane_shift) {
    const int streams = csr_column_threads >> lane_shift;
    while (sharers < lanes >> lane_shift && rows * sharers < streams) sharers *= 2;
    const int usual = max(2 * entries / max(rows, 1), sharers * entries / streams / 2);
    short_limit = min(max(usual, least_long), least_huge);
  }
};

template <class T>
struct StagedTile {
  T *values;
  uint32_t *columns;
  uint32_t *offsets;

  template <class Shape, int Batch>
  __device__ LaneSums<Shape> sum(const LaneInput<Shape> &x, int first, int end, int stride) const {
    LaneSums<Shape> sums{};
#pragma unroll 1
    for (int k = first; k < end; k += Batch * stride) {
      LaneValues<Shape> factors[Batch];
#pragma unroll
      for (int i = 0; i < Batch; ++i) factors[i] = x[columns[min(k + i * stride, end - 1)]];
#pragma unroll
      for (int i = 0; i < Batch; ++i) {
        if (k + i * stride < end)
          add_products(sums, widen(values[k + i * stride]), widened(factors[i]));
      }
    }
    return sums;
  }
};

// Every load of a round is asked for before any is stored.
template <class T>
__device__ __forceinline__ void stage_entries(const CsrView &csr, const ValueSource &source,
                                              int64_t first, int entries,
                                              const StagedTile<T> &staged) {
  constexpr int batch = sizeof(T) > 8 ? 4 : 8;
  const auto *indices = static_cast<const uint32_t *>(csr.indices.data);
#pragma unroll 1
  for (int begin = threadIdx.x; begin < entries; begin += batch * csr_column_threads) {
    uint32_t columns[batch];
    T values[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const int64_t k = first + min(begin + i * csr_column_threads, entries - 1);
      columns[i] = __ldcs(indices + (k << csr.indices.wide));
      values[i] = source.values == nullptr
                      ? one<T>()
                      : load_given(static_cast<const T *>(source.values) + k * source.stride);
    }
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const int k = begin + i * csr_column_threads;
      if (k >= entries) break;
      staged.columns[k] = columns[i] - csr.indices.base;
      staged.values[k] = values[i];
    }
  }
}

template <class Shape>
__global__ void __launch_bounds__(csr_column_threads, 2)
    multiply_tile_columns(CsrView csr, ValueSource source, CsrPass<Shape> pass,
                          LaneOutput<Shape> output) {
  using T = typename Shape::Value;
  constexpr int warps = csr_column_threads / lanes;
  constexpr int batch = Shape::aligned && Shape::quads == 1 ? 6 : Shape::aligned ? 3 : 4;
  extern __shared__ uint4 memory[];
  __shared__ uint16_t listed[RowTiers::most_listed];
  __shared__ int listed_count;
  __shared__ LaneSums<Shape> warp_sums[warps][1 << widest_lane_shift];

  const uint32_t tile = blockIdx.x / pass.column_tiles;
  const uint32_t column_tile = blockIdx.x - tile * pass.column_tiles;
  const TileStart start = load_cached(pass.starts + tile);
  const TileStart next = load_cached(pass.starts + tile + 1);
  const int entries = static_cast<int>(next.entry - start.entry);
  const int closed_rows = next.row - start.row;
  const int rows = closed_rows + (next.carried > 0);
  const int lane_shift = Shape::lane_shift(pass.lane_shift);
  const RowTiers tiers(rows, entries, lane_shift);
  auto *values = reinterpret_cast<T *>(memory);
  auto *indices = reinterpret_cast<uint32_t *>(values + pass.capacity);
  const StagedTile<T> staged{values, indices, indices + entries};

  if (threadIdx.x == 0) listed_count = 0;
  __syncthreads();
  const auto offset_of = [&](int row) {
    if (row == 0) return 0;
    return row >= rows ? entries : static_cast<int>(csr.offsets[start.row + row] - start.entry);
  };
  if (threadIdx.x < rows) prefetch_to_l1(csr.offsets.address(start.row + threadIdx.x));
  stage_entries(csr, source, start.entry, entries, staged);
  for (int row = threadIdx.x; row <= rows; row += csr_column_threads) {
    const int offset = staged.offsets[row] = offset_of(row);
    if (offset_of(row + 1) - offset > tiers.short_limit) listed[atomicAdd(&listed_count, 1)] = row;
  }
  __syncthreads();

  const LaneColumns<Shape> columns(column_tile, lane_shift, pass.width);
  const LaneInput<Shape> x(pass.x, columns);
  const auto store = [&](int row, const LaneSums<Shape> &sums) {
    const bool is_tail = row == closed_rows;
    if (is_tail || (row == 0 && start.carried > 0)) {
      pass.partials.store(is_tail ? tile : pass.tiles + tile,
                          pass.partials.place(column_tile, lane_shift), lane_shift, sums);
    } else {
      output.store(start.row + row, columns, sums);
    }
  };
  const int own_warp = warp_index();
  const int stream = threadIdx.x >> lane_shift;
  const int warp_streams = lanes >> lane_shift;
  const int own = stream & (warp_streams - 1);

#pragma unroll 1
  for (int index = 0; index < listed_count; ++index) {
    const int row = listed[index];
    const int begin = staged.offsets[row], end = staged.offsets[row + 1];
    const bool is_huge = end - begin > RowTiers::least_huge;
    if (!is_huge && index % warps != own_warp) continue;
    LaneSums<Shape> sums = staged.template sum<Shape, batch>(
        x, begin + (is_huge ? stream : own), end, is_huge ? warps * warp_streams : warp_streams);
    sum_streams(sums, lane_shift, warp_streams);
    if (is_huge) {
      if (own == 0) warp_sums[own_warp][lane_index()] = sums;
      __syncthreads();
#pragma unroll 1
      for (int warp = 1; stream == 0 && warp < warps; ++warp) sums += warp_sums[warp][lane_index()];
      __syncthreads();
    }
    if ((is_huge ? stream : own) == 0) store(row, sums);
  }

  const int team_shift = lane_shift + __ffs(tiers.sharers) - 1;
  const int within = stream & (tiers.sharers - 1);
#pragma unroll 1
  for (int row = threadIdx.x >> team_shift; row - (lane_index() >> team_shift) < rows;
       row += csr_column_threads >> team_shift) {
    const int begin = staged.offsets[min(row, rows)], end = staged.offsets[min(row + 1, rows)];
    const bool is_short = row < rows && end - begin <= tiers.short_limit;
    LaneSums<Shape> sums =
        staged.template sum<Shape, batch>(x, begin + within, is_short ? end : 0, tiers.sharers);
    sum_streams(sums, lane_shift, tiers.sharers);
    if (is_short && within == 0) store(row, sums);
  }
}

// A warp for each tile of A and tile of columns adds the tails that lead up to the tile's head.
template <class Shape>
__global__ void __launch_bounds__(join_threads)
    join_tile_columns(CsrPass<Shape> pass, LaneOutput<Shape> output) {
  const uint32_t column_tile = blockIdx.x % pass.column_tiles;
  const int64_t tile =
      int64_t{blockIdx.x / pass.column_tiles} * (join_threads / lanes) + warp_index();
  if (tile >= pass.tiles) return;
  const TileStart start = pass.starts[tile];
  if (start.carried <= 0 || start.row == pass.starts[tile + 1].row) return;
  const int lane_shift = pass.lane_shift;
  const int stream = lane_index() >> lane_shift;
  const uint32_t place = pass.partials.place(column_tile, lane_shift);
  await_earlier_work();
  LaneSums<Shape> sums{};
  pass.partials.add(tile - start.carried + stream, tile, lanes >> lane_shift, place, lane_shift,
                    sums);
  sum_streams(sums, lane_shift, lanes >> lane_shift);
  if (stream != 0) return;
  pass.partials.add(pass.tiles + tile, pass.tiles + tile + 1, 1, place, lane_shift, sums);
  output.store(start.row, LaneColumns<Shape>(column_tile, lane_shift, pass.width), sums);
}

}  // namespace libspla::core::gpu
