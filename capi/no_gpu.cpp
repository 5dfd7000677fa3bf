// What a CPU-only build answers when asked for a GPU.
#ifndef SPLA_HAVE_CUDA

#include "plan/gpu.hpp"
#include "support/error.hpp"

namespace libspla::core::gpu {

int32_t toolkit_version() { return 0; }
const char *architectures() { return ""; }

std::unique_ptr<Backend> make_backend(std::optional<int32_t> /*index*/,
                                      const Allocator & /*allocator*/) {
  fail(SPLA_ERROR_NO_GPU_CODE,
       "this libspla was built without CUDA; install the CUDA Toolkit 12 or 13 and build it again, "
       "or use the CPU");
}

}  // namespace libspla::core::gpu

#endif
