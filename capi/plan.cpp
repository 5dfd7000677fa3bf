// Making, describing and updating plans.
#include "capi/dense.hpp"
#include "capi/handles.hpp"
#include "capi/structs.hpp"

using namespace libspla::capi;
using namespace libspla::core;

namespace {

// For the kinds that use only the matrix's pattern.
void require_pattern_options(const spla_plan_options &options, const SparseView &matrix) {
  const bool sampled = options.kind == SPLA_KIND_SAMPLED;
  const char *kind = sampled ? "SPLA_KIND_SAMPLED" : "SPLA_KIND_SOFTMAX";
  require(options.operation == SPLA_OPERATION_PLAIN, "options.operation must be zero for ", kind,
          sampled ? "; for a transpose, swap left and right and transpose their views" : "");
  require(options.values == SPLA_VALUES_FIXED, "options.values must be zero for ", kind,
          ", which reads no values");
  const int32_t own_format = matrix.is_bsr() ? SPLA_FORMAT_BSR : SPLA_FORMAT_COO;
  if (options.format != SPLA_FORMAT_AUTO && options.format != own_format) {
    fail(SPLA_ERROR_UNSUPPORTED, "options.format is ", options.format, ", which ", kind,
         " lacks for this matrix; use SPLA_FORMAT_AUTO");
  }
  if (!sampled && type_is_complex(matrix.type)) {
    fail(SPLA_ERROR_UNSUPPORTED, "the matrix is ", type_name(matrix.type),
         " but SPLA_KIND_SOFTMAX needs a real type; make the matrix with one");
  }
}

void require_block_options(const spla_plan_options &options, const SparseView &matrix) {
  const auto require_bsr = [&](bool asked, const char *what) {
    if (!asked || matrix.is_bsr()) return;
    fail(SPLA_ERROR_UNSUPPORTED, what,
         " needs a BSR matrix; make one with spla_matrix_to_bsr and spla_matrix_from_bsr");
  };
  const bool gated = (options.flags & SPLA_OPTION_GATED) != 0;
  require_bsr(options.kind == SPLA_KIND_SOFTMAX, "options.kind = SPLA_KIND_SOFTMAX");
  require_bsr(options.format == SPLA_FORMAT_BSR, "options.format = SPLA_FORMAT_BSR");
  require_bsr(gated, "SPLA_OPTION_GATED in options.flags");
  if (gated && options.format != SPLA_FORMAT_AUTO && options.format != SPLA_FORMAT_BSR) {
    fail(SPLA_ERROR_UNSUPPORTED, "options.format is ", options.format,
         ", which lacks SPLA_OPTION_GATED; use SPLA_FORMAT_BSR");
  }
}

PlanOptions read_options(const spla_plan_options *given, const SparseView &matrix) {
  constexpr const char *name = "options";
  const auto options = read_optional_struct(given, name);
  require_flags(
      options.flags,
      SPLA_OPTION_COLUMN_MAJOR | SPLA_OPTION_FINITE_INPUTS | SPLA_OPTION_TF32 | SPLA_OPTION_GATED,
      name);
  require_enumerator(options.kind, SPLA_KIND_SOFTMAX, name, ".kind", "SPLA_KIND_*");
  require_enumerator(options.operation, SPLA_OPERATION_ADJOINT, name, ".operation",
                     "SPLA_OPERATION_*");
  require_enumerator(options.format, SPLA_FORMAT_BSR, name, ".format", "SPLA_FORMAT_*");
  require_enumerator(options.values, SPLA_VALUES_EXTERNAL, name, ".values", "SPLA_VALUES_*");
  require_not_negative(options.dense_columns, name, ".dense_columns");
  require_not_negative(options.expected_calls, name, ".expected_calls");
  require_not_negative(options.max_bytes, name, ".max_bytes");
  require_block_options(options, matrix);
  if (options.kind == SPLA_KIND_SAMPLED || options.kind == SPLA_KIND_SOFTMAX)
    require_pattern_options(options, matrix);
  PlanOptions result{
      options.operation, options.format,        options.values, options.expected_calls,
      options.max_bytes, options.dense_columns, options.kind};
  result.column_major =
      ((options.flags & SPLA_OPTION_COLUMN_MAJOR) != 0) != result.transposes_views();
  result.finite_inputs = (options.flags & SPLA_OPTION_FINITE_INPUTS) != 0;
  result.tf32 = (options.flags & SPLA_OPTION_TF32) != 0;
  result.gated = (options.flags & SPLA_OPTION_GATED) != 0;
  if (result.transposes_views()) {
    const bool plain = options.operation == SPLA_OPERATION_PLAIN;
    result.operation = plain ? SPLA_OPERATION_TRANSPOSE : SPLA_OPERATION_PLAIN;
  }
  return result;
}

}  // namespace

