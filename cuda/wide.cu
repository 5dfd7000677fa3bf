// Wide packets, for scattered columns.
//
// Layout  The wide packets of packeted/layout.hpp. Entries are sorted by column, so the lanes of a
//         gather share cache lines, and it is the sums that scatter, within shared memory.
// Work    A block for each packet. In each phase a thread adds its few slots to their accumulators,
//         while x for the next phase, and the codes and values after that, are on their way.
// Holds   No accumulator repeats within a phase, so one barrier a phase replaces atomics.
#include "cuda/launch.cuh"
#include "cuda/loads.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {
namespace {

// One thread's slots of one phase.
template <class T, int Slots>
struct Phase {
  uint32_t codes[Slots];
  int32_t bases[Slots];
  T values[Slots];
  T gathered[Slots];

  __device__ __forceinline__ void gather(const Input<T> &x) {
#pragma unroll
    for (int slot = 0; slot < Slots; ++slot) {
      const int32_t column = static_cast<int32_t>(bases[slot] + (codes[slot] & wide_offset_mask));
      gathered[slot] = load_x(x, column, codes[slot] != wide_padding);
    }
  }

  __device__ __forceinline__ void add_to(Sum<T> *accumulators) const {
    Sum<T> sums[Slots];
#pragma unroll
    for (int slot = 0; slot < Slots; ++slot) {
      sums[slot] =
          codes[slot] == wide_padding ? Sum<T>{} : accumulators[codes[slot] >> wide_offset_bits];
    }
#pragma unroll
    for (int slot = 0; slot < Slots; ++slot) {
      sums[slot] += widen(values[slot]) * widen(gathered[slot]);
      if (codes[slot] != wide_padding) accumulators[codes[slot] >> wide_offset_bits] = sums[slot];
    }
  }
};

// Hands out a thread's phases in order, and padding after the last.
template <class T, int Slots>
struct PhaseReader {
  const uint32_t *codes;
  const int32_t *bases;
  const T *values;
  int left;

  __device__ __forceinline__ void read(Phase<T, Slots> &phase) {
    using Bases = Word<sizeof phase.bases>;
    const Bases own = left > 0 ? __ldca(reinterpret_cast<const Bases *>(bases)) : Bases{};
    memcpy(phase.bases, &own, sizeof own);
#pragma unroll
    for (int slot = 0; slot < Slots; ++slot) {
      phase.codes[slot] = left > 0 ? __ldcs(codes + slot * lanes) : wide_padding;
      phase.values[slot] = left > 0 ? load_streaming(values + slot * lanes) : T{};
    }
    codes += Slots * packet_threads;
    bases += Slots * packet_threads / lanes;
    values += Slots * packet_threads;
    --left;
  }
};

template <class T>
__global__ void __launch_bounds__(packet_threads, 1)
    multiply_wide(PacketedView view, const T *values, Input<T> x, Output<T> output) {
  constexpr int slots = phase_slots_per_thread(sizeof(T));
  constexpr int depth = sizeof(T) < 8 ? 4 : 3;  // phases in registers
  constexpr int ahead = depth - 2;              // of those, the ones whose x is on its way
  extern __shared__ uint4 shared_memory[];
  Sum<T> *accumulators = reinterpret_cast<Sum<T> *>(shared_memory);
  const WidePacket packet = view.wide[blockIdx.x];
  const int own_step = threadIdx.x / lanes * slots;
  const int64_t code_step = int64_t{packet.first_code_step} + own_step;
  PhaseReader<T, slots> reader{
      view.wide_codes + code_step * lanes + lane_index(), view.wide_bases + code_step,
      values + (int64_t{packet.first_step} + own_step) * lanes + lane_index(),
      static_cast<int>(packet.phases)};

  // The ring is unrolled, never rotated: moving a register would wait for the load into it.
  Phase<T, slots> ring[depth];
#pragma unroll
  for (int place = 0; place < depth; ++place) reader.read(ring[place]);
  for (int index = threadIdx.x; index < view.largest_accumulators; index += packet_threads) {
    accumulators[index] = Sum<T>{};
  }
#pragma unroll
  for (int place = 0; place < ahead; ++place) ring[place].gather(x);
  __syncthreads();
#pragma unroll 1
  while (reader.left > -depth) {
#pragma unroll
    for (int place = 0; place < depth; ++place) {
      ring[(place + ahead) % depth].gather(x);
      ring[place].add_to(accumulators);
      reader.read(ring[place]);
      __syncthreads();
    }
  }

  const uint16_t *marks = view.row_accumulators + packet.first_mark;
  const int rows = static_cast<int>(packet.rows);
  constexpr int batch = 4;
  for (int first = threadIdx.x; first - lane_index() < rows; first += batch * packet_threads) {
    int begins[batch], ends[batch];
#pragma unroll
    for (int item = 0; item < batch; ++item) {
      const int row = first + item * packet_threads;
      begins[item] = row < rows ? __ldg(marks + row) : 0;
      ends[item] = row < rows ? __ldg(marks + row + 1) : 0;
    }
#pragma unroll
    for (int item = 0; item < batch; ++item) {
      const int row = first + item * packet_threads;
      const Sum<T> sum = sum_ranges(accumulators, begins[item], ends[item]);
      if (row < rows) output.store(int64_t{packet.first_row} + row, sum);
    }
  }
}

template <class T>
class WideKernel final : public Kernel {
 public:
  WideKernel(const PacketedView &view, const DeviceTraits &device) : view_(view) {
    load_with_all_shared_memory(multiply_wide<T>, device);
  }

  void run(const Product &product, Stream stream) const override {
    const Grid grid{view_.wide_packets, packet_threads,
                    view_.largest_accumulators * int64_t{sizeof(Sum<T>)}};
    launch(multiply_wide<T>, grid, stream, view_, static_cast<const T *>(product.values.values),
           Input<T>(product), Output<T>(product));
  }

 private:
  PacketedView view_;
};

}  // namespace

std::unique_ptr<Kernel> make_wide_kernel(const PacketedView &view, int32_t type,
                                         const DeviceTraits &device) {
  return make_typed<WideKernel>(type, view, device);
}

}  // namespace libspla::core::gpu
