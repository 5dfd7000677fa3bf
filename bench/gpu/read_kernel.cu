#include "bench/gpu/read_kernel.hpp"

namespace libspla::bench {
namespace {

constexpr int block_threads = 256;
constexpr int loads_in_flight = 8;
constexpr size_t block_words = block_threads * loads_in_flight;

__global__ void __launch_bounds__(block_threads) read_words(uint4 *words) {
  uint4 *first = words + blockIdx.x * block_words + threadIdx.x;
  unsigned bits = 0;
#pragma unroll
  for (int load = 0; load < loads_in_flight; ++load) {
    const uint4 word = first[load * block_threads];
    bits |= word.x | word.y | word.z | word.w;
  }
  // Never true, but it keeps the compiler from dropping the loads.
  if (bits != 0) first->x = bits;
}

}  // namespace

cudaError_t launch_read(void *data, size_t bytes, cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>(bytes / sizeof(uint4) / block_words);
  read_words<<<blocks, block_threads, 0, stream>>>(static_cast<uint4 *>(data));
  return cudaGetLastError();
}

}  // namespace libspla::bench
