#include "fixture.hpp"

namespace io_test {
namespace {

struct Refusal {
  std::string text;
  int line;
  std::string cause;
};

void check_refusals(const std::vector<Refusal> &refusals) {
  for (const Refusal &refusal : refusals) {
    INFO(refusal.text.substr(0, 200));
    const Reading reading = try_read_text(refusal.text);
    CHECK(reading.status == SPLA_ERROR_DATA);
    CHECK(reading.matrix == nullptr);
    CHECK_THAT(reading.message,
               ContainsSubstring("input.mtx, line " + std::to_string(refusal.line) + ": "));
    CHECK_THAT(reading.message, ContainsSubstring(refusal.cause));
  }
}

TEST_CASE("a bad header is refused with its line and cause") {
  check_refusals({{"", 1, "empty"},
                  {"% only\n% comments\n", 2, "empty"},
                  {"% MatrixMarket vector array real general\n1\n5\n", 1, "misspelt"},
                  {banner("sparse real general"), 1, "coordinate, array"},
                  {banner("coordinate real"), 1, "symmetry"},
                  {banner("coordinate real general lower"), 1, "'lower'"},
                  {banner("array pattern general"), 1, "pattern"},
                  {"%%MatrixMarket vector array real symmetric\n", 1, "vector"},
                  {real_general + "%\n", 2, "size line"},
                  {real_general + "2 2\n", 2, "rows columns entries"},
                  {banner("array real general") + "2 2 4\n", 2, "too many"},
                  {real_general + "2 -2 0\n", 2, "negative"},
                  {real_general + "2147483648 1 0\n", 2, "limit"},
                  {banner("coordinate real symmetric") + "2 3 0\n", 2, "square"},
                  {"BZh91AY", 1, "bzip2"},
                  {gzipped(std::string(257, '\0') + std::string("ustar\0"
                                                                "00",
                                                                8)),
                   1, "tar"},
                  {gzipped(gzipped("1\n")), 1, "twice"}});
}

TEST_CASE("a bad entry is refused with its line and cause") {
  const std::string top = real_general + "2 2 1\n";
  check_refusals({{top + "1 1 1,5\n", 3, "decimal comma"},
                  {top + "1 1 1.234,5\n", 3, "decimal comma"},
                  {top + "1,1,1.5\n", 3, "commas"},
                  {top + "1;1;1,5\n", 3, "semicolons"},
                  {top + "0 1 1\n", 3, "row index is zero"},
                  {top + "\r\n%\r\n1 0 1\r\n", 5, "column index is zero"},
                  {top + "\r1 3 1\r", 4, "out of range"},
                  {top + "-1 1 1\n", 3, "out of range"},
                  {top + "4294967297 1 1\n", 3, "out of range"},
                  {top + "99999999999999999999 1 1\n", 3, "too large"},
                  {top + "1.5 1 1\n", 3, "whole number"},
                  {top + "1.000 1 1\n", 3, "thousands"},
                  {top + "1 1\n", 3, "too few"},
                  {top + "1 1 1 1\n", 3, "too many"},
                  {top + "1 1 1e999\n", 3, "too large"},
                  {top + "1 1 \u22121\n", 3, "minus sign"},
                  {top + "1 1 +-1\n", 3, "not a number"},
                  {top + "1 1 1e\n", 3, "not a number"},
                  {top + "1 1 5%\n", 3, "not a number"},
                  {top + "1 1 1\n2 2 1\n", 4, "wrong entry count"},
                  {top + "%\n", 3, "wrong entry count"},
                  {"1\n2,5\n", 2, "decimal comma"},
                  {"1\n#N/A\n3\n", 2, "not a number"},
                  {"2 2 1\n1 1 1\n", 1, "banner"},
                  {"1\n" + std::string(size_t{9} << 20, '1'), 2, "longer than"}});
}

TEST_CASE("a position given from both sides of a symmetric matrix is refused") {
  const std::string top = banner("coordinate real symmetric") + "3 3 2\n";
  check_refusals({{top + "3 1 5\n1 3 5\n", 1, "both (3, 1) and (1, 3)"},
                  {top + "1 3 5\n3 1 5\n", 1, "both (3, 1) and (1, 3)"}});
}

TEST_CASE("a header's counts allocate nothing") {
  const std::string largest = "2147483647 2147483647";
  check_refusals({{real_general + "2 2 9000000000000000000\n1 1 1\n", 3, "ends after 1"},
                  {banner("array complex general") + largest + "\n1 1\n", 3, "ends after 1"}});
  const std::string huge = real_general + largest + " 1\n" + largest + " 1\n";
  const Matrix matrix = read_text(huge);
  CHECK(info_of(matrix).rows == 2147483647);
  CHECK(info_of(matrix).bytes < 1000);
  CHECK(written(matrix) == huge);
}

TEST_CASE("gzip data that is cut short or damaged is refused") {
  std::string packed = gzipped("1\n2\n3\n");
  for (size_t length = 2; length < packed.size(); ++length) {
    const Reading reading = try_read_text(packed.substr(0, length));
    CHECK(reading.status == SPLA_ERROR_DATA);
    CHECK_THAT(reading.message, ContainsSubstring("truncated"));
  }
  packed[packed.size() - 5] ^= 1;  // in the checksum
  CHECK_THAT(try_read_text(packed).message, ContainsSubstring("damaged"));
}

TEST_CASE("a type that cannot hold the file's values is refused") {
  const Reading as_real =
      try_read_text(banner("array complex general") + "1 1\n1 0\n", SPLA_TYPE_F64);
  CHECK(as_real.status == SPLA_ERROR_ARGUMENT);
  CHECK_THAT(as_real.message, ContainsSubstring("complex"));
  const Reading as_half = try_read_text("1\n70000\n", SPLA_TYPE_F16);
  CHECK(as_half.status == SPLA_ERROR_DATA);
  CHECK_THAT(as_half.message, ContainsSubstring("(2, 1) is too large for f16"));
  CHECK(try_read_text("1\n", 99).status == SPLA_ERROR_ARGUMENT);
}

TEST_CASE("a path that cannot be read is a file error that names it") {
  const Folder folder;
  for (const std::string &path : {folder.path("absent.mtx"), folder.path(".")}) {
    const Reading reading = try_read(path);
    CHECK(reading.status == SPLA_ERROR_FILE);
    CHECK_THAT(reading.message, ContainsSubstring(path));
  }
}

TEST_CASE("null arguments to the file calls are refused") {
  const auto context = make_context();
  const Matrix one = read_text("1");
  double value = 1;
  const spla_dense view = column_view(&value, 1, SPLA_TYPE_F64);
  const spla_dense no_data = column_view(nullptr, 1, SPLA_TYPE_F64);
  spla_matrix *matrix = one.get();
  CHECK(spla_matrix_read(nullptr, "a", nullptr, &matrix) == SPLA_ERROR_ARGUMENT);
  CHECK(matrix == nullptr);
  CHECK(spla_matrix_read(context.get(), nullptr, nullptr, &matrix) == SPLA_ERROR_ARGUMENT);
  CHECK(spla_matrix_read(context.get(), "a", nullptr, nullptr) == SPLA_ERROR_ARGUMENT);
  CHECK(spla_matrix_write(nullptr, "-", nullptr) == SPLA_ERROR_ARGUMENT);
  CHECK(spla_matrix_write(one.get(), nullptr, nullptr) == SPLA_ERROR_ARGUMENT);
  CHECK(spla_dense_write(nullptr, &view, "-") == SPLA_ERROR_ARGUMENT);
  CHECK(spla_dense_write(context.get(), nullptr, "-") == SPLA_ERROR_ARGUMENT);
  CHECK(spla_dense_write(context.get(), &no_data, "-") == SPLA_ERROR_ARGUMENT);
  CHECK(spla_dense_write(context.get(), &view, nullptr) == SPLA_ERROR_ARGUMENT);
}

}  // namespace
}  // namespace io_test
