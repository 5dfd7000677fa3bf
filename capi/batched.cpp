// gemm, geam, trsm and getrf on batches of dense matrices.
#include "batched/routines.hpp"
#include "capi/handles.hpp"
#include "capi/operand_reader.hpp"
#include "capi/structs.hpp"

using namespace libspla::capi;
using namespace libspla::core;

namespace {

constexpr int64_t any = OperandReader::any;

// The fields of spla_batched_operands that a routine uses, beside `out`.
struct Uses {
  bool a_and_alpha = false, b_and_beta = false, triangle = false, pivots_and_workspace = false,
       info = false;
};

spla_batched_operands read_operands(const spla_batched_operands *pointer, Uses uses) {
  const spla_batched_operands given = read_struct(pointer, "operands");
  constexpr uint32_t of_triangle =
      SPLA_BATCHED_UPPER | SPLA_BATCHED_UNIT_DIAGONAL | SPLA_BATCHED_RIGHT;
  require_flags(given.flags, of_triangle | SPLA_BATCHED_WORKSPACE_READY, "operands");
  require((given.flags & SPLA_BATCHED_WORKSPACE_READY) == 0 || given.workspace != nullptr,
          "operands.flags has SPLA_BATCHED_WORKSPACE_READY but operands.workspace is NULL; leave "
          "out the flag");
  require(given.reserved == 0, "operands.reserved must be zero");
  const auto require_unset = [](bool used, bool set, const char *fields) {
    require(used || !set, "this call does not use operands.", fields, "; leave that zero");
  };
  require_unset(uses.a_and_alpha,
                given.a != nullptr || given.a_operation != 0 || given.alpha != nullptr,
                "a, a_operation or alpha");
  require_unset(uses.b_and_beta,
                given.b != nullptr || given.b_operation != 0 || given.beta != nullptr,
                "b, b_operation or beta");
  require_unset(uses.triangle, (given.flags & of_triangle) != 0, "flags of a triangle");
  require_unset(uses.pivots_and_workspace,
                given.pivots != nullptr || given.workspace != nullptr || given.workspace_bytes != 0,
                "pivots, workspace or workspace_bytes");
  require_unset(uses.info, given.info != nullptr, "info");
  require_enumerator(given.a_operation, SPLA_OPERATION_ADJOINT, "operands", ".a_operation",
                     "SPLA_OPERATION_*");
  require_enumerator(given.b_operation, SPLA_OPERATION_ADJOINT, "operands", ".b_operation",
                     "SPLA_OPERATION_*");
  resolve_type(given.scalar_type, SPLA_TYPE_F64, "operands", ".scalar_type");
  return given;
}

Matrices matrices_of(const Dense &view, bool conjugate) {
  return {view.type,          view.batch(0),     view.rows,
          view.columns,       view.batches,      view.row_stride,
          view.column_stride, view.batch_stride, conjugate && type_is_complex(view.type)};
}

class BatchedCall {
 public:
  BatchedCall(spla_context *context, const spla_batched_operands *operands, Uses uses,
              Stream stream)
      : given_(read_operands(operands, uses)),
        reader_{*non_null(context, "context").context,
                first_named_type({{given_.a, "a"}, {given_.b, "b"}, {given_.out, "out"}}),
                given_.scalar_type, SPLA_MEMORY_HOST, stream},
        out_(read_view(given_.out, "out")) {
    require_distinct_elements(out_);
    operands_.out = matrices_of(out_, false);
    operands_.alpha = scalar(given_.alpha, 1, "alpha");
  }

  const spla_batched_operands &given() const { return given_; }
  const Dense &out() const { return out_; }
  BatchedOperands &operands() { return operands_; }
  Backend &backend() const { return reader_.context.compute(); }

  Number scalar(const void *given, double absent, const char *name) const {
    // As the device will see it: one that rounds to zero counts as zero.
    const Number number = reader_.scalar(given, absent, name).value;
    return visit_type(out_.type, [&]<class T>(T) { return to_number(from_number<T>(number)); });
  }

  // op(view), which must have this shape.
  Matrices input(const spla_dense *given, int32_t operation, int64_t rows, int64_t columns,
                 const char *name, bool may_be_out = false) {
    Dense view = read_view(given, name);
    if (operation != SPLA_OPERATION_PLAIN) view.transpose();
    if (columns == any) columns = view.columns;
    require(view.rows == rows && view.columns == columns, "op(", name, ") is ", view.rows, " x ",
            view.columns, " but must be ", rows, " x ", columns, ", as out is ", out_.rows, " x ",
            out_.columns, "; check the shapes and the operations");
    require_batches_of(out_, view);
    if (!may_be_out || !same_elements(view, out_)) require_apart(view, out_);
    input_ = view;
    return matrices_of(view, operation == SPLA_OPERATION_ADJOINT);
  }

  // For trsm and getrf, after their input.
  void read_arrays(bool needs_pivots) {
    const int64_t batches = out_.batches, workspace_bytes = batches * SPLA_BATCHED_WORKSPACE_BYTES;
    require(given_.workspace == nullptr || given_.workspace_bytes >= workspace_bytes,
            "operands.workspace_bytes is ", given_.workspace_bytes, " but must be at least ",
            workspace_bytes, ", SPLA_BATCHED_WORKSPACE_BYTES for each batch");
    const bool has_pivots = needs_pivots || given_.pivots != nullptr;
    const Dense arrays[] = {
        array(given_.pivots, has_pivots ? out_.rows * batches : 0, sizeof(int32_t), "pivots"),
        array(given_.info, given_.info != nullptr ? batches : 0, sizeof(int32_t), "info"),
        array(given_.workspace, given_.workspace != nullptr ? batches : 0,
              SPLA_BATCHED_WORKSPACE_BYTES, "workspace")};
    for (const Dense *one = arrays; one != std::end(arrays); ++one) {
      for (const Dense *other : {&out_, &input_}) require_apart(*other, *one);
      for (const Dense *other = arrays; other != one; ++other) require_apart(*other, *one);
    }
    operands_.pivots = given_.pivots;
    operands_.info = given_.info;
    operands_.workspace = {given_.workspace, (given_.flags & SPLA_BATCHED_WORKSPACE_READY) != 0};
  }

