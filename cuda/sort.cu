// The planner's sorts. They are CUB's, in a file of their own because they are slow to compile.
#include <cub/device/device_radix_sort.cuh>

#include "cuda/kernels.hpp"
#include "plan/storage.hpp"

namespace libspla::core::gpu {
namespace {

// `sort` takes a workspace, its bytes and a stream, as CUB's functions do.
template <class Sort>
void run_sort(Storage &storage, const Sort &sort) {
  const cudaStream_t stream = as_cuda(storage.stream());
  size_t bytes = 0;
  check(sort(nullptr, bytes, stream), "size a sort");
  const cudaError_t started = sort(storage.allocate(std::max<int64_t>(bytes, 1)), bytes, stream);
  check(cudaStreamSynchronize(stream), "sort");
  check(started, "sort");
}

template <class Number>
Pairs sort_with(Pairs pairs, Pairs spare, int64_t count, int bits, Storage &storage) {
  cub::DoubleBuffer<uint32_t> keys(reinterpret_cast<uint32_t *>(pairs.keys),
                                   reinterpret_cast<uint32_t *>(spare.keys));
  cub::DoubleBuffer<Number> numbers(static_cast<Number *>(pairs.numbers.data),
                                    static_cast<Number *>(spare.numbers.data));
  run_sort(storage, [&](void *workspace, size_t &bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, numbers, count, 0, bits, stream);
  });
  return numbers.Current() == pairs.numbers.data ? pairs : spare;
}

}  // namespace

uint64_t *sort_keys(uint64_t *keys, uint64_t *spare, int64_t count, int first_bit, int end_bit,
                    Storage &storage) {
  cub::DoubleBuffer<uint64_t> buffers(keys, spare);
  run_sort(storage, [&](void *workspace, size_t &bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, buffers, count, first_bit, end_bit,
                                          stream);
  });
  return buffers.Current();
}

Pairs sort_pairs(Pairs pairs, Pairs spare, int64_t count, int bits, Storage &storage) {
  return pairs.numbers.wide ? sort_with<int64_t>(pairs, spare, count, bits, storage)
                            : sort_with<int32_t>(pairs, spare, count, bits, storage);
}

}  // namespace libspla::core::gpu
