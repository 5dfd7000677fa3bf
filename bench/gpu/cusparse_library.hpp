// cuSPARSE opened with dlopen, and one handle on it.
#pragma once

#include <cusparse.h>

#include <cstddef>
#include <string>

#include "tools/support/value_type.hpp"

namespace libspla::bench {

cudaDataType cuda_type(int32_t type);

// alpha and beta for a plain product, in the type of its sums.
struct CusparseScalars {
  explicit CusparseScalars(const command::ValueType &values);

  alignas(16) std::byte one[16]{};
  alignas(16) std::byte zero[16]{};
  cudaDataType type;
};

class CusparseLibrary {
  void *const file_;  // first, since the functions below are looked up in it

  void *find(const char *name, bool is_required = true) const;
  template <class Function>
  Function function(const char *name, bool is_required = true) const {
    return reinterpret_cast<Function>(find(name, is_required));
  }

 public:
  explicit CusparseLibrary(void *stream);
  CusparseLibrary(const CusparseLibrary &) = delete;
  CusparseLibrary &operator=(const CusparseLibrary &) = delete;
  ~CusparseLibrary();

  cusparseHandle_t handle() const { return handle_; }
  std::string version() const;
  // Throws an Error, whose status is SPLA_ERROR_UNSUPPORTED if cuSPARSE declines the request.
  void check(cusparseStatus_t status, const char *call) const;

#define SPLA_CUSPARSE_FUNCTION(name) decltype(&::name) name = function<decltype(&::name)>(#name)
  SPLA_CUSPARSE_FUNCTION(cusparseCreate);
  SPLA_CUSPARSE_FUNCTION(cusparseDestroy);
  SPLA_CUSPARSE_FUNCTION(cusparseSetStream);
  SPLA_CUSPARSE_FUNCTION(cusparseGetProperty);
  SPLA_CUSPARSE_FUNCTION(cusparseGetErrorString);
  SPLA_CUSPARSE_FUNCTION(cusparseCreateCsr);
  SPLA_CUSPARSE_FUNCTION(cusparseCreateCoo);
  SPLA_CUSPARSE_FUNCTION(cusparseDestroySpMat);
  SPLA_CUSPARSE_FUNCTION(cusparseCreateDnVec);
  SPLA_CUSPARSE_FUNCTION(cusparseDestroyDnVec);
  SPLA_CUSPARSE_FUNCTION(cusparseSpMV_bufferSize);
  SPLA_CUSPARSE_FUNCTION(cusparseSpMV);
  SPLA_CUSPARSE_FUNCTION(cusparseCreateDnMat);
  SPLA_CUSPARSE_FUNCTION(cusparseDestroyDnMat);
  SPLA_CUSPARSE_FUNCTION(cusparseSpMM_bufferSize);
  SPLA_CUSPARSE_FUNCTION(cusparseSpMM_preprocess);
  SPLA_CUSPARSE_FUNCTION(cusparseSpMM);
  SPLA_CUSPARSE_FUNCTION(cusparseSDDMM_bufferSize);
  SPLA_CUSPARSE_FUNCTION(cusparseSDDMM_preprocess);
  SPLA_CUSPARSE_FUNCTION(cusparseSDDMM);
#undef SPLA_CUSPARSE_FUNCTION

  // The first CUDA 12 releases lack these, in the header too; the pointers are then null.
  using Preprocess = decltype(&::cusparseSpMV);
  using CreateSlicedEll = cusparseStatus_t (*)(cusparseSpMatDescr_t *, int64_t, int64_t, int64_t,
                                               int64_t, int64_t, void *, void *, void *,
                                               cusparseIndexType_t, cusparseIndexType_t,
                                               cusparseIndexBase_t, cudaDataType);
  Preprocess preprocess = function<Preprocess>("cusparseSpMV_preprocess", false);
  CreateSlicedEll create_sliced_ell = function<CreateSlicedEll>("cusparseCreateSlicedEll", false);
  static constexpr auto sliced_ell_algorithm = static_cast<cusparseSpMVAlg_t>(5);

 private:
  cusparseHandle_t handle_ = nullptr;
};

}  // namespace libspla::bench
