// All of an iteration of conjugate gradients but its products, for a system so small that each
// kernel and each trip through L2 counts: p^H q, Step and Turn of solvers/cg_passes.hpp.
//
// Layout  Each thread keeps its few rows of all the vectors in registers.
// Work    One cluster. For each of the two sums, every warp writes its part into the shared memory
//         of every block, and after the cluster's barrier adds all the parts up for itself.
// Holds   All threads add in one order, so they agree on the next state. Nothing is stored to
//         global memory before the last barrier, which would have to wait for it.
#include "cuda/cg_board.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int most_threads = 512, blocks = 8, most_rows_a_thread = 4;
[[maybe_unused]] constexpr int most_warps = blocks * most_threads / lanes;

#if __CUDA_ARCH__ >= 900

__device__ __forceinline__ void cluster_barrier() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
}

// Gives every block this warp's part, which all its lanes hold.
template <class Part>
__device__ __forceinline__ void exchange(Part *parts, const Part &own) {
  Part *place = parts + thread_in_grid() / lanes;
  if (lane_index() < blocks) {
    asm("mapa.u64 %0, %0, %1;" : "+l"(place) : "r"(lane_index()));
    *place = own;
  }
  cluster_barrier();
}

struct alignas(16) StepSums {
  double r_norm, total;
};

template <class T>
__device__ __forceinline__ void take_step(const cg::Step<T> &step, const cg::Turn<T> &turn,
                                          uint32_t rows, CgBoard *board, CgMailbox *mailbox) {
  __shared__ double curvatures[most_warps];
  __shared__ StepSums step_sums[most_warps];
  const uint32_t threads = blocks * blockDim.x, warps = threads / lanes;
  const auto for_each_row = [&](const auto &body) {
#pragma unroll
    for (int item = 0; item < most_rows_a_thread; ++item) {
      const uint32_t row = blockIdx.x * blockDim.x + threadIdx.x + item * threads;
      if (row < rows) body(item, row);
    }
  };
  admit_later_work();
  cluster_barrier();  // A block must have started before another writes to it.
  await_earlier_work();

  cg::State state = board->state;
  typename cg::Step<T>::Row old[most_rows_a_thread];
  T x[most_rows_a_thread], p[most_rows_a_thread];
  for_each_row([&](int item, uint32_t row) {
    old[item] = step.load(row);
    x[item] = step.x[row];
    p[item] = step.p[row];
  });

  double curvature = 0;
  for_each_row([&](int item, uint32_t) {
    curvature += (conjugated(to_number(p[item])) * to_number(old[item].q)).re;
  });
  exchange(curvatures, sum_lanes(curvature, lanes));
  curvature = 0;
  for (uint32_t warp = lane_index(); warp < warps; warp += lanes) curvature += curvatures[warp];
  const auto factors = step.factors(state, static_cast<cg::Real<T>>(sum_lanes(curvature, lanes)));

  cg::Sums sums{};
  for_each_row(
      [&](int item, uint32_t) { sums.add(step.advance(old[item], factors), state.by_max); });
  sums = join_lanes(sums, lanes, state.by_max);
  exchange(step_sums, {sums.r_norm, sums.total});
  sums = {};
  for (uint32_t warp = lane_index(); warp < warps; warp += lanes) {
    sums.add({step_sums[warp].r_norm, 0, step_sums[warp].total}, state.by_max);
  }
  step.conclude(state, join_lanes(sums, lanes, state.by_max), factors);

  const auto turning = turn.factors(state);
  if (turning.active) {
    for_each_row([&](int item, uint32_t row) {
      step.r[row] = old[item].r;
      turn.update(row, {x[item], p[item], old[item].r, old[item].weight}, turning);
    });
  }
  if (thread_in_grid() == 0) {
    board->state = state;
    post_progress(state, mailbox);
  }
}

#endif

template <class T>
__global__ void __launch_bounds__(most_threads, 1)
    step_in_cluster(const cg::Step<T> step, const cg::Turn<T> turn, uint32_t rows, CgBoard *board,
                    CgMailbox *mailbox) {
#if __CUDA_ARCH__ >= 900
  take_step(step, turn, rows, board, mailbox);
#endif
}

template <class T>
Grid grid_for(int64_t rows) {
  const auto kernel = step_in_cluster<T>;
  // As few warps as will do, since each adds to both sums.
  const int64_t threads = round_up(divide_up(rows, blocks * most_rows_a_thread), lanes);
  if (threads > most_threads || architecture_of(kernel) < 90) return {};
  cudaLaunchAttribute cluster = cluster_of(blocks);
  const cudaLaunchConfig_t config{dim3(blocks), dim3(threads), 0, nullptr, &cluster, 1};
  int fitting = 0;
  if (cudaOccupancyMaxActiveClusters(&fitting, kernel, &config) != cudaSuccess || fitting == 0) {
    cudaGetLastError();
    return {};
  }
  return {blocks, static_cast<int>(threads), 0, can_start_early(kernel), blocks};
}

}  // namespace

Grid load_cluster_step(const cg::Arrays &arrays) {
  Grid grid{};
  cg::visit_solver_type(arrays.type, [&]<class T>(T) { grid = grid_for<T>(arrays.rows); });
  return grid;
}

void cluster_step(const cg::Arrays &arrays, Grid grid, CgBoard *board, CgMailbox *mailbox,
                  Stream stream) {
  cg::visit_solver_type(arrays.type, [&]<class T>(T) {
    launch(step_in_cluster<T>, grid, stream, cg::Step<T>(arrays), cg::Turn<T>(arrays),
           static_cast<uint32_t>(arrays.rows), board, mailbox);
  });
}

}  // namespace libspla::core::gpu
