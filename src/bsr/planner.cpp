#include "bsr/planner.hpp"

#include "formats/ordered_copy.hpp"
#include "support/types.hpp"

namespace libspla::core {
namespace {

BsrView sort_blocks(const SparseView &given, PlanData &plan) {
  const bool transpose = plan.options.operation != SPLA_OPERATION_PLAIN;
  const Runner runner(plan.context->compute(), plan.storage.stream());
  const OrderedCopy copy(runner, plan.context->host(), given.pattern(), transpose);
  const OrderedRows &sorted = copy.rows();
  const auto keep = [&](IndexArray source, int64_t count) -> const int32_t * {
    if (source.data == nullptr || count == 0) return nullptr;
    auto *kept = plan.storage.allocate_array<int32_t>(count);
    runner.backend().copy_indices(kept, false, source, count, runner.stream());
    runner.backend().synchronize(runner.stream());
    return kept;
  };
  // Sources count from 1.
  const IndexArray places{sorted.sources.data, sorted.sources.wide, 1};
  return {.rows = plan.rows,
          .columns = plan.columns,
          .shape = transpose ? given.block.transposed() : given.block,
          .block_rows = sorted.rows,
          .blocks = sorted.entries,
          .offsets = keep(sorted.offsets, sorted.rows + 1),
          .indices = keep(sorted.indices, sorted.entries),
          .places = keep(places, sorted.entries),
          .conjugate = plan.options.conjugates() && type_is_complex(plan.type)};
}

// A fixed pattern needs no values.
void take_values(const std::shared_ptr<const Matrix> &matrix, PlanData &plan) {
  const SparseView &given = matrix->view();
  const bool fixed = plan.options.values == SPLA_VALUES_FIXED;
  if (plan.options.values == SPLA_VALUES_EXTERNAL || given.entries == 0) return;
  const int64_t bytes = given.entries * type_bytes(plan.type);
  if (given.values == nullptr) {
    if (fixed) return;
    Backend &backend = plan.context->compute();
    plan.own_values = plan.storage.allocate(bytes);
    backend.gather_values(plan.own_values, plan.type, {}, {}, given.entries, plan.storage.stream());
    backend.synchronize(plan.storage.stream());
  } else if (fixed && given.on_device == plan.context->has_gpu()) {
    plan.matrix = matrix;
    plan.reason += "; reads the matrix's values in place";
  } else {
    plan.own_values = plan.storage.copy_of(given.values, bytes);
  }
}

}  // namespace

void plan_blocks(const std::shared_ptr<const Matrix> &matrix, PlanData &plan) {
  Backend &backend = plan.context->compute();
  const PlanOptions &options = plan.options;
  const BsrOptions for_kernel{options.dense_hint(), options.finite_inputs, options.tf32,
                              plan.reason};
  plan.slots = plan.entries = plan.given_entries;
  plan.rule = {};  // The kernel conjugates as it reads.
  plan.bsr = sort_blocks(matrix->view(), plan);
  plan.reason += text("; blocks of ", plan.bsr.shape.rows, " x ", plan.bsr.shape.columns);
  if (options.kind == SPLA_KIND_SOFTMAX) {
    backend.load_softmax(plan.type);
  } else if (options.kind == SPLA_KIND_SAMPLED) {
    plan.sampler = backend.bsr_sampler(plan.bsr, plan.type, for_kernel, plan.storage);
  } else {
    take_values(matrix, plan);
    plan.kernel = backend.bsr_kernel(plan.bsr, plan.type, for_kernel, plan.storage);
  }
}

}  // namespace libspla::core
