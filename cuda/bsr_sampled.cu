// The sampled product of a BSR matrix, straight from the caches.
//
// Layout  The plan keeps each block's block row. There is no scratch.
// Work    A thread for each element of each block and batch, with the blocks in their sorted order,
//         so that neighbours find each other's lines in L1.
// Holds   A thread adds its terms in order. It alone reads its y and writes its out.
#include "cuda/bsr.hpp"
#include "cuda/lane_columns.cuh"
#include "plan/storage.hpp"

namespace libspla::core::gpu {
namespace {

__global__ void search_offsets(BsrView matrix, int32_t *block_rows) {
  for_each_element(matrix.blocks, [&](int64_t block) {
    int64_t low = 0, high = matrix.block_rows;  // offsets[low] <= block < offsets[high]
    while (high - low > 1) {
      const int64_t middle = (low + high) / 2;
      (matrix.offsets[middle] <= block ? low : high) = middle;
    }
    block_rows[block] = static_cast<int32_t>(low);
  });
}

template <class T>
__device__ __forceinline__ Sum<T> sum_terms(const SampledProduct &product, const T *left,
                                            const T *right) {
  Sum<T> sum{};
#pragma unroll 4
  for (int64_t j = 0; j < product.inner; ++j) {
    add_product(sum, product.left.as_used(widen(left[j * product.left.inner_stride])),
                product.right.as_used(widen(right[j * product.right.inner_stride])));
  }
  return sum;
}

template <class T>
__global__ void sample_elements(SampledBlocks blocks, SampledProduct product) {
  const BsrView &matrix = blocks.matrix;
  const BlockShape &shape = matrix.shape;
  const int64_t entries = matrix.blocks * shape.size();
  for_each_element(product.batches * entries, [&](int64_t item) {
    const int64_t batch = item / entries, block = item % entries / shape.size();
    const int64_t element = item - batch * entries - block * shape.size();
    const int64_t side = shape.by_column ? shape.rows : shape.columns;
    const int64_t line = element / side, along = element - line * side;
    const int64_t row =
        int64_t{blocks.block_rows[block]} * shape.rows + (shape.by_column ? along : line);
    const int64_t column =
        int64_t{matrix.indices[block]} * shape.columns + (shape.by_column ? line : along);
    const int64_t place = matrix.place(block);
    Sum<T> sum{};
    if (row < matrix.rows && column < matrix.columns) {
      sum = sum_terms(product, product.left.line<T>(batch, row),
                      product.right.line<T>(batch, column));
    }
    if (product.gate.data != nullptr) {
      const Sum<T> gate =
          static_cast<const Sum<T> *>(product.gate.data)[place * product.gate.stride];
      sum = is_zero(gate) ? Sum<T>{} : scaled(gate, sum);
    }
    product.store<T>(batch, place * shape.size() + element, sum);
  });
}

}  // namespace

SampledBlocks find_block_rows(const BsrView &matrix, Storage &storage) {
  auto *block_rows = storage.allocate_array<int32_t>(matrix.blocks);
  launch(search_offsets, element_grid(matrix.blocks), storage.stream(), matrix, block_rows);
  check(cudaStreamSynchronize(as_cuda(storage.stream())), "find the blocks' rows");
  return {matrix, block_rows};
}

void load_bsr_sampled_kernel(int32_t type) {
  visit_type(type, []<class T>(T) { load_kernel(sample_elements<T>); });
}

void sample_bsr_entries(const SampledBlocks &blocks, const SampledProduct &product, Stream stream) {
  const int64_t items = product.batches * blocks.matrix.blocks * blocks.matrix.shape.size();
  visit_type(product.type, [&]<class T>(T) {
    launch(sample_elements<T>, element_grid(items), stream, blocks, product);
  });
}

}  // namespace libspla::core::gpu
