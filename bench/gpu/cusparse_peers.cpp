// cuSPARSE's contenders for SpMV: CSR ALG1 (its default) and ALG2, COO ALG1, and sliced ELL.
#include <optional>

#include "bench/gpu/check_cuda.hpp"
#include "bench/gpu/conversions.hpp"
#include "bench/gpu/cusparse_dense_peers.hpp"
#include "bench/gpu/cusparse_library.hpp"
#include "bench/gpu/gpu.hpp"
#include "bench/sliced_ell.hpp"

namespace libspla::bench {
namespace {

using Library = std::shared_ptr<const CusparseLibrary>;

// A sparse matrix on the GPU. `starts` holds row offsets, row indices or slice offsets.
struct Arrays {
  const int32_t *starts;
  const int32_t *column_indices;
  const void *values;
  int64_t start_count;
  int64_t slots;
  // What this layout does not share with the case's CSR arrays.
  std::vector<Buffer<std::byte>> owned{};

  template <class Element>
  Element *allocate(int64_t count, const Operands &operands) {
    owned.emplace_back(operands.context, count * sizeof(Element), operands.stream);
    return reinterpret_cast<Element *>(owned.back().data());
  }

  int64_t bytes(const ValueType &type) const {
    return (start_count + slots) * int64_t{sizeof(int32_t)} + slots * type.bytes;
  }
};

// One algorithm on one matrix. Preprocessing ties a workspace to a descriptor, so neither is
// shared.
class Product {
 public:
  Product(Library library, const TypedMatrix &matrix, std::shared_ptr<const Arrays> arrays,
          cusparseSpMVAlg_t algorithm)
      : library_(std::move(library)),
        arrays_(std::move(arrays)),
        algorithm_(algorithm),
        scalars_(matrix.type) {}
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

  int64_t workspace_bytes() const { return static_cast<int64_t>(workspace_->size()); }

 private:
  cusparseStatus_t describe_matrix(const Pattern &pattern, cudaDataType type) {
    constexpr cusparseIndexType_t index = CUSPARSE_INDEX_32I;
    constexpr cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
    void *starts = const_cast<int32_t *>(arrays_->starts);
    void *columns = const_cast<int32_t *>(arrays_->column_indices);
    void *values = const_cast<void *>(arrays_->values);
    if (algorithm_ == CUSPARSE_SPMV_COO_ALG1) {
      return library_->cusparseCreateCoo(&matrix_, pattern.rows, pattern.columns, pattern.entries(),
                                         starts, columns, values, index, base, type);
    }
    if (algorithm_ == CusparseLibrary::sliced_ell_algorithm) {
      return library_->create_sliced_ell(&matrix_, pattern.rows, pattern.columns, pattern.entries(),
                                         arrays_->slots, ell_slice_rows, starts, columns, values,
                                         index, index, base, type);
    }
    return library_->cusparseCreateCsr(&matrix_, pattern.rows, pattern.columns, pattern.entries(),
                                       starts, columns, values, index, index, base, type);
  }

  // The three SpMV functions differ only in their last argument.
  template <class Function, class Last>
  cusparseStatus_t call(Function function, Last last) {
    return function(library_->handle(), CUSPARSE_OPERATION_NON_TRANSPOSE, scalars_.one, matrix_, x_,
                    scalars_.zero, y_, scalars_.type, algorithm_, last);
  }

  Library library_;
  std::shared_ptr<const Arrays> arrays_;
  cusparseSpMVAlg_t algorithm_;
  CusparseScalars scalars_;
  cusparseSpMatDescr_t matrix_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
  std::optional<Buffer<std::byte>> workspace_;
};

class Preparer {
 public:
  Preparer(Library library, const PlacedMatrix &matrix, Operands operands)
      : library_(std::move(library)),
        matrix_(matrix.host),
        operands_(std::move(operands)),
        csr_{static_cast<int32_t>(matrix_.pattern.rows),
             static_cast<int32_t>(matrix_.pattern.entries()),
             static_cast<int32_t>(matrix_.type.bytes),
             matrix.pattern.offsets.data(),
             matrix.pattern.column_indices.data(),
             matrix.values.data()} {}

  Prepared csr(cusparseSpMVAlg_t algorithm) const {
    return prepare(
        "csr",
        {csr_.offsets, csr_.column_indices, csr_.values, int64_t{csr_.rows} + 1, csr_.entries},
        algorithm);
  }

  Prepared coo() const {
    Arrays arrays{nullptr, csr_.column_indices, csr_.values, csr_.entries, csr_.entries};
    auto *rows = arrays.allocate<int32_t>(csr_.entries, operands_);
    check_cuda(fill_row_indices(csr_, rows, stream()), "making COO");
    arrays.starts = rows;
    return prepare("coo", std::move(arrays), CUSPARSE_SPMV_COO_ALG1);
  }

  Prepared sliced_ell() const {
    if (library_->create_sliced_ell == nullptr) {
      throw Error(SPLA_ERROR_UNSUPPORTED, "this cuSPARSE has no sliced ELL");
    }
    const Array<int32_t> offsets = ell_slice_offsets(matrix_.pattern);
    Arrays arrays{nullptr, nullptr, nullptr, std::ssize(offsets), offsets.back()};
    auto *starts = arrays.allocate<int32_t>(arrays.start_count, operands_);
    arrays.owned.back().copy_from(reinterpret_cast<const std::byte *>(offsets.data()));
    const DeviceSlicedEll ell{
        .slices = static_cast<int32_t>(offsets.size() - 1),
        .slice_rows = ell_slice_rows,
        .slots = offsets.back(),
        .slice_offsets = starts,
        .column_indices = arrays.allocate<int32_t>(arrays.slots, operands_),
        .values = arrays.allocate<std::byte>(arrays.slots * csr_.value_bytes, operands_),
    };
    check_cuda(fill_sliced_ell(csr_, ell, stream()), "making sliced ELL");
    arrays.starts = starts;
    arrays.column_indices = ell.column_indices;
    arrays.values = ell.values;
    return prepare("sliced ell", std::move(arrays), CusparseLibrary::sliced_ell_algorithm);
  }

 private:
  cudaStream_t stream() const { return static_cast<cudaStream_t>(operands_.stream); }

  Prepared prepare(const char *format, Arrays layout, cusparseSpMVAlg_t algorithm) const {
    const auto arrays = std::make_shared<const Arrays>(std::move(layout));
    const auto [product, seconds] = time_planning(operands_, [&] {
      auto made = std::make_shared<Product>(library_, matrix_, arrays, algorithm);
      made->plan(matrix_, operands_);
      return made;
    });
    return {
        .multiply = [product = product] { product->multiply(); },
        .plan_seconds = seconds,
        .plan_bytes = arrays->bytes(matrix_.type) + product->workspace_bytes(),
        .matrix_bytes = arrays->bytes(matrix_.type),
        .format = format,
        .reason = "",
    };
  }

  Library library_;
  const TypedMatrix &matrix_;
  Operands operands_;
  DeviceCsr csr_;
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
          [library](const PlacedMatrix &matrix, const Operands &operands) {
            if (!operands.workload.is_spmv()) return dense_contenders(library, matrix, operands);
            return contenders_for(std::make_shared<Preparer>(library, matrix, operands));
          }};
}

}  // namespace libspla::bench
