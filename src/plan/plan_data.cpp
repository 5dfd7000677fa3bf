#include "plan/plan_data.hpp"

#include "bsr/planner.hpp"
#include "cpu/packets/planner.hpp"
#include "cpu/vectors/instruction_set.hpp"
#include "packeted/size_limit.hpp"
#include "packeted/tuning.hpp"
#include "plan/choose_format.hpp"
#include "plan/own_copy.hpp"
#include "plan/positions.hpp"
#include "support/types.hpp"

namespace libspla::core {
namespace {

bool csr_fits_in_place(const Matrix &matrix, const PlanOptions &options) {
  const SparseView &view = matrix.view();
  const bool plain = options.operation == SPLA_OPERATION_PLAIN;
  const bool conjugates = options.conjugates() && type_is_complex(view.type);
  return view.layout == (plain ? SPLA_LAYOUT_CSR : SPLA_LAYOUT_CSC) && !conjugates &&
         view.symmetry == SPLA_SYMMETRY_GENERAL && view.offsets.data != nullptr &&
         view.on_device == matrix.context()->has_gpu();
}

void plan_in_place(const std::shared_ptr<const Matrix> &matrix, PlanData &plan) {
  Backend &backend = plan.context->compute();
  const SparseView &view = matrix->view();
  const Stream stream = plan.storage.stream();
  plan.matrix = matrix;
  plan.slots = plan.entries = view.entries;
  plan.kernel =
      backend.csr_kernel(lines_as_rows(view), plan.type, plan.options.dense_hint(), plan.storage);
  if (plan.options.values == SPLA_VALUES_UPDATABLE) {
    plan.own_values = plan.storage.allocate(plan.slots * type_bytes(plan.type));
    backend.gather_values(plan.own_values, plan.type, {view.values}, {}, plan.slots, stream);
    backend.synchronize(stream);
  }
  plan.reason += "; reads the matrix's arrays in place";
}

const char *format_name(int32_t format) {
  constexpr const char *names[] = {"auto", "csr", "coo", "packeted", "vendor", "bsr"};
  return names[format];
}

std::shared_ptr<const PlanData> build(const std::shared_ptr<const Matrix> &matrix,
                                      PlanOptions options, FormatChoice choice, Stream stream) {
  options.format = choice.format;
  auto plan = std::make_shared<PlanData>(*matrix, options, stream);
  plan->reason = text(format_name(choice.format), ": ", choice.why);
  if (choice.format == SPLA_FORMAT_BSR) {
    plan_blocks(matrix, *plan);
  } else if (options.kind == SPLA_KIND_SAMPLED) {
    plan_positions(*matrix, *plan);
  } else if (choice.format == SPLA_FORMAT_CSR && csr_fits_in_place(*matrix, options)) {
    plan_in_place(matrix, *plan);
  } else if (choice.format == SPLA_FORMAT_PACKETED && !plan->context->has_gpu() &&
             !has_tuning_overrides()) {
    cpu::plan_packets(matrix->view(), *plan);
  } else {
    plan_own_copy(*matrix, *plan);
  }
  const bool is_plain = choice.format == SPLA_FORMAT_CSR || choice.format == SPLA_FORMAT_COO;
  if (is_plain && plan->kernel && plan->panels().may_pay(options.dense_hint(), plan->entries)) {
    plan->add_panels();
  }
  if (plan->parts.empty() && plan->rows > 0) {
    plan->parts.push_back({0, plan->rows, format_name(choice.format)});
  }
  if (options.max_bytes != 0 &&
      plan->storage.bytes() + plan->workspace_bytes() > options.max_bytes) {
    throw OverBudget(options.max_bytes);
  }
  return plan;
}

}  // namespace

PlanData::PlanData(const Matrix &source, const PlanOptions &chosen, Stream stream)
    : context(source.context()),
      options(chosen),
      type(source.view().type),
      rows(source.view().rows),
      columns(source.view().columns),
      given_entries(source.view().entries),
      storage(context->compute(), stream,
              chosen.max_bytes == 0 ? Storage::no_budget : chosen.max_bytes),
      map_storage(context->compute(), stream),
      rule{nullptr, 1, source.view().symmetry, chosen.conjugates()} {
  if (chosen.operation != SPLA_OPERATION_PLAIN) std::swap(rows, columns);
}

Panels PlanData::panels() const {
  return Panels::sized(options.dense_hint(), columns, rows, type_bytes(type));
}

void PlanData::add_panels() {
  if (!context->has_gpu()) return;
  kernel = context->compute().with_panels(std::move(kernel), panels(), type);
  reason += "; copies column-major operands";
}

int64_t PlanData::staged_values_offset() const { return round_up(kernel->scratch().bytes, 256); }

int64_t PlanData::workspace_bytes() const {
  const bool reorders = options.values == SPLA_VALUES_EXTERNAL && map.sources.data != nullptr;
  const bool stages = reorders || (options.gated && kernel);
  return stages ? staged_values_offset() + slots * type_bytes(type) : scratch().bytes;
}

std::shared_ptr<const PlanData> build_plan_data(const std::shared_ptr<const Matrix> &matrix,
                                                PlanOptions options, Stream stream) {
  Context &context = *matrix->context();
  context.compute().synchronize(stream);
  context.pool();  // Products cannot start the workers themselves.
  const SparseView &given = matrix->view();
  const bool multiplies = options.kind != SPLA_KIND_SAMPLED && options.kind != SPLA_KIND_SOFTMAX;
  if (given.is_bsr() && (!multiplies || options.gated)) {
    const char *why = multiplies ? "a gate needs it" : "the matrix comes in blocks";
    return build(matrix, options, {SPLA_FORMAT_BSR, why}, stream);
  }
  if (options.kind == SPLA_KIND_SAMPLED) {
    return build(matrix, options, {SPLA_FORMAT_COO, "each entry's position, to sample at"}, stream);
  }
  if (options.format == SPLA_FORMAT_VENDOR) context.compute().require_vendor();
  if (options.format != SPLA_FORMAT_AUTO) {
    return build(matrix, options, {options.format, "as asked"}, stream);
  }
  const FormatChoice choice =
      choose_format({.on_gpu = context.has_gpu(),
                     .csr_in_place = csr_fits_in_place(*matrix, options),
                     .external_values = options.values == SPLA_VALUES_EXTERNAL,
                     .cpu_has_vector_kernels = cpu::has_vector_kernels(given.type),
                     .dense_columns = options.dense_columns,
                     .rows = options.operation == SPLA_OPERATION_PLAIN ? given.rows : given.columns,
                     .entries = given.entries,
                     .value_bytes = type_bytes(given.type),
                     .expected_calls = options.expected_calls,
                     .max_bytes = options.max_bytes,
                     .block_size = given.is_bsr() ? given.block.size() : 0});
  if (choice.format == SPLA_FORMAT_BSR) return build(matrix, options, choice, stream);
  try {
    auto plan = build(matrix, options, choice, stream);
    if (choice.format != SPLA_FORMAT_PACKETED || options.dense_columns > 1 ||
        plan->storage.bytes() + plan->kernel->scratch().bytes <=
            most_packeted_bytes(plan->rows, plan->entries, type_bytes(plan->type))) {
      return plan;
    }
  } catch (const OverBudget &) {
    const int32_t other = choice.format == SPLA_FORMAT_CSR ? SPLA_FORMAT_PACKETED : SPLA_FORMAT_CSR;
    return build(matrix, options, {other, "the first choice did not fit max_bytes"}, stream);
  } catch (const TooLargeForPackets &) {
    return build(matrix, options, {SPLA_FORMAT_CSR, "the matrix is too large for packets"}, stream);
  }
  return build(matrix, options, {SPLA_FORMAT_CSR, "packets would need too much padding"}, stream);
}

}  // namespace libspla::core
