// A GPU's plans of a BSR matrix, whose blocks the host expands for the other formats.
#include <cmath>

#include "plan/plan.hpp"
#include "small_gpu.hpp"
#include "support/catch.hpp"

namespace planning {
namespace {

std::vector<double> multiply(const std::shared_ptr<const Matrix> &matrix,
                             const PlanOptions &options, const std::vector<double> &x) {
  Plan plan(build_plan_data(matrix, options, nullptr), nullptr);
  std::vector<double> y(plan.data().rows, NAN);
  Product product;
  product.x = x.data();
  product.out = y.data();
  product.alpha = {{1, 0}};
  product.values = {matrix->view().values};
  plan.prepare(product, nullptr);
  plan.run(product, nullptr);
  return y;
}

TEST_CASE("a GPU plans partial blocks in each format, from either memory") {
  // 1 2 5
  // 3 4 6
  // 7 8 0
  const int32_t offsets[] = {0, 2, 3}, columns[] = {1, 0, 0};
  const double values[] = {5, NAN, 6, NAN, 1, 2, 3, 4, 7, 8, NAN, NAN};
  const SmallGpu gpu;
  const SparseView view{.layout = SPLA_LAYOUT_BSR,
                        .on_device = GENERATE(false, true),
                        .rows = 3,
                        .columns = 3,
                        .entries = 12,
                        .offsets = {offsets},
                        .row_indices = {},
                        .column_indices = {columns},
                        .values = values,
                        .block = {2, 2}};
  const auto matrix = std::make_shared<const Matrix>(gpu.context(), view, false, nullptr);
  for (const int32_t format :
       {SPLA_FORMAT_CSR, SPLA_FORMAT_COO, SPLA_FORMAT_PACKETED, SPLA_FORMAT_BSR}) {
    for (const int32_t mode : {SPLA_VALUES_FIXED, SPLA_VALUES_UPDATABLE, SPLA_VALUES_EXTERNAL}) {
      CAPTURE(view.on_device, format, mode);
      CHECK(multiply(matrix, {SPLA_OPERATION_PLAIN, format, mode}, {100, 10, 1}) ==
            std::vector<double>{125, 346, 780});
      CHECK(multiply(matrix, {SPLA_OPERATION_TRANSPOSE, format, mode}, {100, 10, 1}) ==
            std::vector<double>{137, 248, 560});
    }
  }
}

}  // namespace
}  // namespace planning
