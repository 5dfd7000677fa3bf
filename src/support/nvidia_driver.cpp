#include "support/nvidia_driver.hpp"

#include <dlfcn.h>

#include <utility>

#include "support/error.hpp"

namespace libspla::core {
namespace {

// CUresult values.
constexpr int not_initialized = 3;
constexpr int stub_library = 34;
constexpr int no_device = 100;

template <class... Arguments>
int call(void *library, const char *name, Arguments... arguments) {
  auto *function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function == nullptr ? stub_library : function(arguments...);
}

}  // namespace

NvidiaDriver open_nvidia_driver(int32_t toolkit_version) {
  NvidiaDriver driver;
  const auto unusable = [&driver](spla_status status, std::string problem) {
    driver.status = status;
    driver.problem = std::move(problem);
    return driver;
  };
  // Never closed: the driver does not survive being unloaded.
  driver.library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);
  if (driver.library == nullptr) {
    return unusable(SPLA_ERROR_NO_DRIVER,
                    "no NVIDIA driver is installed (libcuda.so.1 cannot be loaded); install one, "
                    "give the container access to the GPU, or use the CPU");
  }
  if (call(driver.library, "cuDriverGetVersion", &driver.cuda_version) == stub_library) {
    driver.cuda_version = 0;
    return unusable(SPLA_ERROR_NO_DRIVER,
                    "libcuda.so.1 is the toolkit's stub, not a driver; take the stubs folder out "
                    "of LD_LIBRARY_PATH, or install an NVIDIA driver");
  }
  int result = call(driver.library, "cuInit", 0U);
  if (result == 0) result = call(driver.library, "cuDeviceGetCount", &driver.gpu_count);
  if (driver.cuda_version / 1000 < toolkit_version / 1000) {
    return unusable(
        SPLA_ERROR_OLD_DRIVER,
        text("the NVIDIA driver runs CUDA up to ", driver.cuda_version / 1000, ".",
             driver.cuda_version % 1000 / 10, " but this build needs CUDA ", toolkit_version / 1000,
             "; update the driver, or build libspla with an older toolkit"));
  }
  if (result == no_device || (result == 0 && driver.gpu_count == 0)) {
    return unusable(SPLA_ERROR_NO_GPU,
                    "the NVIDIA driver finds no GPU; check CUDA_VISIBLE_DEVICES and nvidia-smi, "
                    "or use the CPU");
  }
  if (result != 0) {
    return unusable(SPLA_ERROR_DEVICE,
                    text("the NVIDIA driver did not start (CUDA error ", result, "); ",
                         result == not_initialized
                             ? "a forked child cannot use the GPU after its parent has"
                             : "check nvidia-smi, and reboot if the driver was just updated"));
  }
  return driver;
}

}  // namespace libspla::core
