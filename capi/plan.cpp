// Making, describing and updating plans.
#include "capi/dense.hpp"
#include "capi/handles.hpp"
#include "capi/structs.hpp"

using namespace libspla::capi;
using namespace libspla::core;

namespace {

void require_sampled_options(const spla_plan_options &options) {
  require(options.operation == SPLA_OPERATION_PLAIN,
          "options.operation must be zero for SPLA_KIND_SAMPLED; for a transpose, swap left and "
          "right and transpose their views");
  require(options.values == SPLA_VALUES_FIXED,
          "options.values must be zero for SPLA_KIND_SAMPLED, which reads no values");
  if (options.format != SPLA_FORMAT_AUTO && options.format != SPLA_FORMAT_COO) {
    fail(SPLA_ERROR_UNSUPPORTED, "options.format is ", options.format,
         ", which SPLA_KIND_SAMPLED lacks; use SPLA_FORMAT_AUTO");
  }
}

PlanOptions read_options(const spla_plan_options *given) {
  constexpr const char *name = "options";
  const auto options = read_optional_struct(given, name);
  require_flags(options.flags, SPLA_HINT_COLUMN_MAJOR, name);
  require_enumerator(options.kind, SPLA_KIND_SAMPLED, name, ".kind", "SPLA_KIND_*");
  require_enumerator(options.operation, SPLA_OPERATION_ADJOINT, name, ".operation",
                     "SPLA_OPERATION_*");
  require_enumerator(options.format, SPLA_FORMAT_VENDOR, name, ".format", "SPLA_FORMAT_*");
  require_enumerator(options.values, SPLA_VALUES_EXTERNAL, name, ".values", "SPLA_VALUES_*");
  require_not_negative(options.dense_columns, name, ".dense_columns");
  require_not_negative(options.expected_calls, name, ".expected_calls");
  require_not_negative(options.max_bytes, name, ".max_bytes");
  if (options.kind == SPLA_KIND_SAMPLED) require_sampled_options(options);
  PlanOptions result{
      options.operation, options.format,        options.values, options.expected_calls,
      options.max_bytes, options.dense_columns, options.kind};
  result.column_major =
      ((options.flags & SPLA_HINT_COLUMN_MAJOR) != 0) != result.transposes_views();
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
    require_enumerator(format, SPLA_FORMAT_VENDOR, "format", "", "SPLA_FORMAT_*");
    resolve_type(type, SPLA_TYPE_F64, "type", "");
    if (format == SPLA_FORMAT_VENDOR) backend.require_vendor();
  });
}

spla_status spla_plan_create(const spla_matrix *matrix, const spla_plan_options *options,
                             void *stream, spla_plan **plan) {
  return guard_creation(__func__, plan, "plan", [&] {
    const spla_matrix &source = non_null(matrix, "matrix");
    return std::make_unique<spla_plan>(
        build_plan_data(source.matrix, read_options(options), stream), stream);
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
