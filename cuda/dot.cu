// The dot product of a result, as a pass of its own, for kernels that do not sum it as they store.
//
// Layout  The scratch holds a partial sum for each block, and may hold anything before.
// Work    Threads stride over the rows. Unless one block took them all, a second launch of one
//         block sums the partials.
// Holds   The grid depends on the number of rows alone, so the order of additions is fixed.
#include "cuda/dot.cuh"
#include "cuda/launch.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int block_threads = 1024;
constexpr int rows_in_flight = 4;
constexpr int most_blocks = Backend::dot_workspace_bytes / sizeof(Number);

template <class T>
__global__ void __launch_bounds__(block_threads)
    sum_rows(RowInput<T> out, DotTerm<T> term, int64_t rows, Sum<T> *partials) {
  const int64_t threads = int64_t{gridDim.x} * block_threads;
  Sum<T> sum{};
#pragma unroll 1
  for (int64_t first = thread_in_grid(); first < rows; first += rows_in_flight * threads) {
    Sum<T> batch{};
#pragma unroll
    for (int item = 0; item < rows_in_flight; ++item) {
      // Every load is made, so that none waits behind a branch.
      const int64_t row = min(first + item * threads, rows - 1);
      const Sum<T> part = term(row, out[row]);
      batch += first + item * threads < rows ? part : Sum<T>{};
    }
    sum += batch;
  }
  sum = sum_block(sum);
  if (threadIdx.x == 0) partials[blockIdx.x] = sum;
}

template <class S>
__global__ void sum_blocks(const S *partials, uint32_t count, S *result) {
  const S sum = sum_partials(partials, count);
  if (threadIdx.x == 0) *result = sum;
}

}  // namespace

void load_dot_kernels() {
  for_each_type([]<class T>(T) {
    load_kernel(sum_rows<T>);
    load_kernel(sum_blocks<Sum<T>>);
  });
}

void dot(int32_t type, int64_t rows, const Product &product, Stream stream) {
  visit_type(type, [&]<class T>(T) {
    const auto blocks = static_cast<uint32_t>(
        std::min<int64_t>(divide_up(rows, rows_in_flight * block_threads), most_blocks));
    auto *result = static_cast<Sum<T> *>(product.dot);
    auto *partials = blocks == 1 ? result : static_cast<Sum<T> *>(product.workspace);
    launch(sum_rows<T>, {blocks, block_threads}, stream,
           RowInput<T>({product.out, product.out_stride}), DotTerm<T>(product), rows, partials);
    if (blocks > 1) launch(sum_blocks<Sum<T>>, {1, most_blocks}, stream, partials, blocks, result);
  });
}

}  // namespace libspla::core::gpu
