// The general kernels for BSR matrices, which bsr.cpp chooses among. None has scratch.
#pragma once

#include "cuda/kernels.hpp"

namespace libspla::core::gpu {

// bsr_lags.cu: block row r has the columns of row r - lags[r], each plus lags[r]. Blocks.
const uint8_t *find_lags(const BsrView &matrix, Storage &storage);

// bsr_vector.cu: one column, any block. Loading tells whether the kernels can start early.
struct VectorPlan {
  const uint8_t *lags;
  int32_t multiprocessors;
  bool starts_early;
};
bool load_bsr_vector_kernels(int32_t type);
void multiply_bsr_vector(const BsrView &matrix, int32_t type, const VectorPlan &plan,
                         const Product &product, Stream stream);

// bsr_columns.cu: several columns, any block.
void load_bsr_column_kernels(int32_t type);
void multiply_bsr_columns(const BsrView &matrix, const ColumnBlock &block, Stream stream);

// bsr_gate.cu
void load_gate_kernels(int32_t type);

// The blocks of a sampled product, with the block row of each.
struct SampledBlocks {
  BsrView matrix;
  const int32_t *block_rows;
};

// bsr_sampled.cu: any block. The first function blocks.
SampledBlocks find_block_rows(const BsrView &matrix, Storage &storage);
void load_bsr_sampled_kernel(int32_t type);
void sample_bsr_entries(const SampledBlocks &blocks, const SampledProduct &product, Stream stream);

// How the two families below multiply, which stage tiles in shared memory. They take real types,
// and blocks whose sides are both at least 8.
enum class Staging { none, exact, tf32 };

// bsr_staged.cu: it needs values. Loading gives `exact` where the GPU's code has no TF32.
Staging load_bsr_staged_kernel(const BsrView &matrix, int32_t type, Staging wanted);
void multiply_bsr_staged(const BsrView &matrix, int32_t type, Staging staging,
                         const BatchedProduct &product, Stream stream);

// bsr_staged_sampled.cu
Staging load_bsr_staged_sampled_kernel(const BsrView &matrix, int32_t type, Staging wanted);
void sample_bsr_staged(const SampledBlocks &blocks, Staging staging, const SampledProduct &product,
                       Stream stream);

}  // namespace libspla::core::gpu
