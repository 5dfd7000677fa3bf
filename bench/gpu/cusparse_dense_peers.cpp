#include "bench/gpu/cusparse_dense_peers.hpp"

#include <optional>

namespace libspla::bench {
namespace {

using Library = std::shared_ptr<const CusparseLibrary>;

// One algorithm on one matrix. Preprocessing ties a workspace to a descriptor, so neither is
// shared. Without an SpMM algorithm it is SDDMM, which has only its default.
class DenseProduct {
 public:
  DenseProduct(Library library, const ValueType &type, std::optional<cusparseSpMMAlg_t> algorithm)
      : library_(std::move(library)), scalars_(type), algorithm_(algorithm) {}
  DenseProduct(const DenseProduct &) = delete;
  DenseProduct &operator=(const DenseProduct &) = delete;
  ~DenseProduct() {
    if (matrix_ != nullptr) library_->cusparseDestroySpMat(matrix_);
    if (x_ != nullptr) library_->cusparseDestroyDnMat(x_);
    if (by_row_ != nullptr) library_->cusparseDestroyDnMat(by_row_);
  }

  void plan(const PlacedMatrix &matrix, const Operands &operands) {
    describe(matrix, operands);
    size_t bytes = 0;
    library_->check(
        call(library_->cusparseSpMM_bufferSize, library_->cusparseSDDMM_bufferSize, &bytes),
        "sizing cuSPARSE's workspace");
    workspace_.emplace(operands.context, std::max<size_t>(bytes, 256), operands.stream);
    // Preprocessing is optional, so an algorithm that has none still competes.
    const cusparseStatus_t status = call(library_->cusparseSpMM_preprocess,
                                         library_->cusparseSDDMM_preprocess, workspace_->data());
    if (status != CUSPARSE_STATUS_NOT_SUPPORTED) library_->check(status, "preprocessing");
    operands.context.synchronize(operands.stream);
  }

  void multiply() {
    library_->check(call(library_->cusparseSpMM, library_->cusparseSDDMM, workspace_->data()),
                    algorithm_ ? "cusparseSpMM" : "cusparseSDDMM");
  }

  int64_t workspace_bytes() const { return static_cast<int64_t>(workspace_->size()); }

 private:
  void describe(const PlacedMatrix &matrix, const Operands &operands) {
    const Pattern &pattern = matrix.host.pattern;
    const Workload &workload = operands.workload;
    const cudaDataType type = cuda_type(matrix.host.type.code);
    void *values = algorithm_ ? const_cast<std::byte *>(matrix.values.data()) : operands.y;
    library_->check(library_->cusparseCreateCsr(
                        &matrix_, pattern.rows, pattern.columns, pattern.entries(),
                        const_cast<int32_t *>(matrix.pattern.offsets.data()),
                        const_cast<int32_t *>(matrix.pattern.column_indices.data()), values,
                        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type),
                    "describing the matrix");
    const auto describe_dense = [&](cusparseDnMatDescr_t *dense, int64_t rows, const void *data) {
      library_->check(library_->cusparseCreateDnMat(
                          dense, rows, workload.width,
                          workload.column_major ? rows : workload.width, const_cast<void *>(data),
                          type, workload.column_major ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW),
                      "describing a dense operand");
    };
    describe_dense(&x_, pattern.columns, operands.x);
    describe_dense(&by_row_, pattern.rows, algorithm_ ? operands.y : operands.left);
  }

  // The three functions of each product differ only in their last argument.
  template <class Spmm, class Sddmm, class Last>
  cusparseStatus_t call(Spmm spmm, Sddmm sddmm, Last last) {
    constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    if (algorithm_) {
      return spmm(library_->handle(), plain, plain, scalars_.one, matrix_, x_, scalars_.zero,
                  by_row_, scalars_.type, *algorithm_, last);
    }
    return sddmm(library_->handle(), plain, CUSPARSE_OPERATION_TRANSPOSE, scalars_.one, by_row_, x_,
                 scalars_.zero, matrix_, scalars_.type, CUSPARSE_SDDMM_ALG_DEFAULT, last);
  }

  Library library_;
  CusparseScalars scalars_;
  std::optional<cusparseSpMMAlg_t> algorithm_;
  cusparseSpMatDescr_t matrix_ = nullptr;
  cusparseDnMatDescr_t x_ = nullptr;
  cusparseDnMatDescr_t by_row_ = nullptr;  // SpMM's result, or SDDMM's left factor
  std::optional<Buffer<std::byte>> workspace_;
};

Prepared prepare(const Library &library, const PlacedMatrix &matrix, const Operands &operands,
                 std::optional<cusparseSpMMAlg_t> algorithm) {
  const auto [product, seconds] = time_planning(operands, [&] {
    auto made = std::make_shared<DenseProduct>(library, matrix.host.type, algorithm);
    made->plan(matrix, operands);
    return made;
  });
  const int64_t bytes = matrix.host.csr_bytes_read(operands.workload);
  return {
      .multiply = [product = product] { product->multiply(); },
      .plan_seconds = seconds,
      .plan_bytes = bytes + product->workspace_bytes(),
      .matrix_bytes = bytes,
      .format = "csr",
      .reason = "",
  };
}

}  // namespace

std::vector<Contender> dense_contenders(const Library &library, const PlacedMatrix &matrix,
                                        const Operands &operands) {
  const auto with = [&](std::optional<cusparseSpMMAlg_t> algorithm) {
    return [=, &matrix] { return prepare(library, matrix, operands, algorithm); };
  };
  if (operands.workload.is_sddmm()) {
    return {{"cuSPARSE SDDMM", Role::default_peer, with(std::nullopt)}};
  }
  return {
      {"cuSPARSE default", Role::default_peer, with(CUSPARSE_SPMM_ALG_DEFAULT)},
      {"cuSPARSE CSR ALG1", Role::peer, with(CUSPARSE_SPMM_CSR_ALG1)},
      {"cuSPARSE CSR ALG2", Role::peer, with(CUSPARSE_SPMM_CSR_ALG2)},
      {"cuSPARSE CSR ALG3", Role::peer, with(CUSPARSE_SPMM_CSR_ALG3)},
  };
}

}  // namespace libspla::bench
