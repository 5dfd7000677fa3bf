// The Backend of a GPU: memory, streams, and the context around every kernel family.
#include <algorithm>
#include <mutex>
#include <utility>

#include "cuda/blas.hpp"
#include "cuda/downloads.hpp"
#include "cuda/kernels.hpp"
#include "cuda/tiles/tensor_cores.hpp"
#include "cuda/vector_ops.hpp"
#include "plan/gpu.hpp"
#include "plan/storage.hpp"
#include "solvers/cg_device.hpp"
#include "support/host_memory.hpp"
#include "support/types.hpp"

namespace libspla::core::gpu {
namespace {

class KernelInContext final : public Kernel {
 public:
  KernelInContext(const Device &device, std::unique_ptr<Kernel> kernel)
      : device_(device), kernel_(std::move(kernel)) {}
  ~KernelInContext() override {
    const CurrentBesideCaptures scope(device_);
    kernel_.reset();
  }

  Scratch scratch() const override {
    Scratch scratch = kernel_->scratch();
    if (!computes_dot()) {
      scratch.bytes = std::max(scratch.bytes, scratch.free_offset() + Backend::dot_workspace_bytes);
    }
    return scratch;
  }
  bool computes_dot() const override { return kernel_->computes_dot(); }
  void run(const Product &product, Stream stream) const override {
    const Current scope(device_);
    kernel_->run(product, stream);
  }
  void run_block(const ColumnBlock &block, Stream stream) const override {
    const Current scope(device_);
    kernel_->run_block(block, stream);
  }
  bool run_batches(const BatchedProduct &product, Stream stream) const override {
    const Current scope(device_);
    return kernel_->run_batches(product, stream);
  }

 private:
  const Device &device_;
  std::unique_ptr<Kernel> kernel_;
};

class SamplerInContext final : public Sampler {
 public:
  SamplerInContext(const Device &device, std::unique_ptr<Sampler> sampler)
      : device_(device), sampler_(std::move(sampler)) {}

  void run(const SampledProduct &product, Stream stream) const override {
    const Current scope(device_);
    sampler_->run(product, stream);
  }

 private:
  const Device &device_;
  std::unique_ptr<Sampler> sampler_;
};

// An event, since the marked stream may be gone by the time we wait.
class EventFence final : public Fence {
 public:
  explicit EventFence(const Device &device) : device_(device) {
    const CurrentBesideCaptures scope(device_);
    check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "make an event");
  }
  ~EventFence() override {
    const CurrentBesideCaptures scope(device_);
    cudaEventSynchronize(event_);
    cudaEventDestroy(event_);
  }

  // Captured work needs no mark: a plan outlives its graphs.
  void mark(Stream stream) override {
    const Current scope(device_);
    if (!is_capturing(stream)) check(cudaEventRecord(event_, as_cuda(stream)), "record an event");
  }

 private:
  const Device &device_;
  cudaEvent_t event_ = nullptr;
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(std::optional<int32_t> index, const Allocator &allocator)
      : device_(index), allocator_(allocator) {
    const CurrentBesideCaptures scope(device_);
    load_array_kernels();
    load_csr_kernels();
    load_dot_kernels();
    load_scatter_kernels();
    vector_ops_ = make_vector_ops(device_, *this);
    if (allocator_) {
      check(cudaStreamCreateWithFlags(&idle_stream_, cudaStreamNonBlocking), "make a stream");
    }
  }

  ~CudaBackend() override {
    vector_ops_.reset();  // Its memory goes back on the idle stream.
    if (idle_stream_ == nullptr) return;
    const CurrentBesideCaptures scope(device_);
    cudaStreamDestroy(idle_stream_);
  }

  const DeviceTraits &traits() const override { return device_.traits(); }

  void *allocate(int64_t bytes, Stream stream) override {
    const CurrentBesideCaptures scope(device_);
    void *pointer = nullptr;
    if (allocator_) {
      pointer = allocator_->allocate(allocator_->user, bytes, stream);
    } else {
      check(cudaMalloc(&pointer, bytes), text("allocate ", bytes, " bytes").c_str());
    }
    if (pointer == nullptr) {
      fail(SPLA_ERROR_OUT_OF_MEMORY, "the allocator refused ", bytes,
           " bytes of the GPU's memory; free some, or use a smaller matrix");
    }
    return pointer;
  }

  void free_after(void *pointer, Stream stream) override {
    const CurrentBesideCaptures scope(device_);
    if (allocator_) {
      allocator_->deallocate(allocator_->user, pointer, stream);
    } else {
      synchronize(stream);
      check(cudaFree(pointer), "free the pointer");
    }
  }

  void free_idle(void *pointer) noexcept override {
    const CurrentBesideCaptures scope(device_);
    if (allocator_) {
      allocator_->deallocate(allocator_->user, pointer, idle_stream_);
    } else {
      cudaFree(pointer);
    }
  }

