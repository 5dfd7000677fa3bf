#include "bench/our_products.hpp"

#include <utility>

namespace libspla::bench {
namespace {

spla_dense view_of(const void *data, int64_t rows, const Workload &layout) {
  auto view = sized<spla_dense>();
  view.data = const_cast<void *>(data);
  view.rows = rows;
  view.columns = layout.width;
  view.row_stride = layout.row_stride();
  view.column_stride = layout.column_stride(rows);
  return view;
}

spla_dense transposed(spla_dense view) {
  std::swap(view.rows, view.columns);
  std::swap(view.row_stride, view.column_stride);
  return view;
}

}  // namespace

std::function<void()> product_of(const std::shared_ptr<Plan> &plan, const Operands &operands) {
  const Workload &workload = operands.workload;
  if (workload.is_spmv()) {
    return [plan, on = operands] { plan->spmv(1, on.x, 0, on.y, on.stream); };
  }
  const spla_plan_info info = plan->info();
  const spla_dense x = view_of(operands.x, info.columns, workload);
  if (workload.is_sddmm()) {
    return [plan, left = view_of(operands.left, info.rows, workload), right = transposed(x),
            out = view_of(operands.y, operands.y_elements, {}), stream = operands.stream] {
      auto product = sized<spla_sampled_product>();
      product.left = &left;
      product.right = &right;
      product.out = &out;
      plan->multiply_sampled(product, stream);
    };
  }
  return [plan, x, out = view_of(operands.y, info.rows, workload), stream = operands.stream] {
    auto product = sized<spla_product>();
    product.x = &x;
    product.out = &out;
    plan->multiply(product, stream);
  };
}

}  // namespace libspla::bench
