// Runs of up to eight 16-bit elements: 16 bytes at once where they are aligned, else one by one.
#pragma once

#include "cuda/tiles/operands.hpp"

namespace libspla::core::gpu {

__device__ __forceinline__ uint32_t shared_address(const void *pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// Zeros follow the first `count` elements, which may be none or more than a run.
__device__ __forceinline__ uint4 gather_run(const uint16_t *first, int64_t step, int count) {
  uint32_t words[run_length / 2] = {};
#pragma unroll
  for (int k = 0; k < run_length; ++k) {
    if (k < count) words[k / 2] |= uint32_t{first[k * step]} << k % 2 * 16;
  }
  return {words[0], words[1], words[2], words[3]};
}

__device__ __forceinline__ uint4 load_run(const uint16_t *first, int64_t step, int count,
                                          bool aligned) {
  return aligned && count >= run_length ? *reinterpret_cast<const uint4 *>(first)
                                        : gather_run(first, step, count);
}

__device__ __forceinline__ void store_run(uint16_t *first, int64_t step, int count, bool aligned,
                                          uint4 run) {
  if (aligned && count >= run_length) {
    *reinterpret_cast<uint4 *>(first) = run;
    return;
  }
#pragma unroll 1
  for (count = min(count, run_length); count > 0; --count, first += step) {
    *first = static_cast<uint16_t>(run.x);
    run = {__funnelshift_r(run.x, run.y, 16), __funnelshift_r(run.y, run.z, 16),
           __funnelshift_r(run.z, run.w, 16), run.w >> 16};
  }
}

// Into shared memory. An aligned copy is asynchronous, and belongs to the next group.
template <bool aligned>
__device__ __forceinline__ void copy_run(uint32_t target, const uint16_t *first, int64_t step,
                                         int count) {
  if constexpr (aligned) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;"
                 :
                 : "r"(target), "l"(first), "r"(2 * max(0, min(count, run_length)))
                 : "memory");
  } else {
    const uint4 run = gather_run(first, step, count);
    asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};"
                 :
                 : "r"(target), "r"(run.x), "r"(run.y), "r"(run.z), "r"(run.w)
                 : "memory");
  }
}

__device__ __forceinline__ void close_copy_group() {
  asm volatile("cp.async.commit_group;" : : : "memory");
}

// Until this thread has no more than `pending` groups in flight.
template <int pending>
__device__ __forceinline__ void await_copy_groups() {
  asm volatile("cp.async.wait_group %0;" : : "n"(pending) : "memory");
}

// Calls body with each as std::true_type or std::false_type.
template <class Body>
__device__ __forceinline__ void with_constants(bool first, bool second, const Body &body) {
  if (first) {
    second ? body(std::true_type{}, std::true_type{}) : body(std::true_type{}, std::false_type{});
  } else {
    second ? body(std::false_type{}, std::true_type{}) : body(std::false_type{}, std::false_type{});
  }
}

}  // namespace libspla::core::gpu
