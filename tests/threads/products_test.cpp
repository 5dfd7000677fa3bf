// Each format's planning and products, on a matrix just large enough to be shared out. This is
// ThreadSanitizer's way through the CPU kernels: the conformance suite is too slow under it.
#include <random>
#include <vector>

#include "plans.hpp"
#include "variable.hpp"

namespace threads_test {
namespace {

constexpr int32_t order = 36'000;
constexpr int32_t entries = 140'000;

// Small whole numbers, whose sums are exact in any order.
std::vector<double> small_numbers(int64_t count, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<double> numbers(count);
  for (double &number : numbers) number = static_cast<double>(random() % 7) - 3;
  return numbers;
}

spla_dense by_rows(std::vector<double> &elements, int64_t columns) {
  auto view = sized<spla_dense>();
  view.data = elements.data();
  view.rows = std::ssize(elements) / columns;
  view.columns = view.row_stride = columns;
  view.column_stride = 1;
  return view;
}

// In no order, with duplicates, empty rows, and one row longer than a thread's share.
struct Entries {
  Entries() {
    std::minstd_rand random(1);
    for (int32_t entry = 0; entry < entries; ++entry) {
      rows.push_back(entry % 3 == 0 ? order / 2 : static_cast<int32_t>(random() % order));
      columns.push_back(static_cast<int32_t>(random() % order));
    }
  }

  std::vector<int32_t> rows, columns;
  std::vector<double> values = small_numbers(entries, 2);
};

std::shared_ptr<spla_plan> make_plan(const Entries &given, const spla_plan_options &options) {
  auto coo = sized<spla_sparse>();
  coo.rows = coo.columns = order;
  coo.entries = entries;
  coo.row_indices = given.rows.data();
  coo.column_indices = given.columns.data();
  coo.values = given.values.data();
  return plan_for(coo, options, /*threads=*/3);
}

void check_product(spla_plan *plan, const Entries &given, bool transposed, int64_t width) {
  std::vector<double> x = small_numbers(order * width, 3);
  std::vector<double> y(x.size()), dots(width);
  const spla_dense x_view = by_rows(x, width), y_view = by_rows(y, width);
  auto product = sized<spla_product>();
  product.x = product.dot_operand = &x_view;
  product.y = &y_view;
  product.dot = dots.data();
  REQUIRE(spla_multiply(plan, &product, nullptr) == SPLA_OK);

  std::vector<double> expected(y.size()), expected_dots(width);
  for (int32_t entry = 0; entry < entries; ++entry) {
    const int64_t to = (transposed ? given.columns : given.rows)[entry] * width;
    const int64_t from = (transposed ? given.rows : given.columns)[entry] * width;
    for (int64_t column = 0; column < width; ++column) {
      const double term = given.values[entry] * x[from + column];
      expected[to + column] += term;
      expected_dots[column] += term * x[to + column];
    }
  }
  CHECK((y == expected));
  CHECK(dots == expected_dots);
}

TEST_CASE("threads share the planning, products and updates of each format") {
  const auto [format, tuning] = GENERATE(
      table<int32_t, const char *>({{SPLA_FORMAT_AUTO, nullptr},
                                    {SPLA_FORMAT_CSR, nullptr},
                                    {SPLA_FORMAT_COO, nullptr},
                                    {SPLA_FORMAT_PACKETED, "latency_bound=0,encoding=slices"},
                                    {SPLA_FORMAT_PACKETED, "latency_bound=0,encoding=resident"},
                                    {SPLA_FORMAT_PACKETED, "latency_bound=0,encoding=wide"}}));
  INFO("format " << format << " " << (tuning ? tuning : ""));
  const Variable encoding("SPLA_TUNING", tuning);
  Entries given;
  auto options = sized<spla_plan_options>();
  options.format = format;
  const auto fixed = make_plan(given, options);
  check_product(fixed.get(), given, /*transposed=*/false, 1);
  check_product(fixed.get(), given, /*transposed=*/false, 5);

  options.operation = SPLA_OPERATION_TRANSPOSE;
  options.values = SPLA_VALUES_UPDATABLE;
  const auto updatable = make_plan(given, options);
  given.values = small_numbers(entries, 4);
  const spla_dense values = by_rows(given.values, 1);
  REQUIRE(spla_plan_update_values(updatable.get(), &values, nullptr) == SPLA_OK);
  check_product(updatable.get(), given, /*transposed=*/true, 1);
}

}  // namespace
}  // namespace threads_test
