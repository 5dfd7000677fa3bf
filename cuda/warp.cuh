// Sums within a warp. All 32 lanes must call these, and the order of additions is fixed.
#pragma once

#include "packeted/layout.hpp"

namespace libspla::core::gpu {

inline constexpr unsigned all_lanes = 0xFFFFFFFFU;

__device__ __forceinline__ int lane_index() { return threadIdx.x % lanes; }

template <class S>
__device__ __forceinline__ S from_lane(S value, int lane) {
  if constexpr (is_complex<S>) {
    return {from_lane(value.re, lane), from_lane(value.im, lane)};
  } else {
    return __shfl_sync(all_lanes, value, lane);
  }
}

// Every lane gets the sum of its group of `width` lanes, a power of two.
template <class S>
__device__ __forceinline__ S sum_lanes(S value, int width) {
  for (int distance = 1; distance < width; distance *= 2) {
    value += from_lane(value, lane_index() ^ distance);
  }
  return value;
}

// Each lane gets the sum of its own range of `terms`. The warp shares the work of long ranges.
template <class S, class Index>
__device__ __forceinline__ S sum_ranges(const S *terms, Index begin, Index end) {
  constexpr int longest_alone = 40;
  const bool shares = end - begin > longest_alone;
  S sum{};
  if (!shares) {
    for (Index k = begin; k < end; ++k) sum += terms[k];
  }
  for (unsigned waiting = __ballot_sync(all_lanes, shares); waiting != 0; waiting &= waiting - 1) {
    const int owner = __ffs(waiting) - 1;
    const Index owner_end = from_lane(end, owner);
    S part{};
    for (Index k = from_lane(begin, owner) + lane_index(); k < owner_end; k += lanes)
      part += terms[k];
    part = sum_lanes(part, lanes);
    if (lane_index() == owner) sum = part;
  }
  return sum;
}

}  // namespace libspla::core::gpu
