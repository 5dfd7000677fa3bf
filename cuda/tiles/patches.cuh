// From a warp's tensor-core sums to the result, with no shared memory.
//
// mma.sync and wgmma leave the same layout: each 8 sums of a thread are its share of a patch of
// 16 x 16, whose axes are called m and n. A patch is four squares of 8 x 8: square j begins at
// m = 8 (j % 2), n = 8 (j / 2), and lane l has elements (l / 4, 2 (l % 4)) and the next one of
// each. After an exchange within each four lanes, lane l holds one whole run: number l / 4 of
// square l % 4.
#pragma once

#include "cuda/tiles/runs.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {

inline constexpr int patch_sums = 8;

// Where in a patch this lane's run begins.
struct PatchPoint {
  int m, n;

  __device__ __forceinline__ explicit PatchPoint(bool along_m)
      : m(lane_index() % 2 * 8 + (along_m ? 0 : lane_index() / 4)),
        n(lane_index() / 2 % 2 * 8 + (along_m ? lane_index() / 4 : 0)) {}
};

// A run of the results, of which `count` elements exist.
struct RunPlace {
  int64_t along;
  int32_t across, count;

  __device__ __forceinline__ uint16_t *in(const Runs &runs, int32_t batch) const {
    return runs.data +
           (batch * runs.batch_stride + along * runs.step + across * runs.across_stride);
  }
};

// Its own inverse.
__device__ __forceinline__ uint4 exchange_in_quads(uint4 words) {
  const auto swap = [](uint32_t &low, uint32_t &high, int distance) {
    const bool upper = (lane_index() & distance) != 0;
    const uint32_t received = __shfl_xor_sync(all_lanes, upper ? low : high, distance);
    low = upper ? received : low;
    high = upper ? high : received;
  };
  swap(words.x, words.y, 1);
  swap(words.z, words.w, 1);
  swap(words.x, words.z, 2);
  swap(words.y, words.w, 2);
  return words;
}

__device__ __forceinline__ uint4 transpose_squares(uint4 words) {
  const auto transposed = [](uint32_t word) {
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(word));
    return word;
  };
  return {transposed(words.x), transposed(words.y), transposed(words.z), transposed(words.w)};
}

template <class T>
__device__ __forceinline__ uint32_t narrow_pair(float low, float high) {
  uint32_t word;
  if constexpr (std::is_same_v<T, Half>) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  }
  return word;
}

// A factor of zero also silences a NaN.
__device__ __forceinline__ void scale_sum(float &sum, float factor) {
  sum = factor == 0 ? 0 : factor * sum;
}

template <class T, int count, class Locate>
__device__ __forceinline__ void add_old_results(float (&sums)[count], float beta, const Runs &y,
                                                int32_t batch, bool along_m, const Locate &locate) {
  constexpr int in_flight = 4;
#pragma unroll
  for (int first = 0; first < count / patch_sums; first += in_flight) {
    uint4 runs[in_flight];
#pragma unroll
    for (int k = 0; k < in_flight; ++k) {
      const RunPlace place = locate(first + k);
      runs[k] = load_run(place.in(y, batch), y.step, place.count, y.aligned);
    }
#pragma unroll
    for (int k = 0; k < in_flight; ++k) {
      uint4 squares = exchange_in_quads(runs[k]);
      if (along_m) squares = transpose_squares(squares);
      const uint32_t words[] = {squares.x, squares.y, squares.z, squares.w};
#pragma unroll
      for (int j = 0; j < patch_sums; ++j) {
        const T old{static_cast<uint16_t>(words[j / 2] >> j % 2 * 16)};
        sums[(first + k) * patch_sums + j] += beta * widen(old);
      }
    }
  }
}

template <class T>
__device__ __forceinline__ uint4 narrow_patch(const float *sums) {
  return {narrow_pair<T>(sums[0], sums[1]), narrow_pair<T>(sums[2], sums[3]),
          narrow_pair<T>(sums[4], sums[5]), narrow_pair<T>(sums[6], sums[7])};
}

// Stores sums + beta y. locate(patch) gives this lane's RunPlace; from `patches` on there is none.
template <class T, int count, class Locate>
__device__ __forceinline__ void store_patches(float (&sums)[count], int patches,
                                              const Results &results, int32_t batch, bool along_m,
                                              const Locate &locate) {
  const float beta = results.beta.get();
  if (beta != 0) add_old_results<T>(sums, beta, results.y, batch, along_m, locate);
#pragma unroll
  for (int patch = 0; patch < count / patch_sums; ++patch) {
    if (patch >= patches) break;
    uint4 squares = narrow_patch<T>(sums + patch * patch_sums);
    if (along_m) squares = transpose_squares(squares);
    const RunPlace place = locate(patch);
    store_run(place.in(results.out, batch), results.out.step, place.count, results.out.aligned,
              exchange_in_quads(squares));
  }
}

// The first rows in op(A) of some of a strip's patches. Those from `used` on lie beyond it.
template <int count>
struct PatchRows {
  int32_t rows[count];

  __device__ __forceinline__ PatchRows(const StripProduct &product, int32_t first_patch, int used) {
#pragma unroll
    for (int k = 0; k < count; ++k) {
      rows[k] = k < used ? __ldg(product.layout.patch_rows + first_patch + k) : product.rows;
    }
  }
};

