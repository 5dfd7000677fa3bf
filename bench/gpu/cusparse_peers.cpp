// cuSPARSE's contenders: CSR ALG1 (its default) and ALG2, COO ALG1, and sliced ELL.
#include <optional>

#include "bench/gpu/cusparse_library.hpp"
#include "bench/gpu/gpu.hpp"
#include "bench/sliced_ell.hpp"

namespace libspla::bench {
namespace {

using Library = std::shared_ptr<const CusparseLibrary>;

cudaDataType cuda_type(int32_t type) {
  switch (type) {
    case SPLA_TYPE_F32: return CUDA_R_32F;
    case SPLA_TYPE_COMPLEX64: return CUDA_C_32F;
    case SPLA_TYPE_COMPLEX128: return CUDA_C_64F;
    case SPLA_TYPE_F16: return CUDA_R_16F;
    case SPLA_TYPE_BF16: return CUDA_R_16BF;
    default: return CUDA_R_64F;
  }
}

// What the CSR and COO contenders of a case share, uploaded for the first that needs it.
struct Entries {
  Buffer<int32_t> column_indices;
  Buffer<std::byte> values;
};

// A sparse matrix on the GPU. `starts` holds row offsets, row indices or slice offsets.
struct Arrays {
  Buffer<int32_t> starts;
  std::shared_ptr<Entries> entries;

  int64_t bytes() const {
    return static_cast<int64_t>((starts.size() + entries->column_indices.size()) * sizeof(int32_t) +
                                entries->values.size());
  }
};

// One algorithm on one matrix. Preprocessing ties a workspace to a descriptor, so neither is
// shared.
class Product {
 public:
  Product(Library library, const TypedMatrix &matrix, Arrays arrays, cusparseSpMVAlg_t algorithm)
      : library_(std::move(library)),
        arrays_(std::move(arrays)),
        algorithm_(algorithm),
        sum_type_(matrix.type.bytes == 2 ? command::value_type(SPLA_TYPE_F32) : matrix.type) {
    sum_type_.store(one_, 0, 1.0);
  }
  Product(const Product &) = delete;
  Product &operator=(const Product &) = delete;
  ~Product() {
    if (matrix_ != nullptr) library_->cusparseDestroySpMat(matrix_);
    if (x_ != nullptr) library_->cusparseDestroyDnVec(x_);
    if (y_ != nullptr) library_->cusparseDestroyDnVec(y_);
  }

  void plan(const TypedMatrix &matrix, const Operands &operands) {
    const cudaDataType type = cuda_type(matrix.type.code);
    library_->check(describe_matrix(matrix.pattern, type), "describing the matrix");
    library_->check(library_->cusparseCreateDnVec(&x_, matrix.pattern.columns,
                                                  const_cast<void *>(operands.x), type),
                    "describing x");
    library_->check(library_->cusparseCreateDnVec(&y_, matrix.pattern.rows, operands.y, type),
                    "describing y");

    size_t bytes = 0;
    library_->check(call(library_->cusparseSpMV_bufferSize, &bytes), "cusparseSpMV_bufferSize");
    workspace_.emplace(operands.context, std::max<size_t>(bytes, 256), operands.stream);
    if (library_->preprocess != nullptr) {
      // Preprocessing is optional, so an algorithm that has none still competes.
      const cusparseStatus_t status = call(library_->preprocess, workspace_->data());
      if (status != CUSPARSE_STATUS_NOT_SUPPORTED)
        library_->check(status, "cusparseSpMV_preprocess");
    }
    operands.context.synchronize(operands.stream);
  }

  void multiply() {
    library_->check(call(library_->cusparseSpMV, workspace_->data()), "cusparseSpMV");
  }

  int64_t matrix_bytes() const { return arrays_.bytes(); }
  int64_t workspace_bytes() const { return static_cast<int64_t>(workspace_->size()); }

 private:
  cusparseStatus_t describe_matrix(const Pattern &pattern, cudaDataType type) {
    constexpr cusparseIndexType_t index = CUSPARSE_INDEX_32I;
    constexpr cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
    void *starts = arrays_.starts.data();
    void *columns = arrays_.entries->column_indices.data();
    void *values = arrays_.entries->values.data();
    if (algorithm_ == CUSPARSE_SPMV_COO_ALG1) {
      return library_->cusparseCreateCoo(&matrix_, pattern.rows, pattern.columns, pattern.entries(),
                                         starts, columns, values, index, base, type);
    }
    if (algorithm_ == CusparseLibrary::sliced_ell_algorithm) {
      const auto slots = static_cast<int64_t>(arrays_.entries->column_indices.size());
      return library_->create_sliced_ell(&matrix_, pattern.rows, pattern.columns, pattern.entries(),
                                         slots, SlicedEll::slice_rows, starts, columns, values,
                                         index, index, base, type);
    }
    return library_->cusparseCreateCsr(&matrix_, pattern.rows, pattern.columns, pattern.entries(),
                                       starts, columns, values, index, index, base, type);
  }

