// One product made ready: shared data, and scratch of its own.
#pragma once

#include <memory>

#include "plan/plan_data.hpp"

namespace libspla::core {

class Plan {
 public:
  // Blocks.
  Plan(std::shared_ptr<const PlanData> data, Stream stream);

  const PlanData &data() const { return *data_; }
  const std::shared_ptr<const PlanData> &shared_data() const { return data_; }
  int64_t bytes() const { return data_->storage.bytes() + scratch_storage_.bytes(); }

  // `values` is in the matrix's order. From host memory to a GPU it blocks.
  void update_values(const void *values, int64_t stride, bool on_device, Stream stream);

  // Sets the workspace, unless the caller gave one, and the values as the kernel wants them. On
  // entry product.values holds the external values, if the plan takes them.
  void prepare(Product &product, Stream stream);

  // Gives a prepared product other external values, once the work with the last ones is queued.
  void set_external_values(Product &product, ValueSource values, Stream stream);

  // Replaces a prepared product's values with gated ones, in its workspace.
  void apply_gate(Product &product, RowVector gate, Stream stream);

  // False, with nothing queued, where the kernel declines.
  bool try_run(const BatchedProduct &product, Stream stream);

  // One column of a prepared product, or several.
  void run(const Product &product, Stream stream);
  void run(const ColumnBlock &block, Stream stream);

  void run(const SampledProduct &product, Stream stream);
  void run(const Softmax &softmax, Stream stream);

 private:
  void dot_in_second_pass(Product product, Stream stream);

  std::shared_ptr<const PlanData> data_;
  Storage scratch_storage_;
  void *scratch_;
  // Last, so that they wait before any memory goes.
  std::unique_ptr<Fence> last_product_, last_update_;
};

}  // namespace libspla::core
