#include "backend.hpp"

#include <cstdlib>
#include <cstring>
#include <utility>

namespace conformance {
namespace {

// More than one even on a small machine, and not a power of two.
constexpr int32_t kThreads = 3;

bool is_set(const char *variable) {
  const char *value = std::getenv(variable);
  return value && std::string(value) == "1";
}

struct Machine {
  std::vector<Backend *> backends;
  std::string reason_for_no_gpu;

  Machine() {
    try {
      const Context probe = make_context(SPLA_DEVICE_CUDA);
      use_primary_cuda_context();
    } catch (const Failure &failure) {
      if (is_set("SPLA_REQUIRE_GPU")) throw;
      reason_for_no_gpu = failure.what();
    }
    const bool has_gpu = reason_for_no_gpu.empty();
    if (!has_gpu || !is_set("SPLA_SKIP_CPU")) backends.push_back(new Backend(SPLA_DEVICE_CPU));
    if (has_gpu) backends.push_back(new Backend(SPLA_DEVICE_CUDA));
  }
};

// Never destroyed: at exit, CUDA may have shut down first.
const Machine &machine() {
  static const Machine *const instance = new Machine;
  return *instance;
}

}  // namespace

Context make_context(int32_t device, int32_t threads, const spla_allocator *allocator) {
  auto options = blank<spla_context_options>();
  options.device = device;
  options.threads = threads;
  options.allocator = allocator;
  spla_context *context = nullptr;
  EXPECT_OK(spla_context_create(&options, &context));
  return Context(context);
}

Backend::Backend(int32_t device)
    : device_(device), context_(make_context(device, kThreads)), stream_(is_gpu()) {}

Backend::~Backend() {
  for (const auto &[bytes, pointer] : spare_memory_) spla_free(context(), pointer, stream());
  spla_synchronize(context(), stream());
}

void Backend::synchronize() const { EXPECT_OK(spla_synchronize(context(), stream())); }

std::vector<int32_t> Backend::memory_spaces() const {
  if (is_gpu()) return {SPLA_MEMORY_DEFAULT, SPLA_MEMORY_HOST};
  return {SPLA_MEMORY_DEFAULT};
}

void *Backend::take_memory(size_t bytes) {
  if (auto spare = spare_memory_.extract(bytes)) return spare.mapped();
  void *pointer = nullptr;
  EXPECT_OK(spla_allocate(context(), bytes, stream(), &pointer));
  return pointer;
}

void Backend::return_memory(void *pointer, size_t bytes) { spare_memory_.emplace(bytes, pointer); }

const std::vector<Backend *> &backends() { return machine().backends; }
const std::string &reason_for_no_gpu() { return machine().reason_for_no_gpu; }

Buffer::Buffer(Backend &backend, Bytes contents, int32_t memory, size_t shift)
    : backend_(backend), on_gpu_(backend.is_gpu() && memory != SPLA_MEMORY_HOST), shift_(shift) {
  if (contents.empty()) return;
  if (on_gpu_) {
    data_ = static_cast<unsigned char *>(backend.take_memory(shift + contents.size())) + shift;
  } else {
    host_memory_.resize(shift + contents.size());
    data_ = host_memory_.data() + shift;
  }
  write(std::move(contents));
}

Buffer::~Buffer() {
  if (on_gpu_ && data_) backend_.return_memory(data_ - shift_, shift_ + size());
}

Bytes Buffer::read() const {
  Bytes contents(size());
  copy(contents.data(), data_);
  return contents;
}

void Buffer::write(Bytes contents) {
  written_ = std::move(contents);
  copy(data_, written_.data());
}

void Buffer::copy(void *destination, const void *source) const {
  if (size() == 0) return;
  if (on_gpu_) {
    EXPECT_OK(spla_copy(backend_.context(), destination, source, size(), backend_.stream()));
    backend_.synchronize();
  } else {
    std::memcpy(destination, source, size());
  }
}

}  // namespace conformance
