// gemm, geam, trsm and getrf on matrices of any layout. Each becomes a call of the device's BLAS:
// as it is, transposed as a whole, or on packed copies.
#pragma once

#include "batched/blas.hpp"
#include "batched/matrices.hpp"

namespace libspla::core {

// Checked; see spla_batched_operands. The operations are part of the views. `out` is not empty.
struct BatchedOperands {
  Matrices out{}, a{}, b{};
  Number alpha{1, 0}, beta{};
  Triangle triangle{};  // of `a` as this view has it
  int32_t *pivots = nullptr, *info = nullptr;
  ListWorkspace workspace{};
};

void batched_gemm(Backend &backend, BatchedOperands operands, Stream stream);
void batched_geam(Backend &backend, BatchedOperands operands, Stream stream);
void batched_trsm(Backend &backend, BatchedOperands operands, Stream stream);

struct SingularMatrices {
  int64_t count = 0;
  int64_t first = 0, first_zero_pivot = 0;
};

// Without `info` it blocks, and tells what it found.
SingularMatrices batched_getrf(Backend &backend, const BatchedOperands &operands, Stream stream);

}  // namespace libspla::core
