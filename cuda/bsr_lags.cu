// Finds the block rows that repeat an earlier one's columns, shifted, as on a structured grid.
//
// Work    A thread compares a block row with the one before it. A thread block then gives each of
//         its rows the distance to the latest that differs.
#include "cuda/bsr.hpp"
#include "cuda/launch.cuh"
#include "plan/storage.hpp"

namespace libspla::core::gpu {
namespace {

constexpr int block_threads = 256;  // so that a lag fits a byte

__device__ bool repeats_row_before(const BsrView &matrix, int64_t row) {
  constexpr int32_t most_compared = 1024;
  const int32_t begin = matrix.offsets[row], length = matrix.offsets[row + 1] - begin;
  if (length != begin - matrix.offsets[row - 1] || length > most_compared) return false;
  for (int32_t k = begin; k < begin + length; ++k) {
    if (matrix.indices[k] != matrix.indices[k - length] + 1) return false;
  }
  return true;
}

__global__ void __launch_bounds__(block_threads) write_lags(BsrView matrix, uint8_t *lags) {
  __shared__ bool repeats[block_threads];
  const int64_t row = thread_in_grid();
  repeats[threadIdx.x] =
      threadIdx.x > 0 && row < matrix.block_rows && repeats_row_before(matrix, row);
  __syncthreads();
  uint8_t lag = 0;
  while (repeats[threadIdx.x - lag]) ++lag;
  if (row < matrix.block_rows) lags[row] = lag;
}

}  // namespace

const uint8_t *find_lags(const BsrView &matrix, Storage &storage) {
  auto *lags = storage.allocate_array<uint8_t>(matrix.block_rows);
  launch(write_lags, {divide_up(matrix.block_rows, block_threads), block_threads}, storage.stream(),
         matrix, lags);
  check(cudaStreamSynchronize(as_cuda(storage.stream())), "compare the block rows");
  return lags;
}

}  // namespace libspla::core::gpu
