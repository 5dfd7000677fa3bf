#include "batched/blas_form.hpp"

#include "support/types.hpp"

namespace libspla::core {
namespace {

int64_t leading_of(const Matrices &matrices) {
  return matrices.columns == 1 ? matrices.rows : matrices.column_stride;
}

bool has_blas_layout(const Matrices &matrices) {
  const int64_t leading = leading_of(matrices);
  return (matrices.rows == 1 || matrices.row_stride == 1) && leading >= matrices.rows &&
         leading <= INT32_MAX && matrices.batch_stride >= 0 &&
         reinterpret_cast<uintptr_t>(matrices.data) % type_bytes(matrices.type) == 0;
}

BlasMatrices as_stored(const Matrices &matrices, int32_t operation) {
  return {matrices.data, static_cast<int32_t>(leading_of(matrices)), operation,
          matrices.batch_stride};
}

CombineMatrices copying(const Matrices &to, const Matrices &from) {
  return {to, from, {}, {1, 0}, {}};
}

void write_lists(Backend &backend, void *lists, const Matrices &out, void *a, int64_t a_stride,
                 Stream stream) {
  static_assert(SPLA_BATCHED_WORKSPACE_BYTES == 2 * sizeof(void *));
  const int64_t element = type_bytes(out.type);
  const ListMatrices step{static_cast<char *>(out.data),
                          static_cast<char *>(a),
                          out.batch_stride * element,
                          a_stride * element,
                          out.batches,
                          static_cast<void **>(lists)};
  backend.run_step({step}, out.batches, stream);
}

}  // namespace

bool is_by_column(const Matrices &matrices) {
  return !matrices.conjugate && has_blas_layout(matrices);
}

std::optional<BlasMatrices> blas_form(const Matrices &matrices) {
  if (is_by_column(matrices)) return as_stored(matrices, SPLA_OPERATION_PLAIN);
  if (!has_blas_layout(matrices.transposed())) return std::nullopt;
  return as_stored(matrices.transposed(),
                   matrices.conjugate ? SPLA_OPERATION_ADJOINT : SPLA_OPERATION_TRANSPOSE);
}

void combine(Backend &backend, const CombineMatrices &operands, Stream stream) {
  CombineMatrices step = operands;
  // Neighbouring indices then write neighbouring elements.
  if (std::abs(step.out.column_stride) < std::abs(step.out.row_stride)) {
    for (Matrices *matrices : {&step.out, &step.a, &step.b}) *matrices = matrices->transposed();
  }
  backend.run_step({step}, step.out.elements(), stream);
}

void make_ready(Backend &backend, ListWorkspace workspace, const Matrices &out, const Matrices &a,
                Stream stream) {
  if (workspace.data != nullptr && !workspace.is_ready)
    write_lists(backend, workspace.data, out, a.data, a.batch_stride, stream);
}

BlasMatrices BlasStaging::input(const Matrices &matrices) {
  if (const std::optional<BlasMatrices> in_place = blas_form(matrices)) return *in_place;
  const Matrices copy = packed_like(matrices);
  combine(backend_, copying(copy, matrices), stream_);
  return as_stored(copy, SPLA_OPERATION_PLAIN);
}

BlasCall BlasStaging::output(const Matrices &out, bool is_read) {
  out_ = out;
  result_ = is_by_column(out) ? out : packed_like(out);
  if (is_read && result_.data != out.data) combine(backend_, copying(result_, out), stream_);
  return {.type = out.type,
          .rows = static_cast<int32_t>(out.rows),
          .columns = static_cast<int32_t>(out.columns),
          .batches = static_cast<int32_t>(out.batches),
          .out = as_stored(result_, SPLA_OPERATION_PLAIN)};
}

void BlasStaging::list_matrices(BlasCall &call, const Matrices &a, ListWorkspace workspace) {
  // The caller's workspace outlives the copies, so it never lists them.
  const bool needs_own =
      workspace.data == nullptr || call.out.data != out_.data || call.a.data != a.data;
  void *const lists =
      needs_own ? allocate(int64_t{call.batches} * SPLA_BATCHED_WORKSPACE_BYTES) : workspace.data;
  if (needs_own) write_lists(backend_, lists, result_, call.a.data, call.a.batch_stride, stream_);
  make_ready(backend_, workspace, out_, a, stream_);
  call.out.list = static_cast<void **>(lists);
  call.a.list = call.out.list + call.batches;
}

void *BlasStaging::allocate(int64_t bytes) {
  if (!runner_) {
    backend_.synchronize(stream_);  // This refuses a stream that is capturing.
    runner_.emplace(backend_, stream_);
  }
  return arrays_.emplace_back(*runner_, bytes).data();
}

void BlasStaging::finish() {
  if (result_.data != out_.data) combine(backend_, copying(out_, result_), stream_);
  if (runner_) backend_.synchronize(stream_);
}

Matrices BlasStaging::packed_like(const Matrices &matrices) {
  const int64_t batches = matrices.batch_stride == 0 ? 1 : matrices.batches;
  // Strides of zero let a small array stand for more than can be counted.
  int64_t bytes = 0;
  if (__builtin_mul_overflow(matrices.rows * matrices.columns, batches * type_bytes(matrices.type),
                             &bytes) ||
      bytes > INT64_MAX / 2) {
    throw std::bad_alloc();
  }
  return Matrices::packed(matrices.type, allocate(bytes), matrices.rows, matrices.columns, batches);
}

}  // namespace libspla::core
