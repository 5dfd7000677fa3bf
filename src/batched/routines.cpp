#include "batched/routines.hpp"

#include "batched/blas_form.hpp"
#include "support/types.hpp"

namespace libspla::core {
namespace {

// The transposed equation has its result by column, and its inputs, if possible, in place.
bool pays_to_transpose(const BatchedOperands &operands) {
  const auto copies = [&](bool transposes) {
    const auto seen = [&](const Matrices &view) { return transposes ? view.transposed() : view; };
    int count = is_by_column(seen(operands.out)) ? 0 : 3;
    for (const Matrices *input : {&operands.a, &operands.b}) {
      if (input->data != nullptr && !blas_form(seen(*input))) ++count;
    }
    return count;
  };
  return copies(true) < copies(false);
}

void transpose_views(BatchedOperands &operands) {
  for (Matrices *view : {&operands.out, &operands.a, &operands.b}) *view = view->transposed();
}

// Makes the batches further columns of one matrix, if they lie so in every view.
void join_batches(BatchedOperands &operands) {
  const std::initializer_list<Matrices *> views = {&operands.out, &operands.a, &operands.b};
  const int64_t batches = operands.out.batches;
  const auto continues = [](const Matrices *view) {
    return view->batch_stride == view->columns * view->column_stride && view->columns > 1;
  };
  if (operands.out.columns * batches > INT32_MAX || !std::ranges::all_of(views, continues)) return;
  for (Matrices *view : views) {
    view->columns *= batches;
    view->batches = 1;
    view->batch_stride = 0;
  }
}

SingularMatrices read_info(Backend &backend, const int32_t *info, int64_t batches, Stream stream) {
  const std::vector<int32_t> marks = Runner(backend, stream).download(info, batches);
  SingularMatrices singular;
  for (int64_t batch = batches - 1; batch >= 0; --batch) {
    if (marks[batch] != 0) singular = {singular.count + 1, batch, marks[batch] - 1};
  }
  return singular;
}

}  // namespace

void batched_gemm(Backend &backend, BatchedOperands operands, Stream stream) {
  Blas &blas = backend.blas(stream);
  const auto inner = static_cast<int32_t>(operands.a.columns);
  if (inner == 0 || is_zero(operands.alpha)) {
    return combine(backend, {operands.out, operands.out, {}, operands.beta, {}}, stream);
  }
  if (pays_to_transpose(operands)) {
    transpose_views(operands);
    std::swap(operands.a, operands.b);
  }
  BlasStaging staging(backend, stream);
  BlasCall call = staging.output(operands.out, !is_zero(operands.beta));
  call.a = staging.input(operands.a);
  call.b = staging.input(operands.b);
  call.alpha = operands.alpha;
  call.beta = operands.beta;
  blas.gemm(call, inner, stream);
  staging.finish();
}

// BLAS has no batched geam, and only the others are worth a copy. So many small matrices, and
// layouts that it cannot take, go to a step.
void batched_geam(Backend &backend, BatchedOperands operands, Stream stream) {
  constexpr int64_t elements_worth_a_call = 1 << 18;
  Blas &blas = backend.blas(stream);
  if (is_zero(operands.alpha)) operands.a = operands.out;
  if (is_zero(operands.beta)) operands.b = operands.a;
  if (pays_to_transpose(operands)) transpose_views(operands);
  join_batches(operands);
  const Matrices &out = operands.out;
  // In place, BLAS takes no operation.
  const auto form = [&](const Matrices &input) {
    return input.data == out.data && input.conjugate ? std::nullopt : blas_form(input);
  };
  const std::optional<BlasMatrices> a = form(operands.a), b = form(operands.b);
  if (!is_by_column(out) || !a || !b ||
      (out.batches > 1 && out.rows * out.columns < elements_worth_a_call)) {
    return combine(backend, {out, operands.a, operands.b, operands.alpha, operands.beta}, stream);
  }
  BlasCall call = BlasStaging(backend, stream).output(out, false);
  call.batches = 1;
  call.a = *a;
  call.b = *b;
  call.alpha = operands.alpha;
  call.beta = operands.beta;
  for (int64_t batch = 0; batch < out.batches; ++batch) {
    BlasCall one = call;
    for (BlasMatrices *view : {&one.out, &one.a, &one.b}) {
      view->data =
          static_cast<char *>(view->data) + batch * view->batch_stride * type_bytes(out.type);
    }
    blas.geam(one, stream);
  }
}

void batched_trsm(Backend &backend, BatchedOperands operands, Stream stream) {
  Blas &blas = backend.blas(stream);
  if (is_zero(operands.alpha)) {
    make_ready(backend, operands.workspace, operands.out, operands.a, stream);
    return combine(backend, {operands.out, {}, {}, {}, {}}, stream);
  }
  Triangle triangle = operands.triangle;
  const bool transposes = pays_to_transpose(operands);
  if (transposes) {
    transpose_views(operands);
    triangle = {!triangle.upper, triangle.unit_diagonal, !triangle.on_the_right};
  }
  BlasStaging staging(backend, stream);
  BlasCall call = staging.output(operands.out, true);
  call.a = staging.input(operands.a);
  call.alpha = operands.alpha;
  if (call.a.operation != SPLA_OPERATION_PLAIN) triangle.upper = !triangle.upper;
  staging.list_matrices(call, operands.a, operands.workspace);
  if (operands.pivots != nullptr) {
    const Matrices sides = transposes ? staging.result().transposed() : staging.result();
    backend.run_step({ExchangeRows{sides, operands.pivots}}, sides.columns * sides.batches, stream);
  }
  blas.trsm(call, triangle, stream);
  staging.finish();
}

SingularMatrices batched_getrf(Backend &backend, const BatchedOperands &operands, Stream stream) {
  Blas &blas = backend.blas(stream);
  const int64_t batches = operands.out.batches;
  BlasStaging staging(backend, stream);
  int32_t *info = operands.info;
  if (info == nullptr)
    info = static_cast<int32_t *>(staging.allocate(batches * int64_t{sizeof(int32_t)}));
  BlasCall call = staging.output(operands.out, true);
  staging.list_matrices(call, operands.a, operands.workspace);
  blas.getrf(call, operands.pivots, info, stream);
  staging.finish();
  return operands.info == nullptr ? read_info(backend, info, batches, stream) : SingularMatrices{};
}

}  // namespace libspla::core
