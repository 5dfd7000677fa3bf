// Copies small tiles into whole cells of 64 x 64, with zeros where there is none.
//
// Layout  A cell is packed in its tiles' order, by row or by column; `places` names its tiles.
// Work    A thread block writes one cell, and each thread four runs of it.
// Holds   Every element of every cell is written.
#include "cuda/launch.cuh"
#include "cuda/tiles/kernels.hpp"
#include "cuda/tiles/runs.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int cell = stage_depth, runs_of_a_thread = 4;
constexpr int threads = cell * cell / run_length / runs_of_a_thread;

__global__ void __launch_bounds__(threads)
    merge_tiles(TileValues values, const int32_t *places, uint16_t *merged) {
  const TileArrangement &tiles = values.arrangement;
  const int shift = __ffs(tiles.side) - 1, across = cell >> shift;
  const int along = threadIdx.x % (cell / run_length) * run_length;
  const auto line = [](int k) { return (threadIdx.x + k * threads) / (cell / run_length); };
  int32_t its[runs_of_a_thread];
#pragma unroll
  for (int k = 0; k < runs_of_a_thread; ++k) {
    const int slow = line(k) >> shift, fast = along >> shift;
    its[k] = places[int64_t{blockIdx.x} * across * across +
                    (tiles.by_column ? fast * across + slow : slow * across + fast)];
  }
  uint4 runs[runs_of_a_thread] = {};
#pragma unroll
  for (int k = 0; k < runs_of_a_thread; ++k) {
    if (its[k] == no_tile) continue;
    const int64_t position =
        tiles.position(its[k], line(k) & (tiles.side - 1), along & (tiles.side - 1));
    runs[k] = load_run(values.data + position * values.stride, values.stride, run_length,
                       values.aligned());
  }
#pragma unroll
  for (int k = 0; k < runs_of_a_thread; ++k) {
    *reinterpret_cast<uint4 *>(merged + (int64_t{blockIdx.x} * cell + line(k)) * cell + along) =
        runs[k];
  }
}

}  // namespace

void load_merge_kernel() { load_kernel(merge_tiles); }

void merge_values(const TileValues &values, const int32_t *places, int64_t cells, void *merged,
                  Stream stream) {
  launch(merge_tiles, {cells, threads}, stream, values, places, static_cast<uint16_t *>(merged));
}

}  // namespace libspla::core::gpu
