// Barriers in shared memory that count arrivals and bytes (mbarrier), named by their address.
#pragma once

#include <cstdint>

namespace libspla::core::gpu {

__device__ __forceinline__ void start_barrier(uint32_t barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
               :
               : "r"(barrier), "r"(arrivals)
               : "memory");
  asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
}

__device__ __forceinline__ void arrive_and_expect(uint32_t barrier, uint32_t bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
               :
               : "r"(barrier), "r"(bytes)
               : "memory");
}

// The same place in the shared memory of a block of the cluster.
__device__ __forceinline__ uint32_t in_block(uint32_t address, uint32_t rank) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  return address;
}

// For all the cluster's threads that have not ended.
__device__ __forceinline__ void synchronize_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
}

// Until the phase of this parity is complete.
__device__ __forceinline__ void await_phase(uint32_t barrier, uint32_t parity) {
  asm volatile(
      "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
      "  @!done bra again; }"
      :
      : "r"(barrier), "r"(parity)
      : "memory");
}

}  // namespace libspla::core::gpu
