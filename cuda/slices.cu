// Slices that gather x through the cache.
//
// Layout  The streamed slices of packeted/layout.hpp.
// Work    A warp for each slice, and consecutive slices in a block, so that they share lines of x.
//         slice_walk.cuh does the rest. A large matrix wants many warps, and so short batches,
//         which need few registers. A small one wants each warp done soon, and so long batches.
// Holds   Warps never wait for each other, and there is no shared memory: it is all cache.
#include "cuda/launch.cuh"
#include "cuda/slice_walk.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int most_threads = 256;

// Short slices leave too few bytes in flight, so each block fetches a later block's into L2.
template <class T>
__device__ __forceinline__ void prefetch_later_block(const PacketedView &view, const T *values) {
  const int64_t later = int64_t{blockIdx.x} * view.warps_per_block + view.prefetch_slices;
  if (later + view.prefetch_slices + view.warps_per_block >= view.streamed_slices) return;
  const Slice *slices = view.slices + later;
  prefetch(slices + view.prefetch_slices, view.warps_per_block * sizeof(Slice));
  const Slice begin = load_cached(slices);
  const Slice end = load_cached(slices + view.warps_per_block);
  prefetch(view.codes + int64_t{begin.codes} * code_unit, (end.codes - begin.codes) * code_unit);
  prefetch(values + int64_t{begin.first_step} * lanes,
           (end.first_step - begin.first_step) * lanes * sizeof(T));
}

#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
constexpr int multiprocessor_threads = 2048;
#elif __CUDA_ARCH__ == 750
constexpr int multiprocessor_threads = 1024;
#else
constexpr int multiprocessor_threads = 1536;
#endif

// The blocks that the registers should leave room for on one multiprocessor.
template <class T, int Batch>
constexpr int resident_blocks = std::min(multiprocessor_threads / most_threads,
                                         Batch > 4 || sizeof(T) > 8 ? 4 : (sizeof(T) == 8 ? 6 : 8));

template <class T, int Batch, bool LatencyBound>
__global__ void __launch_bounds__(most_threads, (resident_blocks<T, Batch>))
    multiply_slices(PacketedView view, const T *values, Input<T> x, Output<T> output,
                    void *scratch) {
  const int64_t own = int64_t{blockIdx.x} * view.warps_per_block + threadIdx.x / lanes;
  if (own >= view.streamed_slices) return;
  const Slice slice = load_cached(view.slices + own);
  if constexpr (!LatencyBound) {
    await_earlier_work();
    if (view.prefetch_slices > 0 && threadIdx.x == 0) prefetch_later_block(view, values);
  }
  const auto gather = [&](int32_t column, bool wanted) { return load_x(x, column, wanted); };
  SliceWalk<T, decltype(gather), Batch, LatencyBound>{view, values, gather, output, scratch}
      .multiply(slice);
}

template <class T>
class SlicesKernel final : public Kernel {
 public:
  explicit SlicesKernel(const PacketedView &view)
      : view_(view),
        kernel_(view.latency_bound ? multiply_slices<T, (sizeof(T) > 8 ? 4 : 8), true>
                                   : multiply_slices<T, 4, false>),
        grid_{divide_up(view.streamed_slices, view.warps_per_block), view.warps_per_block * lanes} {
    load_kernel(kernel_);
    grid_.starts_early = view.start_early && can_start_early(kernel_);
  }

  void run(const Product &product, Stream stream) const override {
    launch(kernel_, grid_, stream, view_, static_cast<const T *>(product.values.values),
           Input<T>(product), Output<T>(product), product.workspace);
  }

 private:
  PacketedView view_;
  decltype(&multiply_slices<T, 4, false>) kernel_;
  Grid grid_;
};

}  // namespace

std::unique_ptr<Kernel> make_slices_kernel(const PacketedView &view, int32_t type) {
  return make_typed<SlicesKernel>(type, view);
}

}  // namespace libspla::core::gpu
