// A BSR matrix of 2 x 2 or 3 x 3 blocks times one column, where the values can be read as they lie.
//
// Layout  A block row's lag says that it has the columns of the row so many before it, each plus
//         that number, as on a structured grid. It then reads that row's indices, from the cache.
// Work    A warp takes a few block rows, with some lanes for each. It copies their values to shared
//         memory as one flat array, a window at a time, and meanwhile gathers x. A lane then
//         multiplies whole blocks, so an index and an element of x are read once for each.
// Holds   The order of additions follows from the structure alone. No block row is very long, and
//         the matrix's right edge cuts no block. Nothing outside the values is read.
#include "cuda/bsr.hpp"
#include "cuda/bsr_walk.cuh"
#include "cuda/lane_columns.cuh"
#include "plan/storage.hpp"

namespace libspla::core::gpu {
namespace {

constexpr int block_warps = 4, steps = 4, window = steps * lanes, longest_row = 8 * window;
constexpr int line_bytes = 128, most_lag = UINT8_MAX;

template <class T, int side>
constexpr int buffer_bytes = window *side *side * sizeof(T) + line_bytes;

// From a line's start, since copies are slow unless both ends have the same alignment.
__device__ __forceinline__ void copy_window(void *buffer, const char *first, int bytes) {
#if __CUDA_ARCH__ >= 800
  uint64_t read_once;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(read_once));
  const auto target = static_cast<uint32_t>(__cvta_generic_to_shared(buffer));
#pragma unroll 4
  for (int offset = lane_index() * 16; offset + 16 <= bytes; offset += lanes * 16) {
    asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;"
                 :
                 : "r"(target + offset), "l"(first + offset), "l"(read_once)
                 : "memory");
  }
  if (const int offset = bytes / 16 * 16 + lane_index() * 4; offset < bytes) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;"
                 :
                 : "r"(target + offset), "l"(first + offset)
                 : "memory");
  }
#endif
}

__device__ __forceinline__ void await_window() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
  __syncwarp();
}

template <class T, int side>
__global__ void __launch_bounds__(block_warps *lanes)
    multiply_streamed(BsrView matrix, StreamedPlan plan, const T *values, Input<T> x,
                      Output<T> output) {
  extern __shared__ __align__(line_bytes) char buffers[];
  constexpr int size = side * side;
  admit_later_work();
  const int row_lanes = 1 << plan.lane_shift, member = lane_index() & (row_lanes - 1);
  const int64_t row = thread_in_grid() >> plan.lane_shift;
  const uint32_t begin = __ldg(matrix.offsets + min(row, matrix.block_rows));
  const uint32_t end = __ldg(matrix.offsets + min(row + 1, matrix.block_rows));
  const uint32_t lag = row < matrix.block_rows ? __ldg(plan.lags + row) : 0;
  const int32_t *indices = matrix.indices - lag * (end - begin);
  const uint32_t warp_end = from_lane(end, lanes - 1);
  const int down = matrix.shape.by_column ? 1 : side, across = matrix.shape.by_column ? side : 1;
  char *buffer = buffers + threadIdx.x / lanes * buffer_bytes<T, side>;
  await_earlier_work();

  T sums[side] = {};
#pragma unroll 1
  for (uint32_t first = from_lane(begin, 0); first < warp_end; first += window) {
    const uint64_t first_byte = uint64_t{first} * size * sizeof(T);
    const int skipped = first_byte % line_bytes;
    copy_window(buffer, reinterpret_cast<const char *>(values) + (first_byte - skipped),
                skipped + min(warp_end - first, window) * size * sizeof(T));
    const uint32_t stop = min(end, first + window);
    uint32_t block = max(begin, first) + member;
    do {
      T elements[steps][side];
#pragma unroll
      for (int i = 0; i < steps; ++i) {
        const bool exists = block + i * row_lanes < stop;
        const int32_t column = exists ? (__ldg(indices + block + i * row_lanes) + lag) * side : 0;
#pragma unroll
        for (int j = 0; j < side; ++j) elements[i][j] = load_reused(x.address(column + j));
      }
      await_window();
#pragma unroll
      for (int i = 0; i < steps; ++i, block += row_lanes) {
        if (block >= stop) continue;
        const T *its = reinterpret_cast<const T *>(buffer + skipped) + (block - first) * size;
#pragma unroll
        for (int k = 0; k < size; ++k) {
          const T value = its[k / side * down + k % side * across];
          add_product(sums[k / side], matrix.conjugate ? conjugated(value) : value,
                      elements[i][k % side]);
        }
      }
    } while (__any_sync(all_lanes, block < stop));
    __syncwarp();
  }

#pragma unroll
  for (T &sum : sums) sum = sum_lanes(sum, row_lanes);
#pragma unroll 1
  for (int line = member; line < side && row * side + line < matrix.rows; line += row_lanes) {
    output.store(row * side + line, line == 0 ? sums[0] : line == 1 ? sums[1] : sums[side - 1]);
  }
}