  // The three SpMV functions differ only in their last argument.
  template <class Function, class Last>
  cusparseStatus_t call(Function function, Last last) {
    return function(library_->handle(), CUSPARSE_OPERATION_NON_TRANSPOSE, one_, matrix_, x_, zero_,
                    y_, cuda_type(sum_type_.code), algorithm_, last);
  }

  Library library_;
  Arrays arrays_;
  cusparseSpMVAlg_t algorithm_;
  const ValueType &sum_type_;
  alignas(16) std::byte one_[16]{};
  alignas(16) std::byte zero_[16]{};
  cusparseSpMatDescr_t matrix_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
  std::optional<Buffer<std::byte>> workspace_;
};

class Preparer {
 public:
  Preparer(Library library, const TypedMatrix &matrix, Operands operands)
      : library_(std::move(library)), matrix_(matrix), operands_(std::move(operands)) {}

  Prepared csr(cusparseSpMVAlg_t algorithm) {
    return prepare("csr", {upload(matrix_.pattern.offsets), shared_entries()}, algorithm);
  }

  Prepared coo() {
    return prepare("coo", {upload(row_indices(matrix_.pattern)), shared_entries()},
                   CUSPARSE_SPMV_COO_ALG1);
  }

  Prepared sliced_ell() {
    if (library_->create_sliced_ell == nullptr) {
      throw Error(SPLA_ERROR_UNSUPPORTED, "this cuSPARSE has no sliced ELL");
    }
    const SlicedEll ell = to_sliced_ell(matrix_);
    return prepare("sliced ell",
                   {upload(ell.slice_offsets), upload_entries(ell.column_indices, ell.values)},
                   CusparseLibrary::sliced_ell_algorithm);
  }

 private:
  template <class Element>
  Buffer<Element> upload(const Array<Element> &array) const {
    return {operands_.context, array, operands_.stream};
  }

  std::shared_ptr<Entries> upload_entries(const Array<int32_t> &columns,
                                          const Values &values) const {
    return std::make_shared<Entries>(Entries{upload(columns), upload(values)});
  }

  std::shared_ptr<Entries> shared_entries() {
    if (!entries_) entries_ = upload_entries(matrix_.pattern.column_indices, matrix_.values);
    return entries_;
  }

  Prepared prepare(const char *format, Arrays arrays, cusparseSpMVAlg_t algorithm) const {
    const auto product = std::make_shared<Product>(library_, matrix_, std::move(arrays), algorithm);
    const double seconds = seconds_for([&] { product->plan(matrix_, operands_); });
    return {
        .multiply = [product] { product->multiply(); },
        .plan_seconds = seconds,
        .plan_bytes = product->matrix_bytes() + product->workspace_bytes(),
        .matrix_bytes = product->matrix_bytes(),
        .format = format,
        .reason = "",
    };
  }

  Library library_;
  const TypedMatrix &matrix_;
  Operands operands_;
  std::shared_ptr<Entries> entries_;
};

std::vector<Contender> contenders_for(const std::shared_ptr<Preparer> &preparer) {
  return {
      {"cuSPARSE CSR ALG1", Role::default_peer,
       [preparer] { return preparer->csr(CUSPARSE_SPMV_CSR_ALG1); }},
      {"cuSPARSE CSR ALG2", Role::peer,
       [preparer] { return preparer->csr(CUSPARSE_SPMV_CSR_ALG2); }},
      {"cuSPARSE COO ALG1", Role::peer, [preparer] { return preparer->coo(); }},
      {"cuSPARSE sliced ELL", Role::peer, [preparer] { return preparer->sliced_ell(); }},
  };
}

}  // namespace

Peers load_cusparse(void *stream) {
  const auto library = std::make_shared<const CusparseLibrary>(stream);
  return {"cuSPARSE " + library->version(),
          [library](const TypedMatrix &matrix, const Operands &operands) {
            return contenders_for(std::make_shared<Preparer>(library, matrix, operands));
          }};
}

}  // namespace libspla::bench
