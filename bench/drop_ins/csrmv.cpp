// A plain csrmv beside cusparseSpMV's default algorithm, which has its descriptors and its buffer
// ready but is not preprocessed.
#include <spla_cusparse_legacy.h>

#include <span>

#include "bench/drop_ins/comparison.hpp"
#include "bench/generators.hpp"
#include "bench/host_matrix.hpp"

namespace libspla::bench::drop_ins {
namespace {

constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

template <class T, class Elements>
Buffer<T> upload(const Context &context, const Elements &elements) {
  return {context, std::vector<T>(elements.begin(), elements.end())};
}

template <class T, class Csrmv>
void compare(const Context &context, const std::string &name, const HostMatrix &host,
             cudaDataType type, Csrmv csrmv, Comparison &comparison) {
  const Pattern &pattern = host.pattern;
  Buffer<int32_t> offsets = upload<int32_t>(context, pattern.offsets),
                  indices = upload<int32_t>(context, pattern.column_indices);
  Buffer<T> values = upload<T>(context, host.real),
            x = upload<T>(context, std::span(host.real).first(pattern.columns));
  Buffer<T> ours(context, pattern.rows), theirs(context, pattern.rows);
  const T one = 1, zero = 0;

  cusparseHandle_t handle = nullptr;
  cusparseMatDescr_t descriptor = nullptr;
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t input = nullptr, output = nullptr;
  check_nvidia(cusparseCreate(&handle));
  check_nvidia(cusparseCreateMatDescr(&descriptor));
  check_nvidia(cusparseCreateCsr(&matrix, pattern.rows, pattern.columns, pattern.entries(),
                                 offsets.data(), indices.data(), values.data(), CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
  check_nvidia(cusparseCreateDnVec(&input, pattern.columns, x.data(), type));
  check_nvidia(cusparseCreateDnVec(&output, pattern.rows, theirs.data(), type));
  const auto generic = [&](auto function, auto last) {
    check_nvidia(function(handle, plain, &one, matrix, input, &zero, output, type,
                          CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  size_t bytes = 0;
  generic(cusparseSpMV_bufferSize, &bytes);
  Buffer<char> buffer(context, bytes);

  const auto our_call = [&] {
    check_nvidia(csrmv(handle, plain, pattern.rows, pattern.columns, pattern.entries(), &one,
                       descriptor, values.data(), offsets.data(), indices.data(), x.data(), &zero,
                       ours.data()));
  };
  const auto their_call = [&] { generic(cusparseSpMV, buffer.data()); };
  our_call();
  their_call();
  require_agreement(ours, theirs);
  comparison.add("csrmv", name, our_call, their_call);

  cusparseDestroyDnVec(output);
  cusparseDestroyDnVec(input);
  cusparseDestroySpMat(matrix);
  cusparseDestroyMatDescr(descriptor);
  cusparseDestroy(handle);
}

}  // namespace

void compare_csrmv(const Context &context) {
  Comparison comparison("csrmv and cusparseSpMV");
  for (const Generator &generator : generators()) {
    if (!generator.for_vectors) continue;
    const HostMatrix host = with_normal_values(generator.generate(1), false);
    const std::string name = generator.name;
    compare<double>(context, name + " f64", host, CUDA_R_64F, cusparseDcsrmv, comparison);
    compare<float>(context, name + " f32", host, CUDA_R_32F, cusparseScsrmv, comparison);
  }
  comparison.sum_up();
}

}  // namespace libspla::bench::drop_ins
