// Adds up the sums of a cluster's thread blocks, each of which took a part of one task's stages.
//
// Work    The sums of warp w are completed by block w % parts, to whose inbox the others send
//         theirs.
// Holds   A cluster has one task. The order of the additions is fixed. A block cannot end before
//         all that is sent to it has come, since one of its warps waits for that.
#pragma once

#include "cuda/tiles/hopper/barriers.cuh"
#include "cuda/tiles/runs.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {

// CUDA 12.0 lacks st.async.
#define SPLA_CAN_JOIN_PARTS (__CUDACC_VER_MAJOR__ > 12 || __CUDACC_VER_MINOR__ > 0)

inline constexpr int most_joined_warps = 16, joined_sums = 32;

SPLA_HOST_DEVICE int letter_bytes(int sums) { return sums * lanes * int{sizeof(float)}; }

struct PartBarriers {
  uint64_t of_warp[most_joined_warps];

  // Before the cluster's first synchronization.
  __device__ __forceinline__ void start() {
    if (threadIdx.x < most_joined_warps) start_barrier(shared_address(&of_warp[threadIdx.x]), 1);
  }
};

// The first `used` sums, a multiple of 4, take part. `inbox` has parts - 1 letters for each warp
// that this block completes. Returns whether this warp now has the whole sums.
__device__ __forceinline__ bool join_parts(float (&sums)[joined_sums], int used, int warp,
                                           int parts, PartBarriers &barriers, uint32_t inbox) {
  const int part = blockIdx.x % parts, owner = warp % parts;
  const auto letter = [&](int sender) {
    const int index = warp / parts * (parts - 1) + sender - (sender > owner);
    return inbox + index * letter_bytes(used) + lane_index() * 16;
  };
  const uint32_t barrier = shared_address(&barriers.of_warp[warp]);
  if (part != owner) {
#pragma unroll
    for (int k = 0; k < joined_sums; k += 4) {
      if (k >= used) break;
      asm volatile(
          "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32 [%0], {%1, %2, %3, "
          "%4}, [%5];"
          :
          : "r"(in_block(letter(part), owner) + k * lanes * 4), "f"(sums[k]), "f"(sums[k + 1]),
            "f"(sums[k + 2]), "f"(sums[k + 3]), "r"(in_block(barrier, owner))
          : "memory");
    }
    return false;
  }
  if (lane_index() == 0) arrive_and_expect(barrier, (parts - 1) * letter_bytes(used));
  await_phase(barrier, 0);
#pragma unroll 1
  for (int sender = 0; sender < parts; ++sender) {
    if (sender == part) continue;
    const auto *sent = static_cast<const float4 *>(__cvta_shared_to_generic(letter(sender)));
#pragma unroll
    for (int k = 0; k < joined_sums; k += 4) {
      if (k >= used) break;
      const float4 more = sent[k / 4 * lanes];
      sums[k] += more.x;
      sums[k + 1] += more.y;
      sums[k + 2] += more.z;
      sums[k + 3] += more.w;
    }
  }
  return true;
}

}  // namespace libspla::core::gpu
