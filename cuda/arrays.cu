// Kernels that check, convert or move the elements of flat arrays.
//
// Work    A thread for each element, striding over the grid; but `gather` has a block for each tile
//         of its map.
// Holds   The first bad index is a minimum, so it does not depend on the order of the threads.
#include "cuda/launch.cuh"

namespace libspla::core::gpu {
namespace {

__global__ void find_bad(IndexArray array, int64_t count, int64_t limit, bool ascending,
                         int64_t *first_bad) {
  for_each_element(count, [&](int64_t k) {
    if (!array.is_valid(k, limit, ascending)) {
      atomicMin(reinterpret_cast<long long *>(first_bad), static_cast<long long>(k));
    }
  });
}

__global__ void rebase(void *destination, bool wide, IndexArray source, int64_t count) {
  for_each_element(count, [&](int64_t k) { store_index(destination, wide, k, source[k]); });
}

constexpr int gather_threads = 256;

// A block for each tile of the map.
template <class T>
__global__ void gather(T *destination, ValueSource source, ValueMap map, int64_t count) {
  constexpr int each = ValueMap::tile / gather_threads;
  const int64_t tile = map.tile_order == nullptr ? blockIdx.x : map.tile_order[blockIdx.x];
  const int64_t first = tile * ValueMap::tile + threadIdx.x;
  int64_t from[each];
  T values[each];
#pragma unroll
  for (int item = 0; item < each; ++item) {
    const int64_t k = first + item * gather_threads;
    from[item] = k < count ? ValueSource::source_of(map.sources, k) : 0;
  }
#pragma unroll
  for (int item = 0; item < each; ++item) values[item] = source.at<T>(from[item]);
#pragma unroll
  for (int item = 0; item < each; ++item) {
    if (first + item * gather_threads < count)
      destination[first + item * gather_threads] = values[item];
  }
}

template <class T>
__global__ void store(const Sum<T> *sums, int64_t rows, Output<T> output) {
  for_each_element(rows, [&](int64_t row) { output.store(row, sums[row]); });
}

}  // namespace

void load_array_kernels() {
  for_each_type([]<class T>(T) {
    load_kernel(gather<T>);
    load_kernel(store<T>);
  });
}

void find_bad_index(IndexArray array, int64_t count, int64_t limit, bool ascending,
                    int64_t *first_bad, Stream stream) {
  launch(find_bad, element_grid(count), stream, array, count, limit, ascending, first_bad);
}

void copy_indices(void *destination, bool wide, IndexArray source, int64_t count, Stream stream) {
  launch(rebase, element_grid(count), stream, destination, wide, source, count);
}

void gather_values(void *destination, int32_t type, ValueSource source, ValueMap map, int64_t count,
                   Stream stream) {
  visit_type(type, [&]<class T>(T) {
    launch(gather<T>, {divide_up(count, ValueMap::tile), gather_threads}, stream,
           static_cast<T *>(destination), source, map, count);
  });
}

void store_sums(const void *sums, int32_t type, int64_t rows, const Product &product,
                Stream stream) {
  visit_type(type, [&]<class T>(T) {
    launch(store<T>, element_grid(rows), stream, static_cast<const Sum<T> *>(sums), rows,
           Output<T>(product));
  });
}

}  // namespace libspla::core::gpu