__device__ bool repeats_row_before(const BsrView &matrix, int64_t row, int32_t length) {
  const int32_t begin = matrix.offsets[row];
  if (length != begin - matrix.offsets[row - 1] || length > longest_row) return false;
  for (int32_t k = begin; k < begin + length; ++k) {
    if (matrix.indices[k] != matrix.indices[k - length] + 1) return false;
  }
  return true;
}

__global__ void survey_rows(BsrView matrix, uint8_t *lags, int32_t *has_long_row) {
  __shared__ bool repeats[most_lag + 1];
  const int64_t row = thread_in_grid();
  const bool exists = row < matrix.block_rows;
  const int32_t length = exists ? matrix.offsets[row + 1] - matrix.offsets[row] : 0;
  if (length > longest_row) *has_long_row = 1;
  repeats[threadIdx.x] = exists && threadIdx.x > 0 && repeats_row_before(matrix, row, length);
  __syncthreads();
  uint8_t lag = 0;
  while (repeats[threadIdx.x - lag]) ++lag;
  if (exists) lags[row] = lag;
}

// Calls visit(T{}, kernel, its shared memory) if there is a kernel for these blocks.
template <class Visit>
void visit_kernel(const BlockShape &shape, int32_t type, const Visit &visit) {
  visit_type(type, [&]<class T>(T) {
    if constexpr (!is_half<T>) {
      if (shape.rows != shape.columns) return;
      if (shape.rows == 2) visit(T{}, multiply_streamed<T, 2>, block_warps * buffer_bytes<T, 2>);
      if (shape.rows == 3) visit(T{}, multiply_streamed<T, 3>, block_warps * buffer_bytes<T, 3>);
    }
  });
}

}  // namespace

StreamedPlan plan_bsr_streamed(const BsrView &matrix, int32_t type, const DeviceTraits &device,
                               Storage &storage) {
  StreamedPlan plan;
  if (matrix.blocks == 0 || matrix.places != nullptr ||
      matrix.columns % matrix.shape.columns != 0) {
    return plan;
  }
  bool can_copy = false;
  visit_kernel(matrix.shape, type, [&](auto, auto kernel, int) {
    can_copy = architecture_of(kernel) >= 80;
    load_with_all_shared_memory(kernel, device);
    plan.starts_early = can_start_early(kernel);
  });
  if (!can_copy) return plan;

  int32_t has_long_row = 0;
  auto *flag = static_cast<int32_t *>(storage.copy_of(&has_long_row, sizeof has_long_row));
  auto *lags = storage.allocate_array<uint8_t>(matrix.block_rows);
  const cudaStream_t stream = as_cuda(storage.stream());
  launch(survey_rows, {divide_up(matrix.block_rows, most_lag + 1), most_lag + 1}, stream, matrix,
         lags, flag);
  check(cudaMemcpyAsync(&has_long_row, flag, sizeof has_long_row, cudaMemcpyDefault, stream),
        "copy");
  check(cudaStreamSynchronize(stream), "survey the block rows");
  if (has_long_row != 0) return plan;
  plan.lags = lags;
  // A warp's rows, at their mean length, fill a window.
  while (plan.lane_shift < 5 && (matrix.block_rows * steps << plan.lane_shift) < matrix.blocks)
    ++plan.lane_shift;
  return plan;
}

bool multiply_bsr_streamed(const BsrView &matrix, int32_t type, const StreamedPlan &plan,
                           const Product &product, Stream stream) {
  const ValueSource &source = product.values;
  if (plan.lags == nullptr || source.values == nullptr || source.stride != 1 ||
      reinterpret_cast<uintptr_t>(source.values) % 16 != 0) {
    return false;
  }
  constexpr int threads = block_warps * lanes;
  visit_kernel(matrix.shape, type, [&]<class T>(T, auto kernel, int shared_bytes) {
    launch(kernel,
           {divide_up(matrix.block_rows << plan.lane_shift, threads), threads, shared_bytes,
            plan.starts_early},
           stream, matrix, plan, static_cast<const T *>(source.values), Input<T>(product),
           Output<T>(product));
  });
  return true;
}

}  // namespace libspla::core::gpu
