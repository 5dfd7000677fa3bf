// Loading and launching kernels.
#pragma once

#include <algorithm>

#include "cuda/kernels.hpp"
#include "support/array.hpp"
#include "support/types.hpp"

namespace libspla::core::gpu {

template <class... Parameters>
void load_kernel(void (*kernel)(Parameters...)) {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, kernel), "load a kernel");
}

// Always the device's limit, since plans of every size share the kernel.
template <class... Parameters>
void load_with_all_shared_memory(void (*kernel)(Parameters...), const DeviceTraits &device) {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, kernel), "load a kernel");
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             device.shared_bytes - static_cast<int>(attributes.sharedSizeBytes)),
        "reserve shared memory");
}

// What this GPU's code for it was compiled for, as 80. That may be older than the GPU.
template <class... Parameters>
int architecture_of(void (*kernel)(Parameters...)) {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, kernel), "load a kernel");
  return attributes.ptxVersion;
}

// Whether the kernel may be launched while the one before it on the stream still runs.
template <class... Parameters>
bool can_start_early(void (*kernel)(Parameters...)) {
  constexpr int first_with_graph_support = 12030;
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "find the driver's version");
  return architecture_of(kernel) >= 90 &&
         std::min(driver, CUDART_VERSION) >= first_with_graph_support;
}

// Before this, a kernel that starts early may only read what never changes: the plan's structure.
__device__ __forceinline__ void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

// Lets the next kernel on the stream start early, if it asks to.
__device__ __forceinline__ void admit_later_work() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

struct Grid {
  int64_t blocks;
  int threads;
  int64_t shared_bytes = 0;
  bool starts_early = false;  // only if can_start_early, and the kernel calls await_earlier_work
  int cluster = 1;            // its thread blocks; more need sm_90
};

inline cudaLaunchAttribute cluster_of(int blocks) {
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {static_cast<unsigned>(blocks), 1, 1};
  return cluster;
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), Grid grid, Stream stream,
            const Arguments &...arguments) {
  if (grid.blocks == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(grid.blocks));
  config.blockDim = dim3(grid.threads);
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = as_cuda(stream);
  cudaLaunchAttribute attributes[2] = {};
  config.attrs = attributes;
  if (grid.starts_early) {
    cudaLaunchAttribute &early = attributes[config.numAttrs++];
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
  }
  if (grid.cluster > 1) attributes[config.numAttrs++] = cluster_of(grid.cluster);
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

// The grid for for_each_element.
inline Grid element_grid(int64_t count) {
  constexpr int threads = 256;
  return {std::min<int64_t>(divide_up(count, threads), 1 << 20), threads};
}

__device__ __forceinline__ int64_t thread_in_grid() {
  return int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

template <class Body>
__device__ __forceinline__ void for_each_element(int64_t count, const Body &body) {
#pragma unroll 1
  for (int64_t k = thread_in_grid(); k < count; k += int64_t{gridDim.x} * blockDim.x) body(k);
}

}  // namespace libspla::core::gpu
