#include <numeric>
#include <random>

#include "fixture.hpp"

namespace io_test {
namespace {

std::string written_dense(const spla_dense &view) {
  const Folder folder;
  REQUIRE(spla_dense_write(make_context().get(), &view, folder.path("out").c_str()) == SPLA_OK);
  return load(folder.path("out"));
}

// Bit patterns with all of `exponent` set are infinities and NaNs, and are left out.
template <class Bits>
void check_round_trip(std::vector<Bits> values, Bits exponent, int32_t type) {
  std::erase_if(values, [&](Bits bits) { return (bits & exponent) == exponent; });
  const Matrix matrix =
      read_text(written_dense(column_view(values.data(), std::ssize(values), type)), type);
  std::vector<Bits> result(values.size());
  spla_sparse_buffers buffers{};
  buffers.size = sizeof buffers;
  buffers.capacity = std::ssize(result);
  buffers.values = result.data();
  REQUIRE(spla_matrix_to_coo(read_text(written(matrix), type).get(), &buffers, nullptr) == SPLA_OK);
  CHECK((result == values));
}

template <class Bits>
std::vector<Bits> random_bits(std::vector<Bits> values) {
  std::mt19937_64 random(1);
  while (values.size() < 50000) values.push_back(static_cast<Bits>(random()));
  return values;
}

TEST_CASE("a written file is sorted and summed, and keeps stored zeros") {
  CHECK(written(read_text(real_general + "2 3 4\n2 1 0\n1 3 1\n1 2 .1\n1 3 2\n")) ==
        real_general + "2 3 3\n1 2 0.1\n1 3 3\n2 1 0\n");
  CHECK(written(read_text(real_general + "3 0 0\n")) == real_general + "3 0 0\n");
}

TEST_CASE("a matrix given as CSR or CSC arrays is written by rows") {
  const int64_t offsets[] = {1, 3, 4};
  const int32_t indices[] = {2, 1, 1};
  const float values[] = {0.1F, 2, 3};
  const bool by_rows = GENERATE(true, false);
  spla_sparse arrays{};
  arrays.size = sizeof arrays;
  arrays.rows = arrays.columns = 2;
  arrays.entries = 3;
  arrays.offsets = offsets;
  (by_rows ? arrays.column_indices : arrays.row_indices) = indices;
  arrays.values = values;
  arrays.type = SPLA_TYPE_F32;
  arrays.offset_type = SPLA_INDEX_64;
  arrays.index_base = 1;
  spla_matrix *matrix = nullptr;
  const auto create = by_rows ? spla_matrix_from_csr : spla_matrix_from_csc;
  REQUIRE(create(make_context().get(), &arrays, nullptr, &matrix) == SPLA_OK);
  CHECK(written({matrix, spla_matrix_destroy}) ==
        real_general + "2 2 3\n1 1 2\n" + (by_rows ? "1 2 0.1\n2 1 3\n" : "1 2 3\n2 1 0.1\n"));
}

TEST_CASE("a stored upper triangle is written as the lower one") {
  const std::string skew = banner("coordinate real skew-symmetric");
  CHECK(written(read_text(skew + "2 2 1\n1 2 5\n")) == skew + "2 2 1\n2 1 -5\n");
}

TEST_CASE("a pattern stays a pattern unless duplicates were summed") {
  const std::string pattern = banner("coordinate pattern general") + "2 2 2\n1 2\n";
  CHECK(written(read_text(pattern + "2 1\n")) == pattern + "2 1\n");
  CHECK(written(read_text(pattern + "1 2\n")) == real_general + "2 2 1\n1 2 2\n");
}

TEST_CASE("a dense view is written by columns, whatever its strides") {
  double values[] = {1, 2, 3, 4, 5, 6};
  spla_dense view = column_view(values, 2, SPLA_TYPE_DEFAULT);
  view.columns = 3;
  const std::string top = banner("array real general");
  CHECK(written_dense(view) == top + "2 3\n1\n4\n2\n5\n3\n6\n");
  view.flags = 0;
  view.data = values + 5;
  view.row_stride = 0;
  view.column_stride = -2;
  CHECK(written_dense(view) == top + "2 3\n6\n6\n4\n4\n2\n2\n");
  CHECK(written_dense(column_view(nullptr, 0, SPLA_TYPE_F32)) == top + "0 1\n");
  CHECK(written_dense(column_view(values, 2, SPLA_TYPE_COMPLEX128)) ==
        banner("array complex general") + "2 1\n1 2\n3 4\n");
}

TEST_CASE("values are written with the fewest digits for their type") {
  const int32_t type =
      GENERATE(as<int32_t>{}, SPLA_TYPE_F64, SPLA_TYPE_F32, SPLA_TYPE_F16, SPLA_TYPE_BF16);
  const std::string text = real_general + "5 1 5\n1 1 0.1\n2 1 -300\n3 1 -inf\n4 1 nan\n5 1 -0\n";
  CHECK(written(read_text(text, type)) == text);
}

TEST_CASE("written values read back to the same bits") {
  check_round_trip<uint64_t>(random_bits<uint64_t>({1, 0x7FEFFFFFFFFFFFFF}), 0x7FF0000000000000,
                             SPLA_TYPE_F64);
  // 0x15AE43FD changes if its shortest form is rounded to f64 first.
  check_round_trip<uint32_t>(random_bits<uint32_t>({1, 0x7F7FFFFF, 0x15AE43FD}), 0x7F800000,
                             SPLA_TYPE_F32);
  std::vector<uint16_t> every_half(65536);
  std::iota(every_half.begin(), every_half.end(), 0);
  check_round_trip<uint16_t>(every_half, 0x7C00, SPLA_TYPE_F16);
  check_round_trip<uint16_t>(every_half, 0x7F80, SPLA_TYPE_BF16);
}

}  // namespace
}  // namespace io_test
