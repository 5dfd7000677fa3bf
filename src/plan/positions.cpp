#include "plan/positions.hpp"

#include "formats/given_indices.hpp"

namespace libspla::core {
namespace {

// Runs where the arrays are. The indices that a layout lacks are those of its lines. Blocks.
void write_indices(Backend &holder, const SparseView &view, IndexArray given, int32_t *indices,
                   Stream stream) {
  const Runner runner(holder, stream);
  if (given.data != nullptr) {
    holder.copy_indices(indices, false, given, view.entries, stream);
  } else {
    expand_rows(runner, lines_as_rows(view), indices);
  }
  holder.synchronize(stream);
}

const int32_t *keep_indices(const SparseView &view, IndexArray given, PlanData &plan) {
  Context &context = *plan.context;
  const Stream stream = plan.storage.stream();
  if (view.on_device == context.has_gpu()) {
    auto *indices = plan.storage.allocate_array<int32_t>(view.entries);
    write_indices(context.compute(), view, given, indices, stream);
    return indices;
  }
  Array<int32_t> on_host(view.entries);
  write_indices(context.host(), view, given, on_host.data(), stream);
  return plan.storage.copy_of(on_host);
}

}  // namespace

void plan_positions(const Matrix &matrix, PlanData &plan) {
  const SparseView &view = matrix.view();
  if (view.entries == 0) return;
  const int64_t bytes = 2 * view.entries * int64_t{sizeof(int32_t)};
  if (plan.options.max_bytes != 0 && bytes > plan.options.max_bytes) {
    fail(SPLA_ERROR_OUT_OF_MEMORY, "a sampled plan of this matrix needs ", bytes,
         " bytes, more than options.max_bytes = ", plan.options.max_bytes, "; raise it");
  }
  plan.entries = view.entries;
  plan.positions = {view.entries, keep_indices(view, view.row_indices, plan),
                    keep_indices(view, view.column_indices, plan)};
  plan.context->compute().load_sampled(plan.type);
}

}  // namespace libspla::core
