// Slices that gather x from shared memory.
//
// Layout  The resident packets of packeted/layout.hpp.
// Work    A block for each packet. It copies the packet's window of x, and then deals the slices
//         to its warps in turn. slice_walk.cuh does the rest.
// Holds   Every column of the packet's slices lies within the window.
#include "cuda/launch.cuh"
#include "cuda/slice_walk.cuh"

namespace libspla::core::gpu {
namespace {

template <class T>
__global__ void __launch_bounds__(packet_threads)
    multiply_resident(PacketedView view, const T *values, Input<T> x, Output<T> output,
                      void *scratch) {
  extern __shared__ uint4 shared_memory[];
  T *window = reinterpret_cast<T *>(shared_memory);
  const ResidentPacket packet = view.resident[blockIdx.x];
#pragma unroll 8
  for (int column = threadIdx.x; column < packet.columns; column += packet_threads) {
    window[column] = load_x(x, packet.first_column + column);
  }
  __syncthreads();

  const auto gather = [&](int32_t column, bool wanted) {
    return wanted ? window[column - packet.first_column] : T{};
  };
  const SliceWalk<T, decltype(gather), (sizeof(T) > 8 ? 4 : 8)> walk{view, values, gather, output,
                                                                     scratch};
  constexpr int warps = packet_threads / lanes;
  const Slice *slices = view.slices + packet.first_slice;
  Slice next = load_cached(slices + min(threadIdx.x / lanes, packet.slices - 1));
#pragma unroll 1
  for (uint32_t index = threadIdx.x / lanes; index < packet.slices; index += warps) {
    const Slice slice = next;
    next = load_cached(slices + min(index + warps, packet.slices - 1));
    walk.multiply(slice);
  }
}

template <class T>
class ResidentKernel final : public Kernel {
 public:
  ResidentKernel(const PacketedView &view, const DeviceTraits &device) : view_(view) {
    load_with_all_shared_memory(multiply_resident<T>, device);
  }

  void run(const Product &product, Stream stream) const override {
    const Grid grid{view_.resident_packets, packet_threads,
                    view_.largest_window * int64_t{sizeof(T)}};
    launch(multiply_resident<T>, grid, stream, view_, static_cast<const T *>(product.values.values),
           Input<T>(product), Output<T>(product), product.workspace);
  }

 private:
  PacketedView view_;
};

}  // namespace

std::unique_ptr<Kernel> make_resident_kernel(const PacketedView &view, int32_t type,
                                             const DeviceTraits &device) {
  return make_typed<ResidentKernel>(type, view, device);
}

}  // namespace libspla::core::gpu
