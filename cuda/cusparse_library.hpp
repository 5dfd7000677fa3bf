// cuSPARSE, opened on first use, so that libspla loads without it.
#pragma once

#include <cusparse.h>

namespace libspla::core::gpu {

#define SPLA_FOR_EACH_CUSPARSE_FUNCTION(APPLY) \
  APPLY(cusparseCreate)                        \
  APPLY(cusparseDestroy)                       \
  APPLY(cusparseSetStream)                     \
  APPLY(cusparseGetErrorString)                \
  APPLY(cusparseCreateCsr)                     \
  APPLY(cusparseDestroySpMat)                  \
  APPLY(cusparseCreateDnVec)                   \
  APPLY(cusparseDestroyDnVec)                  \
  APPLY(cusparseSpMV_bufferSize)               \
  APPLY(cusparseSpMV)

struct CusparseLibrary {
#define SPLA_DECLARE(name) decltype(&::name) name = nullptr;
  SPLA_FOR_EACH_CUSPARSE_FUNCTION(SPLA_DECLARE)
#undef SPLA_DECLARE

  // Prefers a copy that the process already has. It stays loaded.
  CusparseLibrary();

  void check(cusparseStatus_t status) const;
};

}  // namespace libspla::core::gpu
