// The softmax over the stored entries of each row, and its gradient.
#include <cmath>

#include "capi/handles.hpp"
#include "capi/operand_reader.hpp"
#include "capi/structs.hpp"

using namespace libspla::capi;
using namespace libspla::core;

namespace {

void run_softmax(spla_plan *plan, const spla_softmax_operands *operands, bool is_gradient,
                 Stream stream) {
  const PlanData &data = non_null(plan, "plan").data();
  require(data.options.kind == SPLA_KIND_SOFTMAX,
          "the plan is of another kind; make it with options.kind = SPLA_KIND_SOFTMAX");
  const spla_softmax_operands given = read_struct(operands, "operands");
  require_flags(given.flags, SPLA_SOFTMAX_CAUSAL, "operands");
  require(std::isfinite(given.scale), "operands.scale is Inf or NaN; pass a finite number");
  require(is_gradient || given.gradient == nullptr,
          "operands.gradient is set; leave it NULL, or call spla_softmax_gradient");

  const OperandReader reader{*data.context, data.type, SPLA_TYPE_DEFAULT, SPLA_MEMORY_DEFAULT,
                             stream};
  const int64_t entries = data.given_entries;
  const Dense x = reader.view(given.x, entries, 1, "x");
  const Dense gradient =
      is_gradient ? reader.view(given.gradient, entries, 1, "gradient") : Dense{};
  const Dense out = reader.view(given.out, entries, 1, "out");
  require_distinct_elements(out);
  for (const Dense &input : {x, gradient}) {
    require_batches_of(out, input);
    if (!same_elements(input, out)) require_apart(input, out);
  }
  if (given.mask != nullptr) {
    const Extent mask = array_extent(given.mask, divide_up(entries, 8), 1, 1, "mask");
    require_memory(*data.context, mask, SPLA_MEMORY_DEFAULT, "mask", stream);
    require_apart(as_dense(mask, "mask"), out);
  }
  if (entries == 0) return;

  const auto entries_of = [](const Dense &view) {
    return EntryVector{view.batch(0), view.row_stride, view.batch_stride};
  };
  plan->run(Softmax{.type = data.type,
                    .matrix = data.bsr,
                    .batches = out.batches,
                    .x = entries_of(x),
                    .gradient = entries_of(gradient),
                    .out = entries_of(out),
                    .scale = given.scale,
                    .causal = (given.flags & SPLA_SOFTMAX_CAUSAL) != 0,
                    .mask = given.mask},
            stream);
}

}  // namespace

spla_status spla_softmax(spla_plan *plan, const spla_softmax_operands *operands, void *stream) {
  return guard(__func__, [&] { run_softmax(plan, operands, false, stream); });
}

spla_status spla_softmax_gradient(spla_plan *plan, const spla_softmax_operands *operands,
                                  void *stream) {
  return guard(__func__, [&] { run_softmax(plan, operands, true, stream); });
}
