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

}  // namespace libspla::core::gpu
