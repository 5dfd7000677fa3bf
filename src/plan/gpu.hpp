// The way into the GPU back end. cuda/ defines it; a CPU-only build has capi/no_gpu.cpp instead.
#pragma once

#include <optional>

#include "plan/context.hpp"

namespace libspla::core::gpu {

// The toolkit's version, or 0. Never touches CUDA.
int32_t toolkit_version();
const char *architectures();

// Without an index, on the thread's current GPU.
std::unique_ptr<Backend> make_backend(std::optional<int32_t> index, const Allocator &allocator);

}  // namespace libspla::core::gpu
