#include "plan/plan.hpp"

#include <utility>

#include "support/array.hpp"
#include "support/types.hpp"

namespace libspla::core {

Plan::Plan(std::shared_ptr<const PlanData> data, Stream stream)
    : data_(std::move(data)),
      scratch_storage_(data_->context->compute(), stream),
      scratch_(scratch_storage_.allocate(data_->workspace_bytes())),
      last_product_(data_->context->compute().make_fence()),
      last_update_(data_->context->compute().make_fence()) {
  Backend &backend = data_->context->compute();
  backend.synchronize(stream);
  backend.zero(scratch_, data_->scratch().zeroed_bytes, stream);
  backend.synchronize(stream);
}

void Plan::update_values(const void *values, int64_t stride, bool on_device, Stream stream) {
  const PlanData &plan = *data_;
  Context &context = *plan.context;
  const auto gather = [&](const void *array, int64_t array_stride) {
    ValueSource source = plan.rule;
    source.values = array;
    source.stride = array_stride;
    context.compute().gather_values(plan.own_values, plan.type, source, plan.map, plan.slots,
                                    stream);
  };
  if (on_device == context.has_gpu()) {
    gather(values, stride);
    if (last_update_) last_update_->mark(stream);
    return;
  }
  context.compute().synchronize(stream);
  const int64_t bytes = plan.given_entries * type_bytes(plan.type);
  Array<char> packed(stride == 1 ? 0 : bytes);
  if (stride != 1) {
    context.host().gather_values(packed.data(), plan.type, {values, stride}, {}, plan.given_entries,
                                 nullptr);
  }
  Storage uploaded(context.compute(), stream);
  gather(uploaded.copy_of(stride == 1 ? values : packed.data(), bytes), 1);
  context.compute().synchronize(stream);
}

void Plan::prepare(Product &product, Stream stream) {
  const PlanData &plan = *data_;
  Backend &backend = plan.context->compute();
  if (product.workspace == nullptr) {
    product.workspace = scratch_;
  } else {
    backend.zero(product.workspace, plan.kernel->scratch().zeroed_bytes, stream);
  }
  if (plan.options.values != SPLA_VALUES_EXTERNAL) {
    const bool reads_matrix = plan.own_values == nullptr && plan.matrix != nullptr;
    product.values = {reads_matrix ? plan.matrix->view().values : plan.own_values};
  } else {
    set_external_values(product, product.values, stream);
  }
}

void Plan::set_external_values(Product &product, ValueSource values, Stream stream) {
  const PlanData &plan = *data_;
  if (plan.map.sources.data == nullptr) {
    product.values = values;
    return;
  }
  ValueSource source = plan.rule;
  source.values = values.values;
  source.stride = values.stride;
  void *staged = static_cast<char *>(product.workspace) + plan.staged_values_offset();
  plan.context->compute().gather_values(staged, plan.type, source, plan.map, plan.slots, stream);
  product.values = {staged};
}

void Plan::apply_gate(Product &product, RowVector gate, Stream stream) {
  const PlanData &plan = *data_;
  void *staged = static_cast<char *>(product.workspace) + plan.staged_values_offset();
  plan.context->compute().gate_blocks(staged, plan.type, product.values, gate,
                                      plan.bsr.shape.size(), plan.bsr.blocks, stream);
  product.values = {staged};
}

bool Plan::try_run(const BatchedProduct &product, Stream stream) {
  if (!data_->kernel->run_batches(product, stream)) return false;
  if (last_product_) last_product_->mark(stream);
  return true;
}

void Plan::run(const Product &product, Stream stream) {
  const Kernel &kernel = *data_->kernel;
  if (product.dot == nullptr || kernel.computes_dot()) {
    kernel.run(product, stream);
  } else {
    kernel.run(product.without_dot(), stream);
    dot_in_second_pass(product, stream);
  }
  if (last_product_) last_product_->mark(stream);
}

void Plan::run(const ColumnBlock &block, Stream stream) {
  if (block.columns == 1) return run(block.first, stream);
  const Kernel &kernel = *data_->kernel;
  if (block.first.dot == nullptr || kernel.computes_dot()) {
    kernel.run_block(block, stream);
  } else {
    kernel.run_block(block.without_dot(), stream);
    for (int64_t index = 0; index < block.columns; ++index) {
      dot_in_second_pass(block.column(index), stream);
    }
  }
  if (last_product_) last_product_->mark(stream);
}

void Plan::run(const SampledProduct &product, Stream stream) {
  if (data_->sampler) {
    data_->sampler->run(product, stream);
  } else {
    data_->context->compute().multiply_sampled(product, stream);
  }
  if (last_product_) last_product_->mark(stream);
}

void Plan::run(const Softmax &softmax, Stream stream) {
  data_->context->compute().softmax(softmax, stream);
  if (last_product_) last_product_->mark(stream);
}

void Plan::dot_in_second_pass(Product product, Stream stream) {
  product.workspace = static_cast<char *>(product.workspace) + data_->scratch().free_offset();
  data_->context->compute().dot(data_->type, data_->rows, product, stream);
}

}  // namespace libspla::core
