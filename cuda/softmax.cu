// The softmax and its gradient on the GPU. bsr/softmax_row.hpp has the walk along a row.
//
// Layout  The operands are laid out like the values. There is no scratch.
// Work    Up to a warp for each row. A thread block has neighbouring rows of one batch, which share
//         the cache lines of narrow blocks. A row that outgrows the registers is read again, last
//         part first, while it is still in a cache.
// Holds   Every lane reaches the shuffles, also where its row does not exist.
#include "bsr/softmax_row.hpp"
#include "cuda/launch.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int block_threads = 256;

struct LaneTeam {
  int member, members;

  template <class S>
  __device__ S largest(S own) const {
    for (int distance = 1; distance < members; distance *= 2) {
      own = max(own, from_lane(own, lane_index() ^ distance));
    }
    return own;
  }
  template <class S>
  __device__ S sum(S own) const {
    return sum_lanes(own, members);
  }
};

struct SoftmaxWork {
  int team_shift;
  int64_t blocks_in_batch, blocks;
};

template <class T, bool Gradient, bool Aligned>
__global__ void __launch_bounds__(block_threads, Aligned && sizeof(T) < 8 ? 3 : 2)
    softmax_rows(Softmax softmax, SoftmaxRule<T> rule, SoftmaxWork work) {
  const int members = 1 << work.team_shift;
#pragma unroll 1
  for (int64_t block = blockIdx.x; block < work.blocks; block += gridDim.x) {
    const int64_t batch = block / work.blocks_in_batch;
    const int64_t thread = (block - batch * work.blocks_in_batch) * block_threads + threadIdx.x;
    SoftmaxRow<T, Gradient, Aligned>(softmax, rule, batch, thread >> work.team_shift)
        .compute(LaneTeam{lane_index() & (members - 1), members});
  }
}

template <class T>
auto softmax_kernel(bool gradient, bool aligned) {
  if (gradient) return aligned ? softmax_rows<T, true, true> : softmax_rows<T, true, false>;
  return aligned ? softmax_rows<T, false, true> : softmax_rows<T, false, false>;
}

template <class T>
bool has_vectors(const Softmax &softmax) {
  constexpr int length = SoftmaxVector<T>::length;
  const auto is_aligned = [](const EntryVector &array) {
    return array.data == nullptr ||
           (array.stride == 1 && array.batch_stride % length == 0 &&
            reinterpret_cast<uintptr_t>(array.data) % sizeof(SoftmaxVector<T>) == 0);
  };
  const BlockShape &shape = softmax.matrix.shape;
  return !shape.by_column && shape.columns % length == 0 && is_aligned(softmax.x) &&
         is_aligned(softmax.gradient) && is_aligned(softmax.out);
}

// The team is large enough to hold a row of the mean length, if a warp can.
SoftmaxWork divide_work(const Softmax &softmax, int block_shift, int handful) {
  const BsrView &matrix = softmax.matrix;
  const int64_t vectors = divide_up(matrix.blocks, matrix.block_rows) << block_shift;
  const int team_shift = bits_for(std::min<int64_t>(divide_up(vectors, handful), lanes) - 1);
  const int64_t blocks =
      divide_up(matrix.block_rows * matrix.shape.rows, block_threads >> team_shift);
  return {team_shift, blocks, blocks * softmax.batches};
}

}  // namespace

void load_softmax_kernels(int32_t type) {
  visit_type(type, []<class T>(T) {
    if constexpr (!is_complex<T>) {
      for (const bool gradient : {false, true}) {
        for (const bool aligned : {false, true}) load_kernel(softmax_kernel<T>(gradient, aligned));
      }
    }
  });
}

void softmax(const Softmax &softmax, Stream stream) {
  visit_type(softmax.type, [&]<class T>(T) {
    if constexpr (!is_complex<T>) {
      const bool gradient = softmax.gradient.data != nullptr;
      const SoftmaxRule<T> rule(softmax);
      const SoftmaxWork work = divide_work(
          softmax, rule.block_shift,
          gradient ? SoftmaxRow<T, true, true>::handful : SoftmaxRow<T, false, true>::handful);
      launch(softmax_kernel<T>(gradient, has_vectors<T>(softmax)),
             {std::min<int64_t>(work.blocks, INT32_MAX), block_threads}, stream, softmax, rule,
             work);
    }
  });
}

}  // namespace libspla::core::gpu
