// A BSR matrix times one column.
//
// Layout  A patch is a thread for each element of a block, in the values' order, or for a rectangle
//         of a block that has more elements than a thread block has threads. A slab is the rows of
//         a block row that one patch covers. There is no scratch.
// Work    A team of patches takes a slab, each patch every so many blocks. So a team reads the
//         values as one flat array, while each thread keeps its row. Teams are packed without
//         regard to warps, and add up in shared memory. A thread block does a few rounds of slabs,
//         and afterwards those that are far longer than the mean, with all its threads as one team.
// Holds   The order of additions follows from the structure alone. Rounds use the two halves of the
//         shared memory in turn, so one barrier each is enough.
#include "cuda/bsr.hpp"
#include "cuda/bsr_walk.cuh"
#include "cuda/lane_columns.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int block_threads = 256;

// The blocks that a thread asks for at once. With 9, three patches take a 27-point stencil's row.
template <class T>
inline constexpr int in_flight = sizeof(T) > 8 ? 5 : 9;

struct TeamShape {
  uint32_t patches, teams;  // in a team, and in a thread block
};

struct VectorWork {
  uint32_t patch_rows, patch_columns;
  uint32_t slabs_in_row, slabs;
  TeamShape usual, whole;
  uint32_t rounds;
  uint32_t most_blocks;   // in a slab of a usual team
  int32_t edge_index;     // the block column that the matrix's edge cuts,
  uint32_t edge_columns;  // and how much of it is left; with no cut, a whole block's columns
};

template <class T>
struct VectorOperands : BlockValues<T> {
  const T *x;
  int64_t x_stride, x_apart;  // the second is from block to block
};

// A thread's place among the teams.
struct Role {
  uint32_t patches, team, patch, row, column;

  __device__ Role(const VectorWork &work, TeamShape shape, bool by_column)
      : patches(shape.patches) {
    const uint32_t size = work.patch_rows * work.patch_columns;
    team = threadIdx.x / (size * patches);
    const uint32_t member = threadIdx.x - team * size * patches;
    patch = member / size;
    const uint32_t element = member - patch * size;
    const uint32_t side = by_column ? work.patch_rows : work.patch_columns;
    row = by_column ? element % side : element / side;
    column = by_column ? element / side : element % side;
  }
};

// One row of a slab.
struct SlabRow {
  uint32_t begin = 0, end = 0;  // its blocks
  uint32_t in_block = 0;
  int32_t row = -1;  // if it has no result

  SlabRow() = default;
  __device__ SlabRow(const BsrView &matrix, const VectorWork &work, uint32_t slab,
                     uint32_t in_patch) {
    const uint32_t block_row = work.slabs_in_row == 1 ? slab : slab / work.slabs_in_row;
    in_block = (slab - block_row * work.slabs_in_row) * work.patch_rows + in_patch;
    const int64_t own = int64_t{block_row} * matrix.shape.rows + in_block;
    if (in_block >= static_cast<uint32_t>(matrix.shape.rows) || own >= matrix.rows) return;
    row = static_cast<int32_t>(own);
    begin = __ldg(matrix.offsets + block_row);
    end = __ldg(matrix.offsets + block_row + 1);
  }

  __device__ bool is_long(const VectorWork &work) const { return end - begin > work.most_blocks; }
};

// A sector for each thread, so that later rounds can ask for x without waiting.
__device__ __forceinline__ void prefetch_indices(const BsrView &matrix, uint32_t first_block_row,
                                                 uint32_t end_block_row) {
  const uint32_t block = __ldg(matrix.offsets + first_block_row) + threadIdx.x * 8;
  if (block >= static_cast<uint32_t>(__ldg(matrix.offsets + end_block_row))) return;
  prefetch_to_l1(matrix.indices + block);
  if (matrix.places != nullptr) prefetch_to_l1(matrix.places + block);
}

// The end of the blocks in which this column lies within the matrix. Edge blocks come last.
__device__ __forceinline__ uint32_t end_within(const BsrView &matrix, const VectorWork &work,
                                               const SlabRow &own, uint32_t column) {
  uint32_t end = own.end;
  if (column >= work.edge_columns) {
#pragma unroll 1
    while (end > own.begin && matrix.indices[end - 1] == work.edge_index) --end;
  }
  return end;
}

