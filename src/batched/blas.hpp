// The dense routines of a device, on matrices in the form that BLAS takes. Both back ends get the
// same calls, so a machine with no GPU tests the very arguments that cuBLAS is given.
#pragma once

#include "plan/backend.hpp"

namespace libspla::core {

// Stored by column, and aligned to the size of an element.
struct BlasMatrices {
  void *data = nullptr;
  int32_t leading = 1;
  int32_t operation = SPLA_OPERATION_PLAIN;
  int64_t batch_stride = 0;
  void *const *list = nullptr;  // for trsm and getrf: each batch's address
};

// The caller's room for the lists, if there is any.
struct ListWorkspace {
  void *data = nullptr;
  bool is_ready = false;  // it holds those of the caller's views
};

// `out` is rows x columns, and has no operation. No size is zero.
struct BlasCall {
  int32_t type = SPLA_TYPE_F64;
  int32_t rows = 0, columns = 0, batches = 0;
  BlasMatrices out{}, a{}, b{};
  Number alpha{}, beta{};
};

// Of the matrices as they are stored, before their operation.
struct Triangle {
  bool upper = false, unit_diagonal = false, on_the_right = false;
};

// Calls are queued on their stream, and may come from any thread. See spla_batched_operands.
class Blas {
 public:
  virtual ~Blas() = default;
  // Alpha is not zero.
  virtual void gemm(const BlasCall &call, int32_t inner, Stream stream) = 0;
  // One batch. Both inputs are there, but one whose scalar is zero is not read.
  virtual void geam(const BlasCall &call, Stream stream) = 0;
  // Alpha is not zero.
  virtual void trsm(const BlasCall &call, Triangle triangle, Stream stream) = 0;
  virtual void getrf(const BlasCall &call, int32_t *pivots, int32_t *info, Stream stream) = 0;
};

}  // namespace libspla::core
