// The general kernels for BSR matrices, which bsr.cpp chooses among. None has scratch.
#pragma once

#include "cuda/kernels.hpp"

namespace libspla::core::gpu {

// bsr_vector.cu: one column, any block.
void load_bsr_vector_kernels(int32_t type);
void multiply_bsr_vector(const BsrView &matrix, int32_t type, const Product &product,
                         const DeviceTraits &device, Stream stream);

// bsr_streamed.cu: one column, the commonest small blocks. Planning blocks. The product returns
// false, with nothing queued, for a matrix or values that it does not take.
struct StreamedPlan {
  const uint8_t *lags = nullptr;  // null: the matrix is not taken
  int32_t lane_shift = 0;         // of the lanes that a block row gets
  bool starts_early = false;
};
StreamedPlan plan_bsr_streamed(const BsrView &matrix, int32_t type, const DeviceTraits &device,
                               Storage &storage);
bool multiply_bsr_streamed(const BsrView &matrix, int32_t type, const StreamedPlan &plan,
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