  // cudaFree waits for the GPU by itself.
  std::unique_ptr<Fence> make_fence() override {
    return allocator_ ? std::make_unique<EventFence>(device_) : nullptr;
  }

  Place locate(const void *pointer, Stream stream) override {
    const Current scope(device_);
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, pointer), "look at a pointer");
    switch (attributes.type) {
      case cudaMemoryTypeManaged: return Place::managed;
      case cudaMemoryTypeDevice:
        return attributes.device == traits().gpu_index && attributes.devicePointer == pointer
                   ? Place::device
                   : Place::other_device;
      case cudaMemoryTypeHost:
        return attributes.devicePointer == pointer ? Place::pinned : Place::host;
      default:
        if (host_can_read(pointer)) return Place::host;
        // Memory that a graph allocates is not mapped until the graph runs.
        return is_capturing(stream) ? Place::device : Place::unknown;
    }
  }

  int64_t proven_device_bytes(const void *pointer) override {
    return device_.proven_bytes(pointer);
  }

  void copy(void *destination, const void *source, int64_t bytes, Stream stream) override {
    if (bytes == 0) return;
    const CurrentBesideCaptures scope(device_);
    if (downloads_.try_copy(destination, source, bytes, stream)) return;
    check(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, as_cuda(stream)), "copy");
  }

  void zero(void *destination, int64_t bytes, Stream stream) override {
    if (bytes == 0) return;
    const Current scope(device_);
    check(cudaMemsetAsync(destination, 0, bytes, as_cuda(stream)), "clear memory");
  }

  void synchronize(Stream stream) override {
    const CurrentBesideCaptures scope(device_);
    require(
        !is_capturing(stream),
        "this call blocks, so stream must not be capturing a graph; call it before the capture");
    check(cudaStreamSynchronize(as_cuda(stream)), "finish the stream's work");
  }

  int64_t find_bad_index(IndexArray array, int64_t count, int64_t limit, bool ascending,
                         Stream stream) override {
    const Current scope(device_);
    int64_t first_bad = count;
    Storage storage(*this, stream);
    auto *on_device = static_cast<int64_t *>(storage.copy_of(&first_bad, sizeof first_bad));
    gpu::find_bad_index(array, count, limit, ascending, on_device, stream);
    copy(&first_bad, on_device, sizeof first_bad, stream);
    synchronize(stream);
    return first_bad;
  }

  void copy_indices(void *destination, bool wide, IndexArray source, int64_t count,
                    Stream stream) override {
    const Current scope(device_);
    gpu::copy_indices(destination, wide, source, count, stream);
  }

  void gather_values(void *destination, int32_t type, ValueSource source, ValueMap map,
                     int64_t count, Stream stream) override {
    const Current scope(device_);
    gpu::gather_values(destination, type, source, map, count, stream);
  }

  VectorOps &vector_ops() override { return *vector_ops_; }

  // A failure is not remembered: the caller may load cuBLAS, and ask again.
  Blas &blas(Stream stream) override {
    const std::lock_guard lock(blas_mutex_);
    if (blas_ != nullptr) return *blas_;
    const CurrentBesideCaptures scope(device_);
    require(stream == nullptr || !is_capturing(stream),
            "cuBLAS cannot be opened while stream is capturing a graph; call "
            "spla_check_batched_support before the capture");
    blas_ = open_cublas(device_);
    return *blas_;
  }

  void run_step(const AnyStep &step, int64_t count, Stream stream) override {
    const CurrentBesideCaptures scope(device_);
    gpu::run_step(step, count, stream);
  }

  uint64_t *sort_keys(uint64_t *keys, uint64_t *spare, int64_t count, int first_bit, int end_bit,
                      Stream stream) override {
    const CurrentBesideCaptures scope(device_);
    Storage storage(*this, stream);
    return gpu::sort_keys(keys, spare, count, first_bit, end_bit, storage);
  }

  Pairs sort_pairs(Pairs pairs, Pairs spare, int64_t count, int bits, Stream stream) override {
    const CurrentBesideCaptures scope(device_);
    Storage storage(*this, stream);
    return gpu::sort_pairs(pairs, spare, count, bits, storage);
  }

  void dot(int32_t type, int64_t rows, const Product &product, Stream stream) override {
    const Current scope(device_);
    gpu::dot(type, rows, product, stream);
  }

  std::unique_ptr<Kernel> csr_kernel(const CsrView &csr, int32_t type, DenseHint hint,
                                     Storage &storage) override {
    return make_in_context([&] { return make_csr_kernel(csr, type, hint, storage, traits()); });
  }

  std::unique_ptr<Kernel> coo_kernel(const CooView &coo, int32_t type, DenseHint hint,
                                     Storage &storage) override {
    return make_in_context([&] { return make_coo_kernel(coo, type, hint, storage, traits()); });
  }

  std::unique_ptr<Kernel> packeted_kernel(const PacketedView &packeted, int32_t type) override {
    return make_in_context([&] { return make_packeted_kernel(packeted, type, traits()); });
  }

  std::unique_ptr<Kernel> bundle_kernel(const BundleView &bundles, int32_t type) override {
    return make_in_context([&] { return make_bundle_kernel(bundles, type); });
  }

  std::unique_ptr<Kernel> with_panels(std::unique_ptr<Kernel> kernel, const Panels &panels,
                                      int32_t type) override {
    return make_in_context([&] { return gpu::with_panels(std::move(kernel), panels, type); });
  }

  void require_vendor() override { gpu::require_vendor(); }

  std::unique_ptr<Kernel> vendor_kernel(const CsrView &csr, int32_t type) override {
    return make_in_context([&] { return make_vendor_kernel(csr, type); });
  }

  int64_t unplanned_workspace_bytes(const UnplannedCsr &matrix) override {
    return matrix.scatters() ? matrix.scattered_sums_bytes()
                             : unplanned_csr_bytes(matrix.csr, matrix.type);
  }

  void multiply_unplanned(const UnplannedCsr &matrix, const Product &product,
                          Stream stream) override {
    const Current scope(device_);
    if (!matrix.scatters()) {
      multiply_unplanned_csr(matrix.csr, {product, matrix.type, 1, {}}, stream);
      return;
    }
    zero(product.workspace, unplanned_workspace_bytes(matrix), stream);
    scatter_entries(matrix, product, stream);
    store_sums(product.workspace, matrix.type, matrix.result_rows(), product.without_dot(), stream);
    // Its partial sums are fewer than the rows, so they fit where the rows' sums were.
    if (product.dot != nullptr) gpu::dot(matrix.type, matrix.result_rows(), product, stream);
  }

  void multiply_unplanned_block(const UnplannedCsr &matrix, const ColumnBlock &block,
                                Stream stream) override {
    if (matrix.scatters()) return Backend::multiply_unplanned_block(matrix, block, stream);
    const Current scope(device_);
    multiply_unplanned_csr(matrix.csr, block, stream);
  }

  void load_sampled(int32_t type) override {
    const CurrentBesideCaptures scope(device_);
    load_sampled_kernels(type);
  }

  void multiply_sampled(const SampledProduct &product, Stream stream) override {
    const Current scope(device_);
    gpu::multiply_sampled(product, traits(), stream);
  }

  std::unique_ptr<Kernel> bsr_kernel(const BsrView &bsr, int32_t type, const BsrOptions &options,
                                     Storage &storage) override {
    return make_in_context([&] {
      return with_tensor_cores(make_bsr_kernel(bsr, type, options, storage, traits()),
                               {*this, bsr, type, options, storage.stream()}, storage,
                               options.reason);
    });
  }

  std::unique_ptr<Sampler> bsr_sampler(const BsrView &bsr, int32_t type, const BsrOptions &options,
                                       Storage &storage) override {
    const CurrentBesideCaptures scope(device_);
    return std::make_unique<SamplerInContext>(
        device_,
        with_tensor_cores(make_bsr_sampler(bsr, type, options, storage),
                          {*this, bsr, type, options, storage.stream()}, storage, options.reason));
  }

  void gate_blocks(void *destination, int32_t type, ValueSource values, RowVector gate,
                   int64_t block_size, int64_t blocks, Stream stream) override {
    const Current scope(device_);
    gpu::gate_blocks(destination, type, values, gate, block_size, blocks, stream);
  }

  void load_softmax(int32_t type) override {
    const CurrentBesideCaptures scope(device_);
    load_softmax_kernels(type);
  }

  void softmax(const Softmax &softmax, Stream stream) override {
    const Current scope(device_);
    gpu::softmax(softmax, stream);
  }

  std::unique_ptr<cg::Passes> cg_passes(const cg::Arrays &arrays, Storage &storage) override {
    return make_cg_passes(device_, arrays, storage);
  }

 private:
  template <class Make>
  std::unique_ptr<Kernel> make_in_context(const Make &make) {
    const CurrentBesideCaptures scope(device_);
    return std::make_unique<KernelInContext>(device_, make());
  }

  Device device_;
  Downloads downloads_{device_};
  Allocator allocator_;
  cudaStream_t idle_stream_ = nullptr;  // for the allocator: never busy, and never captured
  std::unique_ptr<VectorOps> vector_ops_;
  std::mutex blas_mutex_;
  std::unique_ptr<Blas> blas_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(std::optional<int32_t> index, const Allocator &allocator) {
  return std::make_unique<CudaBackend>(index, allocator);
}

}  // namespace libspla::core::gpu
