// Plain lines take a quicker path than the others, and the two must not differ.
#include <algorithm>
#include <random>
#include <tuple>

#include "fixture.hpp"

namespace io_test {
namespace {

const std::string largest_shape = "2147483647 2147483647 ";

// Without the scratch file's name.
std::string refusal_in(const Reading &reading) {
  return reading.message.substr(reading.message.find(", line "));
}

// The matrix as it is written, or the refusal.
std::string outcome(const std::string &text) {
  const Reading reading = try_read_text(text, SPLA_TYPE_DEFAULT, 1);
  return reading.status == SPLA_OK ? written(reading.matrix) : refusal_in(reading);
}

// For a file of one entry; unlike `outcome`, it waits for no disk.
std::tuple<int32_t, int32_t, double, std::string> entry_or_refusal(const std::string &text) {
  const Reading reading = try_read_text(text, SPLA_TYPE_DEFAULT, 1);
  if (reading.status != SPLA_OK) return {-1, -1, 0, refusal_in(reading)};
  int32_t row = -1;
  int32_t column = -1;
  double value = 0;
  spla_sparse_buffers coo{};
  coo.size = sizeof coo;
  coo.capacity = 1;
  coo.row_indices = &row;
  coo.column_indices = &column;
  coo.values = &value;
  REQUIRE(spla_matrix_to_coo(reading.matrix.get(), &coo, nullptr) == SPLA_OK);
  return {row, column, value, ""};
}

TEST_CASE("indices of every length are read, up to the limit and no further") {
  std::string entries;
  for (size_t digits = 1; digits <= 10; ++digits) {
    entries += std::string("1987654320", digits) + " " + std::string("2090909099", digits) + " 1\n";
  }
  const std::string text = real_general + largest_shape + "10\n" + entries;
  CHECK(outcome(text) == text);

  const std::string top = real_general + "123456789 1234 1\n";
  CHECK(outcome(top + "123456789 0000000001234 0.125\n") == top + "123456789 1234 0.125\n");
  CHECK_THAT(outcome(top + "123456790 1 0.125000\n"),
             ContainsSubstring("3: the row index 123456790"));
  CHECK_THAT(outcome(top + "1 1235 0.125000\n"),
             ContainsSubstring("3: the column index 1235 is out"));
  CHECK_THAT(outcome(top + "1 00000000 0.125\n"), ContainsSubstring("3: the column index is zero"));
  CHECK_THAT(outcome(top + "18446744073709551617 1 0.125000\n"), ContainsSubstring("too large"));
}

TEST_CASE("a line with any one byte changed reads alike on both paths") {
  const std::string top = real_general + largest_shape + "1\n";
  const std::string line = "123456789 45 -1.5e+10";
  for (const size_t at : {0, 3, 7, 8, 9, 10, 12, 13, 17, 20}) {
    for (int byte = 0; byte < 256; ++byte) {
      if (byte == '\n' || byte == '\r') continue;
      std::string changed = line;
      changed[at] = static_cast<char>(byte);
      INFO("byte " << byte << " at " << at);
      // A last line with no LF is never plain.
      CHECK(entry_or_refusal(top + changed + "\n") == entry_or_refusal(top + changed));
    }
  }
}

TEST_CASE("an entry does not run on into the next line") {
  const std::string top = real_general + "9 9 2\n";
  for (const char *entries : {"1\n2 3.000000\n", "1 2\n3.000000\n", "1 2 \r\n3.000000\n"}) {
    CHECK_THAT(outcome(top + entries), ContainsSubstring("line 3: too few"));
  }
  CHECK_THAT(outcome(top + "1 1 1.000000\n2 2 2.000000\n3 3 3.000000\n"),
             ContainsSubstring("line 5: wrong entry count"));
}

TEST_CASE("plain lines mix with the others anywhere in a file of many pieces", "[threads]") {
  constexpr int entries = 60'000;
  const std::string top = real_general + "60000 7 60000\n";
  const std::vector<std::string> endings{"\n\n",   "\r\n",        " \t\n",   "D0\n",
                                         " % a\n", "\n% 1 1 1\n", "\n# b\n", "\n  "};
  for (const unsigned one_in : {2, 5000}) {
    std::mt19937 random(one_in);
    std::string clean = top;
    std::string mixed = top;
    for (int row = 1; row <= entries; ++row) {
      const std::string entry = std::to_string(row) + " 7 " + std::to_string(row % 1000) + ".25";
      clean += entry + "\n";
      mixed += entry + (random() % one_in == 0 ? endings[random() % endings.size()] : "\n");
    }
    CHECK((written(read_text(mixed, SPLA_TYPE_DEFAULT, 3)) == clean));
    const std::string next_line = std::to_string(std::ranges::count(mixed, '\n') + 1);
    CHECK_THAT(outcome(mixed + "1 1 1\n"),
               ContainsSubstring("line " + next_line + ": wrong entry"));
  }
}

}  // namespace
}  // namespace io_test
