// CSR, balanced by the merge path.
//
// Layout  The caller's arrays as they are, with any index width, base and order within a row.
// Work    Entries and row ends, merged in order, are cut into nearly equal tiles, a block each. A
//         block puts its entries' products into shared memory, and then sums them: from a lane to
//         all its warps for each row, by how many rows it has.
// Holds   A tile's entries, from the multiple of 32 below its first, fit the block. Its rows are
//         finished by tile_ends.cuh where they cross into another tile. Places within a tile are
//         differences of low words, which are right for 64-bit offsets too.
#pragma once

#include "cuda/tile_ends.cuh"

namespace libspla::core::gpu {

// A cut that falls within the first Snap entries of a row moves back to the row's start, so that a
// matrix of short rows needs no second launch.
template <int Threads, int Items, int Snap, bool StartsEarly>
struct TileShape {
  static constexpr int threads = Threads;
  static constexpr int items = Items;
  static constexpr int snap = Snap;
  static constexpr bool starts_early = StartsEarly;
  static constexpr int work = Threads * Items - Snap - lanes;

  static int64_t count(const CsrView &csr) { return divide_up(csr.rows + csr.entries, work); }
};

// Plain arrays have 32-bit indices and contiguous values, so a thread's loads share an address.
inline bool are_plain(const CsrView &csr, const ValueSource &source) {
  return !csr.indices.wide && source.values != nullptr && source.stride == 1;
}

// A valid 64-bit index is its low word.
__device__ __forceinline__ const uint32_t *low_word(IndexArray array, int64_t position) {
  return computed_once(static_cast<const uint32_t *>(array.data) + (position << array.wide));
}

// Every load of a thread is asked for before any is used. x is counted from the indices' base.
template <class T, class Shape, bool Plain>
__device__ __forceinline__ void stage_products(const CsrView &csr, const ValueSource &source,
                                               const Input<T> &x, int64_t origin, int entries,
                                               Sum<T> *products) {
  const int64_t first = origin + threadIdx.x;
  const int left = entries - static_cast<int>(threadIdx.x);
  const int index_step = Shape::threads << (!Plain && csr.indices.wide);
  const int64_t value_stride = Plain ? 1 : source.stride;
  const uint32_t *indices = low_word({csr.indices.data, !Plain && csr.indices.wide}, first);
  const T *given = computed_once(static_cast<const T *>(source.values) + first * value_stride);
  uint32_t columns[Shape::items];
  T values[Shape::items];
  T factors[Shape::items];
#pragma unroll
  for (int item = 0; item < Shape::items; ++item) {
    columns[item] = item * Shape::threads < left ? __ldcs(indices + item * index_step) : 0;
  }
  if constexpr (Shape::starts_early) {
    await_earlier_work();
    admit_later_work();
  }
#pragma unroll
  for (int item = 0; item < Shape::items; ++item) {
    const bool stored = item * Shape::threads < left && (Plain || source.values != nullptr);
    values[item] = stored ? load_given(given + item * Shape::threads * value_stride)
                          : (Plain ? T{} : one<T>());
  }
  keep_loads_above();
#pragma unroll
  for (int item = 0; item < Shape::items; ++item) {
    factors[item] = load_x(x, static_cast<int32_t>(columns[item]), item * Shape::threads < left);
  }
  keep_loads_above();
#pragma unroll
  for (int item = 0; item < Shape::items; ++item) {
    products[item * Shape::threads + threadIdx.x] = widen(values[item]) * widen(factors[item]);
  }
}

// The first thread of each group of `width`, which is several warps, gets the sum of its range.
template <class S, int Threads>
__device__ __forceinline__ S sum_by_warps(const S *terms, int begin, int end, int width) {
  __shared__ S warp_sums[Threads / lanes];
  const int within = threadIdx.x & (width - 1);
  S sum = sum_lanes(sum_strided(terms, begin + within, end, width), lanes);
  if (lane_index() == 0) warp_sums[threadIdx.x / lanes] = sum;
  __syncthreads();
  if (within != 0) return sum;
#pragma unroll 1
  for (int warp = 1; warp < width / lanes; ++warp) sum += warp_sums[threadIdx.x / lanes + warp];
  return sum;
}

template <class T, class Shape, bool Plain>
__global__ void __launch_bounds__(Shape::threads)
    multiply_tiles(CsrView csr, ValueSource source, Tiles<T> tiles, Input<T> x, Output<T> output) {
  constexpr int threads = Shape::threads;
  __shared__ Sum<T> products[threads * Shape::items];
  const TileStart start = load_cached(tiles.starts + blockIdx.x);
  const TileStart next = load_cached(tiles.starts + blockIdx.x + 1);
  const int64_t origin = start.entry & -int64_t{lanes};  // whole cache lines for each warp
  const int entries = static_cast<int>(next.entry - origin);
  const int closed_rows = next.row - start.row;
  const int rows = closed_rows + (next.carried > 0);

  const uint32_t *offsets = low_word(csr.offsets, start.row);
  const uint32_t origin_word = static_cast<uint32_t>(origin) + csr.offsets.base;
  // Not a read-only load, which the compiler would put off until after those of x.
  const auto offset_of = [&](int row) {
    return row < rows ? __ldca(offsets + (row << csr.offsets.wide)) : origin_word + entries;
  };
  const int width_shift = max(__clz(rows - 1) - __clz(threads - 1), 0);
  const int width = 1 << width_shift;
  int row = threadIdx.x >> width_shift;
  uint32_t begin_word = offset_of(row);
  uint32_t end_word = offset_of(row + 1);
  // A sector each, of the rows that later rounds take.
  const int later_row = threads + 8 * threadIdx.x;
  if (later_row < rows) prefetch_to_l1(offsets + (later_row << csr.offsets.wide));

  stage_products<T, Shape, Plain>(csr, source, x, origin, entries, products);
  __syncthreads();

  Sum<T> term{};
  while (true) {
    const int begin = row == 0 ? start.entry & (lanes - 1) : begin_word - origin_word;
    const int end = end_word - origin_word;
    const Sum<T> sum = width > lanes ? sum_by_warps<Sum<T>, threads>(products, begin, end, width)
                                     : sum_ranges(products, begin, end, width);
    if (row < rows && (threadIdx.x & (width - 1)) == 0) {
      if (row == closed_rows) {
        tiles.tails[blockIdx.x] = sum;
      } else if (row == 0 && start.carried > 0) {
        tiles.heads[blockIdx.x] = sum;
      } else {
        term += output.store(start.row + row, sum);
      }
    }
    // Only with a lane for each row can there be another round.
    row += threads;
    if (row - lane_index() >= rows || rows <= threads) break;
    begin_word = offset_of(row);
    end_word = offset_of(row + 1);
  }

  if (tiles.dot.result == nullptr) return;
  term = sum_block(term);
  if (threadIdx.x == 0) tiles.terms[blockIdx.x] = term;
  if (threadIdx.x == 0 && blockIdx.x == 0) *tiles.dot.counter = 0;
}

}  // namespace libspla::core::gpu