spla_status spla_check_support(spla_context *context, int32_t format, int32_t type) {
  return guard(__func__, [&] {
    Backend &backend = non_null(context, "context").context->compute();
    require_enumerator(format, SPLA_FORMAT_BSR, "format", "", "SPLA_FORMAT_*");
    resolve_type(type, SPLA_TYPE_F64, "type", "");
    if (format == SPLA_FORMAT_VENDOR) backend.require_vendor();
  });
}

spla_status spla_plan_create(const spla_matrix *matrix, const spla_plan_options *options,
                             void *stream, spla_plan **plan) {
  return guard_creation(__func__, plan, "plan", [&] {
    const spla_matrix &source = non_null(matrix, "matrix");
    return std::make_unique<spla_plan>(
        build_plan_data(source.matrix, read_options(options, source.matrix->view()), stream),
        stream);
  });
}

spla_status spla_plan_clone(const spla_plan *plan, void *stream, spla_plan **clone) {
  return guard_creation(__func__, clone, "clone", [&] {
    return std::make_unique<spla_plan>(non_null(plan, "plan").shared_data(), stream);
  });
}

void spla_plan_destroy(spla_plan *plan) { delete plan; }

spla_status spla_plan_get_info(const spla_plan *plan, spla_plan_info *info) {
  return guard(__func__, [&] {
    const PlanData &data = non_null(plan, "plan").data();
    const bool transposed = data.options.transposes_views();
    fill_struct(info,
                {.size = 0,
                 .flags = data.matrix ? uint32_t{SPLA_PLAN_USES_MATRIX} : 0,
                 .format = data.options.format,
                 .type = data.type,
                 .operation = data.options.asked_operation,
                 .values = data.options.values,
                 .rows = transposed ? data.columns : data.rows,
                 .columns = transposed ? data.rows : data.columns,
                 .bytes = plan->bytes(),
                 .map_bytes = data.map_storage.bytes(),
                 .workspace_bytes = data.workspace_bytes(),
                 .reason = data.reason.c_str(),
                 .parts = std::ssize(data.parts),
                 .kind = data.options.kind,
                 .reserved = 0},
                "info");
  });
}

spla_status spla_plan_get_part(const spla_plan *plan, int64_t index, spla_plan_part *part) {
  return guard(__func__, [&] {
    const std::vector<PlanPart> &parts = non_null(plan, "plan").data().parts;
    require(index >= 0 && index < std::ssize(parts), "index is ", index, " but the plan has ",
            parts.size(), " parts, counted from 0; see spla_plan_info.parts");
    fill_struct(part,
                {.size = 0,
                 .flags = 0,
                 .first_row = parts[index].first_row,
                 .rows = parts[index].rows,
                 .encoding = parts[index].encoding},
                "part");
  });
}

spla_status spla_plan_update_values(spla_plan *plan, const spla_dense *values, void *stream) {
  return guard(__func__, [&] {
    const PlanData &data = non_null(plan, "plan").data();
    require(data.options.values == SPLA_VALUES_UPDATABLE,
            "the plan's values cannot be updated; make it with options.values = "
            "SPLA_VALUES_UPDATABLE");
    const Dense view = read_dense(values, data.type, "values");
    require_shape(view, data.type, data.given_entries, 1);
    const bool on_device = means_device(*data.context, view.memory, "values", ".memory");
    require_memory(*data.context, view.extent, view.memory, "values", stream);
    plan->update_values(view.data, view.row_stride, on_device, stream);
  });
}
