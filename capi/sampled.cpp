// The product of two dense matrices at a sparse matrix's stored positions.
#include "capi/handles.hpp"
#include "capi/operand_reader.hpp"
#include "capi/structs.hpp"

using namespace libspla::capi;
using namespace libspla::core;

namespace {

// `view` has a row for each of A's rows or columns.
SampledFactor factor_of(const Dense &view, uint32_t conjugate) {
  return {view.batch(0), view.row_stride, view.column_stride, view.batch_stride, conjugate != 0};
}

EntryVector entries_of(const Dense &view) {
  return {view.batch(0), view.row_stride, view.batch_stride};
}

}  // namespace

spla_status spla_multiply_sampled(spla_plan *plan, const spla_sampled_product *product,
                                  void *stream) {
  return guard(__func__, [&] {
    const PlanData &data = non_null(plan, "plan").data();
    require(data.options.kind == SPLA_KIND_SAMPLED,
            "the plan is of another kind; make it with options.kind = SPLA_KIND_SAMPLED");
    const spla_sampled_product given = read_struct(product, "product");
    require_flags(given.flags, SPLA_SAMPLED_CONJUGATE_LEFT | SPLA_SAMPLED_CONJUGATE_RIGHT,
                  "product");
    const OperandReader reader{*data.context, data.type, given.scalar_type, given.scalar_memory,
                               stream};

    require_y_or_out(given);
    const int64_t entries = data.given_entries;
    const Dense left = reader.view(given.left, data.rows, OperandReader::any, "left");
    Dense right = reader.view(given.right, left.columns, data.columns, "right");
    right.transpose();
    const Dense y = given.y == nullptr ? Dense{} : reader.view(given.y, entries, 1, "y");
    const Dense out = given.out == nullptr ? y : reader.view(given.out, entries, 1, "out");
    require(given.gate == nullptr || data.sampler,
            "product.gate is only for a BSR matrix; leave it NULL");
    const Dense gate = given.gate == nullptr ? Dense{} : reader.gate(given.gate, data.bsr.blocks);
    const Scalar alpha = reader.scalar(given.alpha, 1, "alpha");
    const Scalar beta = reader.scalar(given.beta, 0, "beta");

    require_distinct_elements(out);
    require_batches_of(out, y);
    if (!same_elements(y, out)) require_apart(y, out);
    for (const Dense &input : {left, right, gate, as_dense(reader.extent_on_device(alpha), "alpha"),
                               as_dense(reader.extent_on_device(beta), "beta")}) {
      require_batches_of(out, input);
      require_apart(input, out);
    }
    if (entries == 0) return;

    plan->run(SampledProduct{.type = data.type,
                             .positions = data.positions,
                             .inner = left.columns,
                             .batches = out.batches,
                             .left = factor_of(left, given.flags & SPLA_SAMPLED_CONJUGATE_LEFT),
                             .right = factor_of(right, given.flags & SPLA_SAMPLED_CONJUGATE_RIGHT),
                             .y = entries_of(y),
                             .out = entries_of(out),
                             .alpha = alpha,
                             .beta = beta,
                             .gate = {gate.batch(0), gate.row_stride}},
              stream);
  });
}
