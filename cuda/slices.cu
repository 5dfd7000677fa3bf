// Slices that gather x through the cache.
//
// Layout  The streamed slices of packeted/layout.hpp.
// Work    A block takes consecutive slices, so that its warps share lines of x, and deals them to
//         its warps in turn. slice_walk.cuh does the rest.
// Holds   Warps never wait for each other, and there is no shared memory: it is all cache.
#include "cuda/launch.cuh"
#include "cuda/slice_walk.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int most_threads = 256;

template <class T, int Batch, int Blocks>
__global__ void __launch_bounds__(most_threads, Blocks)
    multiply_slices(PacketedView view, const T *values, Input<T> x, Output<T> output,
                    void *scratch) {
  const auto gather = [&](int32_t column) { return load_x(x, column); };
  const int block_slices = view.warps_per_block * view.slices_per_warp;
  const int64_t first = int64_t{blockIdx.x} * block_slices;
  const SliceWalk<T, decltype(gather), Batch> walk{view, values, gather, output, scratch};
  walk.multiply(first + threadIdx.x / lanes, min(first + block_slices, view.streamed_slices),
                view.warps_per_block);
}

template <class T>
auto pick(int variant) {
  if constexpr (std::is_floating_point_v<T>) {
    if (variant == 1) return multiply_slices<T, 4, 6>;
    if (variant == 2) return multiply_slices < T, 8, sizeof(T) == 4 ? 6 : 5 > ;
    if (variant == 3) return multiply_slices<T, 4, 8>;
  }
  return multiply_slices<T, (sizeof(T) > 8 ? 4 : 8), 4>;
}

template <class T>
class SlicesKernel final : public Kernel {
 public:
  explicit SlicesKernel(const PacketedView &view) : view_(view) {
    load_kernel(pick<T>(view.variant));
  }

  void run(const Product &product, Stream stream) const override {
    const Grid grid{divide_up(view_.streamed_slices, view_.warps_per_block * view_.slices_per_warp),
                    view_.warps_per_block * lanes};
    launch(pick<T>(view_.variant), grid, stream, view_,
           static_cast<const T *>(product.values.values), Input<T>(product), Output<T>(product),
           product.workspace);
  }

 private:
  PacketedView view_;
};

}  // namespace

std::unique_ptr<Kernel> make_slices_kernel(const PacketedView &view, int32_t type) {
  return make_typed<SlicesKernel>(type, view);
}

}  // namespace libspla::core::gpu
