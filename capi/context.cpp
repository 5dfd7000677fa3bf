// The library's description, and contexts.
#include <utility>

#include "capi/handles.hpp"
#include "capi/structs.hpp"
#include "plan/gpu.hpp"
#include "support/nvidia_driver.hpp"
#include "support/thread_count.hpp"

using namespace libspla::capi;
using namespace libspla::core;

namespace {

spla_context_options read_options(const spla_context_options *given) {
  const auto options = read_optional_struct(given, "options");
  require_flags(options.flags, SPLA_CONTEXT_USE_GPU_INDEX, "options");
  require_enumerator(options.device, SPLA_DEVICE_AUTO, "options", ".device", "SPLA_DEVICE_*");
  require_not_negative(options.threads, "options", ".threads");
  require_not_negative(options.gpu_index, "options", ".gpu_index");
  require(options.gpu_index == 0 || (options.flags & SPLA_CONTEXT_USE_GPU_INDEX) != 0,
          "options.gpu_index is set; add SPLA_CONTEXT_USE_GPU_INDEX to options.flags");
  require(options.reserved == 0, "options.reserved must be zero");
  require(options.allocator == nullptr || options.device != SPLA_DEVICE_AUTO,
          "options.allocator cannot know which memory SPLA_DEVICE_AUTO will need; name a device");
  return options;
}

Allocator read_allocator(const spla_allocator *given) {
  if (given == nullptr) return std::nullopt;
  const spla_allocator allocator = read_struct(given, "options.allocator");
  require_flags(allocator.flags, 0, "options.allocator");
  require(allocator.allocate != nullptr && allocator.deallocate != nullptr,
          "options.allocator needs both allocate and deallocate");
  return allocator;
}

std::unique_ptr<spla_context> make_context(const spla_context_options &options) {
  const Allocator allocator = read_allocator(options.allocator);
  auto handle = std::make_unique<spla_context>();
  std::unique_ptr<Backend> device;
  handle->reason = "the CPU was asked for";
  if (options.device != SPLA_DEVICE_CPU) {
    std::optional<int32_t> index;
    if ((options.flags & SPLA_CONTEXT_USE_GPU_INDEX) != 0) index = options.gpu_index;
    try {
      device = gpu::make_backend(index, allocator);
      handle->reason = options.device == SPLA_DEVICE_CUDA ? "a GPU was asked for" : "a GPU works";
    } catch (const Error &error) {
      if (options.device == SPLA_DEVICE_CUDA) throw;
      handle->gpu_status = error.status();
      handle->reason = error.what();
    }
  }
  const int threads =
      options.threads == 0 ? default_thread_count() : std::min(options.threads, most_threads);
  handle->context = std::make_shared<Context>(threads, std::move(device), allocator);
  handle->context->adopt_allocator();
  return handle;
}

}  // namespace

int32_t spla_version(void) {
  return SPLA_VERSION_MAJOR * 10000 + SPLA_VERSION_MINOR * 100 + SPLA_VERSION_PATCH;
}

spla_status spla_get_build_info(spla_build_info *info) {
  static_assert(SPLA_VERSION_MAJOR == 1 && SPLA_VERSION_MINOR == 0 && SPLA_VERSION_PATCH == 0);
  return guard(__func__, [&] {
    fill_struct(info, {0, gpu::toolkit_version(), "1.0.0", gpu::architectures()}, "info");
  });
}

spla_status spla_get_driver_info(spla_driver_info *info) {
  return guard(__func__, [&] {
    declared_size(info, "info");
    const NvidiaDriver driver = open_nvidia_driver(gpu::toolkit_version());
    fill_struct(info, {0, driver.cuda_version, driver.gpu_count}, "info");
    if (driver.status != SPLA_OK) throw Error(driver.status, driver.problem);
  });
}

spla_status spla_context_create(const spla_context_options *options, spla_context **context) {
  return guard_creation(__func__, context, "context",
                        [&] { return make_context(read_options(options)); });
}

void spla_context_destroy(spla_context *context) { delete context; }

spla_status spla_context_get_info(const spla_context *context, spla_context_info *info) {
  return guard(__func__, [&] {
    const spla_context &handle = non_null(context, "context");
    const DeviceTraits &traits = handle.context->compute().traits();
    fill_struct(info,
                {.size = 0,
                 .device = traits.is_gpu ? SPLA_DEVICE_CUDA : SPLA_DEVICE_CPU,
                 .gpu_index = traits.gpu_index,
                 .threads = handle.context->threads(),
                 .gpu_status = handle.gpu_status,
                 .compute_capability = traits.compute_capability,
                 .memory_bytes = traits.memory_bytes,
                 .name = traits.name.c_str(),
                 .reason = handle.reason.c_str()},
                "info");
  });
}
