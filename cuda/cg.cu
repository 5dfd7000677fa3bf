// The passes of conjugate gradients (solvers/cg_passes.hpp), two kernels for each.
//
// Layout  Two copies of the state, and the sums of each block of a sweep.
// Work    `sweep_rows` strides over the rows, and leaves each block's sums. In `conclude_and_turn`
//         every block adds those up and works out the next state for itself, with its first rows
//         already on their way, and then runs Turn. So no block ever waits for another.
// Holds   A kernel reads one copy of the state, and its first block writes the other. The grid
//         depends on the rows and the GPU alone, so the order of additions is fixed.
#include "cuda/cg_board.cuh"
#include "plan/storage.hpp"

namespace libspla::core::gpu {
namespace {

using cg::State;
using cg::Sums;

constexpr int block_threads = CgBoard::most_blocks, blocks_per_multiprocessor = 2;

// The first thread gets the sums of the block.
__device__ __forceinline__ Sums join_block(Sums sums, bool by_max) {
  constexpr int warps = block_threads / lanes;
  __shared__ Sums of_warps[warps];
  sums = join_lanes(sums, lanes, by_max);
  if (lane_index() == 0) of_warps[threadIdx.x / lanes] = sums;
  __syncthreads();
  if (threadIdx.x >= lanes) return {};
  return join_lanes(of_warps[threadIdx.x % warps], warps, by_max);
}

// A thread's rows, a few at a time. Going backwards, a pass begins with what the one before it left
// in the cache.
template <class Pass, bool backwards>
class Walk {
 public:
  __device__ __forceinline__ Walk(const Pass &pass, uint32_t rows)
      : pass_(pass), rows_(rows), stride_(gridDim.x * block_threads) {
    first_ = blockIdx.x * block_threads + threadIdx.x;
    if (backwards) first_ += (rows - 1) / (in_flight * stride_) * (in_flight * stride_);
  }

  __device__ __forceinline__ void load() {
#pragma unroll
    for (int item = 0; item < in_flight; ++item) {
      if (first_ + item * stride_ < rows_) loaded_[item] = pass_.load(first_ + item * stride_);
    }
  }

  // After a first `load`.
  template <class Factors>
  __device__ __forceinline__ Sums finish(const Factors &factors) {
    Sums sums{};
    if (!factors.active) return sums;
#pragma unroll 1
    for (;;) {
#pragma unroll
      for (int item = 0; item < in_flight; ++item) {
        const uint32_t row = first_ + item * stride_;
        if (row < rows_) sums.add(pass_.update(row, loaded_[item], factors), factors.by_max);
      }
      // Rows stay below 2^31, so going back past the first one also leaves the range.
      first_ += backwards ? -(in_flight * stride_) : in_flight * stride_;
      if (first_ >= rows_) return sums;
      load();
    }
  }

 private:
  static constexpr int in_flight = sizeof(typename Pass::Row) <= 24 ? 4 : 2;

  const Pass &pass_;
  uint32_t rows_, stride_, first_;
  typename Pass::Row loaded_[in_flight];
};

template <class Pass>
__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor)
    sweep_rows(const Pass pass, uint32_t rows, CgBoard *board) {
  Walk<Pass, true> walk(pass, rows);
  admit_later_work();
  await_earlier_work();
  walk.load();
  const auto factors = pass.factors(board->state);
  if (blockIdx.x == 0 && threadIdx.x == block_threads - 1) board->swept_state = board->state;
  const Sums sums = join_block(walk.finish(factors), factors.by_max);
  if (threadIdx.x == 0) board->partials[blockIdx.x] = sums;
}

// Returns the next state to every thread.
template <class Pass>
__device__ __forceinline__ const State &next_state(const Pass &pass, uint32_t partials,
                                                   CgBoard *board) {
  __shared__ State state;
  const Sums own = threadIdx.x < partials ? board->partials[threadIdx.x] : Sums{};
  if (threadIdx.x == block_threads - 1) state = board->swept_state;
  const auto factors = pass.factors(board->swept_state);
  const Sums sums = join_block(own, factors.by_max);
  if (threadIdx.x == 0) pass.conclude(state, sums, factors);
  __syncthreads();
  if (blockIdx.x == 0 && threadIdx.x == block_threads - 1) board->state = state;
  return state;
}

// The host reads the whole state only after it has waited for the stream.
__device__ __forceinline__ void post(const State &state, bool whole, CgMailbox *mailbox) {
  if (mailbox == nullptr || blockIdx.x != 0 || threadIdx.x != block_threads - lanes - 1) return;
  post_progress(state, mailbox);
  if (whole) mailbox->state = state;
}

template <class Pass, class Turn>
__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor)
    conclude_and_turn(const Pass pass, const Turn turn, uint32_t rows, CgBoard *board,
                      CgMailbox *mailbox, bool posts_state) {
  Walk<Turn, false> walk(turn, rows);
  admit_later_work();
  await_earlier_work();
  walk.load();
  const State &state = next_state(pass, gridDim.x, board);
  post(state, posts_state, mailbox);
  walk.finish(turn.factors(state));
}