  // An empty call too fails where cuBLAS is absent, so that the status does not depend on sizes.
  bool has_work() const {
    backend().blas(reader_.stream);
    return !out_.extent.empty();
  }

 private:
  Dense read_view(const spla_dense *given, const char *name) const {
    const int32_t type = read_struct(given, name).type;
    require(type == SPLA_TYPE_DEFAULT || resolve_type(type, type, name, ".type") == reader_.type,
            name, ".type differs from that of the views before it, ", type_name(reader_.type),
            "; convert one of them");
    const Dense view = reader_.view(given, any, any, name);
    require(std::max({view.rows, view.columns, view.batches}) <= INT32_MAX, name,
            " has more than 2^31 - 1 rows, columns or batches; split it");
    return view;
  }

  Dense array(const void *data, int64_t count, int64_t element_bytes, const char *name) const {
    const Extent extent = array_extent(data, count, element_bytes, element_bytes, name);
    require_memory(reader_.context, extent, SPLA_MEMORY_DEFAULT, name, reader_.stream);
    return as_dense(extent, name);
  }

  spla_batched_operands given_;
  OperandReader reader_;
  Dense out_, input_;
  BatchedOperands operands_;
};

}  // namespace

spla_status spla_check_batched_support(spla_context *context) {
  return guard(__func__, [&] { non_null(context, "context").context->compute().blas(nullptr); });
}

spla_status spla_batched_gemm(spla_context *context, const spla_batched_operands *operands,
                              void *stream) {
  return guard(__func__, [&] {
    BatchedCall call(context, operands, {.a_and_alpha = true, .b_and_beta = true}, stream);
    const spla_batched_operands &given = call.given();
    BatchedOperands &checked = call.operands();
    checked.a = call.input(given.a, given.a_operation, call.out().rows, any, "a");
    checked.b = call.input(given.b, given.b_operation, checked.a.columns, call.out().columns, "b");
    checked.beta = call.scalar(given.beta, 0, "beta");
    if (call.has_work()) batched_gemm(call.backend(), checked, stream);
  });
}

spla_status spla_batched_geam(spla_context *context, const spla_batched_operands *operands,
                              void *stream) {
  return guard(__func__, [&] {
    BatchedCall call(context, operands, {.a_and_alpha = true, .b_and_beta = true}, stream);
    const spla_batched_operands &given = call.given();
    BatchedOperands &checked = call.operands();
    const int64_t rows = call.out().rows, columns = call.out().columns;
    checked.a = call.input(given.a, given.a_operation, rows, columns, "a", true);
    if (given.b != nullptr) {
      checked.b = call.input(given.b, given.b_operation, rows, columns, "b", true);
      checked.beta = call.scalar(given.beta, 1, "beta");
    }
    if (call.has_work()) batched_geam(call.backend(), checked, stream);
  });
}

spla_status spla_batched_trsm(spla_context *context, const spla_batched_operands *operands,
                              void *stream) {
  return guard(__func__, [&] {
    BatchedCall call(context, operands,
                     {.a_and_alpha = true, .triangle = true, .pivots_and_workspace = true}, stream);
    const spla_batched_operands &given = call.given();
    BatchedOperands &checked = call.operands();
    const auto has = [&](uint32_t flag) { return (given.flags & flag) != 0; };
    checked.triangle = {has(SPLA_BATCHED_UPPER) == (given.a_operation == SPLA_OPERATION_PLAIN),
                        has(SPLA_BATCHED_UNIT_DIAGONAL), has(SPLA_BATCHED_RIGHT)};
    require(given.pivots == nullptr || !has(SPLA_BATCHED_RIGHT),
            "operands.pivots exchange rows, which does not go with SPLA_BATCHED_RIGHT; pass one of "
            "them");
    const int64_t size = has(SPLA_BATCHED_RIGHT) ? call.out().columns : call.out().rows;
    checked.a = call.input(given.a, given.a_operation, size, size, "a");
    call.read_arrays(false);
    if (call.has_work()) batched_trsm(call.backend(), checked, stream);
  });
}

spla_status spla_batched_getrf(spla_context *context, const spla_batched_operands *operands,
                               void *stream) {
  return guard(__func__, [&] {
    BatchedCall call(context, operands, {.pivots_and_workspace = true, .info = true}, stream);
    const Dense &out = call.out();
    require(out.rows == out.columns, "out is ", out.rows, " x ", out.columns,
            " but must be square");
    call.read_arrays(true);
    if (!call.has_work()) {
      int32_t *info = call.given().info;
      if (info != nullptr) call.backend().zero(info, out.batches * int64_t{sizeof *info}, stream);
      return;
    }
    const SingularMatrices singular = batched_getrf(call.backend(), call.operands(), stream);
    if (singular.count == 0) return;
    fail(SPLA_ERROR_SINGULAR, "matrix ", singular.first, " of the batch is singular: its U(",
         singular.first_zero_pivot, ", ", singular.first_zero_pivot, ") is zero, counted from 0. ",
         singular.count, " of ", out.batches, " are; pass operands.info to learn which");
  });
}