// The usual case of store_product, with no branch: tensor cores idle until the last store is
// issued.
template <class T, bool m_is_row, bool down, int count, class Corner>
__device__ __forceinline__ void store_whole_runs(const float (&sums)[count], int patches,
                                                 const StripProduct &product, int32_t batch,
                                                 const Corner &corner) {
  const Runs &out = product.results.out;
  uint16_t *first = out.data + batch * out.batch_stride;
  const auto store = [&](int2 origin, int m, int n, uint4 squares) {
    const int32_t row = origin.x + (m_is_row ? m : n), column = origin.y + (m_is_row ? n : m);
    const uint4 run = exchange_in_quads(squares);
    if (row < product.rows && column < product.x.lines) {
      *reinterpret_cast<uint4 *>(first + (down ? row : column) +
                                 uint32_t(down ? column : row) * out.across_stride) = run;
    }
  };
#pragma unroll
  for (int patch = 0; patch < count / patch_sums; patch += 2) {
    if (patch >= patches) break;
    const uint4 one = narrow_patch<T>(sums + patch * patch_sums);
    const uint4 next = narrow_patch<T>(sums + (patch + 1) * patch_sums);
    if constexpr (down == m_is_row) {
      const PatchPoint point(true);
      store(corner(patch), point.m, point.n, transpose_squares(one));
      store(corner(patch + 1), point.m, point.n, transpose_squares(next));
    } else {
      // The upper halves of both patches and then the lower ones, for twice as long a stretch.
      const int2 origin = lane_index() % 4 < 2 ? corner(patch) : corner(patch + 1);
      const int m = lane_index() / 4, n = lane_index() % 2 * 8;
      store(origin, m, n, {one.x, one.z, next.x, next.z});
      store(origin, m + 8, n, {one.y, one.w, next.y, next.w});
    }
  }
}

// Of a product. Patches from `patches` on lie beyond its rows. corner(patch) is a patch's first row
// and column.
template <class T, bool m_is_row, int count, class Corner>
__device__ __forceinline__ void store_product(float (&sums)[count], int patches,
                                              const StripProduct &product, int32_t batch,
                                              const Corner &corner) {
  const float alpha = product.results.alpha.get();
  if (alpha != 1) {
#pragma unroll
    for (float &sum : sums) scale_sum(sum, alpha);
  }
  const bool down = product.runs_go_down;
  if (product.results.out.aligned && product.results.beta.get() == 0 &&
      (down || product.x.lines % run_length == 0)) {
    down ? store_whole_runs<T, m_is_row, true>(sums, patches, product, batch, corner)
         : store_whole_runs<T, m_is_row, false>(sums, patches, product, batch, corner);
    return;
  }
  const PatchPoint point(down == m_is_row);
  store_patches<T>(sums, patches, product.results, batch, down == m_is_row, [&](int patch) {
    const int2 first = corner(patch);
    const int32_t row = first.x + (m_is_row ? point.m : point.n);
    const int32_t column = first.y + (m_is_row ? point.n : point.m);
    const int32_t rows = product.rows - row;
    const int32_t columns = product.x.lines - column;
    return down ? RunPlace{row, column, columns > 0 ? rows : 0}
                : RunPlace{column, row, rows > 0 ? columns : 0};
  });
}

// Of a sampled product, whose m counts rows. corner(patch) is a patch's first row and column in its
// cell, and cell(patch) the places of that cell's tiles, or null.
template <class T, int cell_side, int count, class Corner, class Cell>
__device__ __forceinline__ void store_samples(float (&sums)[count], const TileSamples &samples,
                                              int32_t batch, const Corner &corner,
                                              const Cell &cell) {
  constexpr int patches = count / patch_sums;
  const TileArrangement &tiles = samples.arrangement;
  const int shift = __ffs(tiles.side) - 1;
  const PatchPoint point(tiles.by_column);
  int32_t places[patches];
#pragma unroll
  for (int patch = 0; patch < patches; ++patch) {
    const int row = corner(patch).x + point.m, column = corner(patch).y + point.n;
    const int32_t *its = cell(patch);
    places[patch] = its == nullptr
                        ? no_tile
                        : __ldg(its + (row >> shift) * (cell_side >> shift) + (column >> shift));
  }

  const float alpha = samples.results.alpha.get();
  if (alpha != 1 || samples.gate != nullptr) {
#pragma unroll
    for (int patch = 0; patch < patches; ++patch) {
      float factor = alpha;
      if (samples.gate != nullptr && places[patch] != no_tile && alpha != 0) {
        const uint32_t block = first_line_of(places[patch]) / uint32_t(tiles.lines_in_block);
        factor *= __ldg(samples.gate + block * samples.gate_stride);
      }
#pragma unroll
      for (int j = 0; j < patch_sums; ++j) {
        scale_sum(sums[patch * patch_sums + j], __shfl_sync(all_lanes, factor, j / 2, 4));
      }
    }
  }

  store_patches<T>(sums, patches, samples.results, batch, tiles.by_column, [&](int patch) {
    const int row = (corner(patch).x + point.m) & (tiles.side - 1);
    const int column = (corner(patch).y + point.n) & (tiles.side - 1);
    return RunPlace{tiles.position(places[patch], tiles.by_column ? column : row,
                                   tiles.by_column ? row : column),
                    0, places[patch] == no_tile ? 0 : run_length};
  });
}

}  // namespace libspla::core::gpu
