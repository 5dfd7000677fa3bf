// Tests on a cyclic shift, whose products are exact and whose packets need no index.
#include <cstring>
#include <numeric>

#include "harness/checks.hpp"

namespace conformance {
namespace {

Bytes bytes_of(const std::vector<double> &values) {
  Bytes bytes(values.size() * sizeof(double));
  std::memcpy(bytes.data(), values.data(), bytes.size());
  return bytes;
}

// y[i] = x[(i + by) % size].
Matrix cyclic_shift(Backend &backend, int32_t size, int32_t by) {
  std::vector<int32_t> rows(size), columns(size);
  std::iota(rows.begin(), rows.end(), 0);
  for (const int32_t row : rows) columns[row] = (row + by) % size;
  spla_sparse coo = blank<spla_sparse>();
  coo.rows = coo.columns = coo.entries = size;
  coo.row_indices = rows.data();
  coo.column_indices = columns.data();
  coo.memory = SPLA_MEMORY_HOST;
  spla_matrix *matrix = nullptr;
  EXPECT_OK(spla_matrix_from_coo(backend.context(), &coo, backend.stream(), &matrix));
  return Matrix(matrix);
}

Plan plan_with(Backend &backend, const Matrix &matrix, const spla_plan_options &options) {
  spla_plan *plan = nullptr;
  EXPECT_OK(spla_plan_create(matrix.get(), &options, backend.stream(), &plan));
  return Plan(plan);
}

// A GPU may start a product before the one ahead of it has ended.
void check_chain(Backend &backend, int32_t size) {
  constexpr int kRounds = 10;
  const int32_t by = size / 3 + 1;
  spla_plan_options options = blank<spla_plan_options>();
  options.format = SPLA_FORMAT_PACKETED;
  options.values = SPLA_VALUES_UPDATABLE;
  const Plan plan = plan_with(backend, cyclic_shift(backend, size, by), options);
  std::vector<double> start(size), expected(size);
  std::iota(start.begin(), start.end(), 0);
  Buffer x(backend, bytes_of(start));
  const Buffer y(backend, bytes_of(expected));
  const Buffer factors(backend, bytes_of({2, 0.5}));
  const auto chain = [&] {
    spla_dense values = blank<spla_dense>();
    values.rows = size;
    values.columns = 1;
    for (int round = 0; round < kRounds; ++round) {
      values.data = factors.data() + round % 2 * sizeof(double);
      EXPECT_OK(spla_plan_update_values(plan.get(), &values, backend.stream()));
      EXPECT_OK(spla_spmv(plan.get(), 1, x.data(), 0, y.data(), backend.stream()));
      EXPECT_OK(spla_spmv(plan.get(), 1, y.data(), 0, x.data(), backend.stream()));
    }
  };
  for (int64_t row = 0; row < size; ++row)
    expected[row] = start[(row + int64_t{2} * kRounds * by) % size];
  chain();
  EXPECT(x.read() == bytes_of(expected));
  if (!backend.is_gpu()) return;
  x.write(bytes_of(start));
  const Graph graph(backend.stream(), chain);
  graph.launch();
  EXPECT(x.read() == bytes_of(expected));
}

TEST_CASE("each product sees the results and updates queued before it", "[contract]") {
  for_each_backend([](Backend &backend) {
    for (const int32_t size : {3'000, 100'000, backend.is_gpu() ? 3'000'000 : 1})
      check_chain(backend, size);
  });
}

TEST_CASE("auto takes packets where only they fit max_bytes", "[plans]") {
  for_each_backend([](Backend &backend) {
    constexpr int32_t kSize = 100'000;
    spla_plan_options options = blank<spla_plan_options>();
    options.expected_calls = 1;
    options.max_bytes = int64_t{kSize} * 12;  // csr takes 16 bytes for a row with one entry
    const Plan plan = plan_with(backend, cyclic_shift(backend, kSize, 64), options);
    EXPECT(info_of(plan).format == SPLA_FORMAT_PACKETED);
  });
}

}  // namespace
}  // namespace conformance