template <class Pass>
__global__ void __launch_bounds__(block_threads)
    conclude_alone(const Pass pass, uint32_t partials, CgBoard *board, CgMailbox *mailbox) {
  admit_later_work();
  await_earlier_work();
  post(next_state(pass, partials, board), true, mailbox);
}

class CgPasses final : public cg::Passes {
 public:
  CgPasses(const Device &device, const cg::Arrays &arrays, Storage &storage)
      : device_(device),
        arrays_(arrays),
        rows_(static_cast<uint32_t>(arrays.rows)),
        board_(storage.allocate_array<CgBoard>(1)),
        grid_{std::min<int64_t>({divide_up(arrays.rows, block_threads),
                                 blocks_per_multiprocessor * device.traits().multiprocessors,
                                 int64_t{block_threads}}),
              block_threads},
        replay_(device) {
    const CurrentBesideCaptures scope(device_);
    check(cudaMemsetAsync(board_, 0, sizeof(CgBoard), as_cuda(storage.stream())), "clear memory");
    for (const cg::Stage stage :
         {cg::Stage::load, cg::Stage::residual, cg::Stage::step, cg::Stage::store}) {
      cg::visit_stage(stage, arrays_, {}, [&]<class Pass, class Turn>(const Pass &, const Turn &) {
        grid_.starts_early = can_start_early(sweep_rows<Pass>);
        if constexpr (std::is_null_pointer_v<Turn>) {
          load_kernel(conclude_alone<Pass>);
        } else {
          load_kernel(conclude_and_turn<Pass, Turn>);
        }
      });
    }
    if (arrays.z == nullptr) cluster_ = load_cluster_step(arrays);
    if (arrays.history > 0) load_history_kernels(arrays.type);
  }

  void sweep(cg::Stage stage, const cg::Start &start, Stream stream) override {
    if (stage == cg::Stage::load) replay_.begin_run(start.iterations);
    const Current scope(device_);
    cg::visit_stage(stage, arrays_, start, [&]<class Pass>(const Pass &pass, const auto &) {
      launch(sweep_rows<Pass>, grid_, stream, pass, rows_, board_);
    });
  }

  void conclude(cg::Stage stage, const cg::Start &start, Stream stream) override {
    const Current scope(device_);
    CgMailbox *mailbox = stage == cg::Stage::load ? nullptr : replay_.mailbox_on_device();
    cg::visit_stage(stage, arrays_, start,
                    [&]<class Pass, class Turn>(const Pass &pass, const Turn &turn) {
                      if constexpr (std::is_null_pointer_v<Turn>) {
                        launch(conclude_alone<Pass>, {1, block_threads, 0, grid_.starts_early},
                               stream, pass, static_cast<uint32_t>(grid_.blocks), board_, mailbox);
                      } else {
                        launch(conclude_and_turn<Pass, Turn>, grid_, stream, pass, turn, rows_,
                               board_, mailbox, stage == cg::Stage::residual);
                      }
                    });
  }

  bool has_whole_step() const override { return cluster_.blocks > 0; }
  void whole_step(Stream stream) override {
    const Current scope(device_);
    cluster_step(arrays_, cluster_, board_, replay_.mailbox_on_device(), stream);
  }

  cg::Correlations correlate(int32_t count, Stream stream) override {
    const Current scope(device_);
    const int32_t shares =
        post_correlations(arrays_, count, grid_.starts_early, replay_.mailbox_on_device(), stream);
    const CgMailbox &mailbox = replay_.read(stream);
    cg::Correlations sums{};
    for (int32_t share = 0; share < shares; ++share) {
      for (int32_t slot = 0; slot < count; ++slot)
        sums[slot].add(mailbox.correlations[share][slot]);
    }
    return sums;
  }

  void recall(const cg::Direction &direction, Stream stream) override {
    const Current scope(device_);
    combine_corrections(arrays_, direction, board_, stream);
  }

  void adopt(cg::Iteration iteration) override { replay_.adopt(std::move(iteration)); }
  void iterate(int64_t done, int64_t until, Stream stream) override {
    replay_.iterate(done, until, stream);
  }
  State read(Stream stream) override { return replay_.read(stream).state; }

 private:
  const Device &device_;
  cg::Arrays arrays_;
  uint32_t rows_;
  CgBoard *board_;
  Grid grid_, cluster_{};
  CgReplay replay_;
};

}  // namespace

std::unique_ptr<cg::Passes> make_cg_passes(const Device &device, const cg::Arrays &arrays,
                                           Storage &storage) {
  return std::make_unique<CgPasses>(device, arrays, storage);
}

}  // namespace libspla::core::gpu
