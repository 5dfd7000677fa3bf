// The NVIDIA driver, opened on first use. It needs no CUDA header, so that a CPU-only build can
// also tell what the machine has.
#pragma once

#include <string>

#include "spla.h"

namespace libspla::core {

struct NvidiaDriver {
  void *library = nullptr;
  int32_t cuda_version = 0;
  int32_t gpu_count = 0;
  spla_status status = SPLA_OK;  // with `problem`: why no GPU can be used
  std::string problem;
};

// Starts the driver. `toolkit_version` is the build's, or 0 to accept any driver.
NvidiaDriver open_nvidia_driver(int32_t toolkit_version);

}  // namespace libspla::core