// `Direct` promises values, no places, and strides from block to block whose bytes fit 32 bits.
template <bool Direct, class T>
__device__ __forceinline__ const T *of_block(const T *first, uint32_t block, int64_t apart) {
  if constexpr (Direct) return at_offset(first, block, static_cast<uint32_t>(apart) * sizeof(T));
  return first + block * apart;
}

// A step beyond the row repeats the last block's loads, so that they need no condition.
template <class T, bool Direct>
__device__ __forceinline__ Sum<T> sum_own_terms(const BsrView &matrix, const VectorWork &work,
                                                const VectorOperands<T> &operands, const Role &role,
                                                const SlabRow &own) {
  constexpr int steps = in_flight<T>;
  const uint32_t width = matrix.shape.columns;
  Sum<T> sum{};
#pragma unroll 1
  for (uint32_t column = role.column; column < width; column += work.patch_columns) {
    const uint32_t end = end_within(matrix, work, own, column);
    const T *values = operands.values + (own.in_block * operands.down + column * operands.across);
    const T *x = operands.x + column * operands.x_stride;
#pragma unroll 1
    for (uint32_t first = own.begin + role.patch; first < end; first += steps * role.patches) {
      uint32_t indices[steps], places[steps];
#pragma unroll
      for (int i = 0; i < steps; ++i) {
        places[i] = min(first + i * role.patches, end - 1);
        indices[i] = __ldca(matrix.indices + places[i]);
        if (!Direct && matrix.places != nullptr) places[i] = __ldca(matrix.places + places[i]);
      }
      T factors[steps], elements[steps];
      if (Direct || operands.values != nullptr) {
#pragma unroll
        for (int i = 0; i < steps; ++i) {
          factors[i] = load_given(of_block<Direct>(values, places[i], operands.apart));
        }
      } else {
#pragma unroll
        for (T &factor : factors) factor = one<T>();
      }
      keep_own_loads_above();
#pragma unroll
      for (int i = 0; i < steps; ++i) {
        elements[i] = load_reused(of_block<Direct>(x, indices[i], operands.x_apart));
      }
      keep_own_loads_above();
#pragma unroll
      for (int i = 0; i < steps; ++i) {
        const T factor = matrix.conjugate ? conjugated(factors[i]) : factors[i];
        if (first + i * role.patches < end) add_product(sum, widen(factor), widen(elements[i]));
      }
    }
  }
  return sum;
}

// All threads call this. An odd pitch spreads the rows' terms over the banks.
template <class T>
__device__ __forceinline__ void add_up_rows(const VectorWork &work, const Role &role, int32_t row,
                                            Sum<T> sum, Sum<T> *shared, const Output<T> &output) {
  const uint32_t count = role.patches * work.patch_columns;
  const uint32_t term = role.patch * work.patch_columns + role.column;
  const uint32_t first = (role.team * work.patch_rows + role.row) * (count | 1);
  if (row >= 0) shared[first + term] = sum;
  __syncthreads();
  if (row < 0 || term != 0) return;
#pragma unroll 4
  for (uint32_t other = 1; other < count; ++other) sum += shared[first + other];
  output.store(row, sum);
}

template <class T, bool Direct>
__global__ void __launch_bounds__(block_threads, Direct && !is_complex<T> ? 4 : 3)
    multiply_slabs(BsrView matrix, VectorWork work, VectorOperands<T> operands, Output<T> output) {
  __shared__ Sum<T> terms[2][block_threads * 3 / 2];
  const uint32_t teams = work.usual.teams;
  const uint32_t begin = blockIdx.x * teams * work.rounds;
  const uint32_t end = min(begin + teams * work.rounds, work.slabs);
  prefetch_indices(matrix, begin / work.slabs_in_row, (end - 1) / work.slabs_in_row + 1);
  const Role role(work, work.usual, matrix.shape.by_column);
  int turn = 0;
#pragma unroll 1
  for (uint32_t first = begin; first < end; first += teams) {
    SlabRow own;
    if (role.team < teams && first + role.team < end) {
      own = SlabRow(matrix, work, first + role.team, role.row);
    }
    if (own.is_long(work)) own = SlabRow();
    const Sum<T> sum = sum_own_terms<T, Direct>(matrix, work, operands, role, own);
    add_up_rows(work, role, own.row, sum, terms[turn ^= 1], output);
  }

  bool has_long = false;
#pragma unroll 1
  for (uint32_t slab = begin + threadIdx.x; slab < end; slab += block_threads) {
    has_long |= SlabRow(matrix, work, slab, 0).is_long(work);
  }
  if (__syncthreads_or(has_long) == 0) return;
  const Role in_whole(work, work.whole, matrix.shape.by_column);
#pragma unroll 1
  for (uint32_t slab = begin; slab < end; ++slab) {
    if (!SlabRow(matrix, work, slab, 0).is_long(work)) continue;
    const SlabRow own = in_whole.team == 0 ? SlabRow(matrix, work, slab, in_whole.row) : SlabRow();
    const Sum<T> sum = sum_own_terms<T, Direct>(matrix, work, operands, in_whole, own);
    add_up_rows(work, in_whole, own.row, sum, terms[turn ^= 1], output);
  }
}

