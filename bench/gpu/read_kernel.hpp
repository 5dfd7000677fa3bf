// The kernel that measures the GPU's read bandwidth.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace libspla::bench {

// Reads `bytes`, a multiple of 1 MiB, from `data`, which must hold only zeros.
cudaError_t launch_read(void *data, size_t bytes, cudaStream_t stream);

}  // namespace libspla::bench