template <class T>
bool is_direct(const BsrView &matrix, const VectorOperands<T> &operands) {
  const auto is_near = [](int64_t apart) {
    return apart >= 0 && apart <= int64_t{UINT32_MAX / sizeof(T)};
  };
  return matrix.places == nullptr && operands.values != nullptr && is_near(operands.apart) &&
         is_near(operands.x_apart);
}

// For a matrix that has rows.
VectorWork divide_work(const BsrView &matrix, int64_t steps, int64_t multiprocessors) {
  const BlockShape &shape = matrix.shape;
  const int64_t line = shape.by_column ? shape.rows : shape.columns;
  const int64_t lines =
      std::min(shape.size() / line, block_threads / std::min<int64_t>(line, lanes));
  const int64_t along = std::min(line, block_threads / lines);
  const int64_t patch_rows = shape.by_column ? along : lines;
  const int64_t slabs_in_row = divide_up(shape.rows, patch_rows);
  const int64_t slabs = matrix.block_rows * slabs_in_row;

  // A team asks for a row of the mean length all at once.
  const int64_t all_patches = block_threads / (lines * along);
  const int64_t wanted = divide_up(matrix.blocks, matrix.block_rows * steps);
  const int64_t teams = all_patches / std::clamp<int64_t>(wanted, 1, all_patches);
  const int64_t patches = all_patches / teams;
  const int64_t rounds = std::clamp<int64_t>(slabs / (teams * multiprocessors * 32), 1, 4);
  const auto u32 = [](int64_t number) { return static_cast<uint32_t>(number); };
  return {.patch_rows = u32(patch_rows),
          .patch_columns = u32(shape.by_column ? lines : along),
          .slabs_in_row = u32(slabs_in_row),
          .slabs = u32(slabs),
          .usual = {u32(patches), u32(teams)},
          .whole = {u32(all_patches), 1},
          .rounds = u32(rounds),
          .most_blocks = teams == 1 ? UINT32_MAX : u32(8 * steps * patches),
          .edge_index = static_cast<int32_t>(matrix.columns / shape.columns),
          .edge_columns = u32((matrix.columns + shape.columns - 1) % shape.columns + 1)};
}

}  // namespace

void load_bsr_vector_kernels(int32_t type) {
  visit_type(type, []<class T>(T) {
    load_kernel(multiply_slabs<T, true>);
    load_kernel(multiply_slabs<T, false>);
  });
}

void multiply_bsr_vector(const BsrView &matrix, int32_t type, const Product &product,
                         const DeviceTraits &device, Stream stream) {
  if (matrix.block_rows == 0) return;
  visit_type(type, [&]<class T>(T) {
    const VectorWork work = divide_work(matrix, in_flight<T>, device.multiprocessors);
    const VectorOperands<T> operands{BlockValues<T>(matrix.shape, product.values),
                                     static_cast<const T *>(product.x), product.x_stride,
                                     product.x_stride * matrix.shape.columns};
    launch(is_direct(matrix, operands) ? multiply_slabs<T, true> : multiply_slabs<T, false>,
           {divide_up(work.slabs, work.usual.teams * work.rounds), block_threads}, stream, matrix,
           work, operands, Output<T>(product));
  });
}

}  // namespace libspla::core::gpu
