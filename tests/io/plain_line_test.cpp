// Plain lines take a quicker path than the others, and the two must not differ.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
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

void copy_entries(const Matrix &matrix, int64_t count, int32_t *rows, int32_t *columns,
                  double *values) {
  spla_sparse_buffers coo{};
  coo.size = sizeof coo;
  coo.capacity = count;
  coo.row_indices = rows;
  coo.column_indices = columns;
  coo.values = values;
  REQUIRE(spla_matrix_to_coo(matrix.get(), &coo, nullptr) == SPLA_OK);
}

// For a file of one entry; unlike `outcome`, it waits for no disk.
std::tuple<int32_t, int32_t, double, std::string> entry_or_refusal(const std::string &text) {
  const Reading reading = try_read_text(text, SPLA_TYPE_DEFAULT, 1);
  if (reading.status != SPLA_OK) return {-1, -1, 0, refusal_in(reading)};
  int32_t row = -1;
  int32_t column = -1;
  double value = 0;
  copy_entries(reading.matrix, 1, &row, &column, &value);
  return {row, column, value, ""};
}

TEST_CASE("indices of every length are read, up to the limit and no further") {
  std::string entries;
  for (size_t digits = 1; digits <= 10; ++digits) {
    entries.append("1987654320", digits).append(" ").append("2090909099", digits).append(" 1\n");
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
  const std::string line = "123456789 45 -1.5e-10";
  for (const size_t at : {0, 3, 7, 8, 9, 10, 12, 13, 14, 15, 16, 17, 18, 19, 20}) {
    for (int byte = 0; byte < 256; ++byte) {
      if (byte == '\n' || byte == '\r') continue;
      std::string changed = line;
      changed[at] = static_cast<char>(byte);
      INFO("byte " << byte << " at " << at);
      // A last line with no LF is never plain.
      const auto careful = entry_or_refusal(top + changed);
      CHECK(entry_or_refusal(top + changed + "\n") == careful);
      // Short values have a path of their own, except near the end of the text.
      CHECK(entry_or_refusal(top + changed + std::string(8, ' ') + "\n") == careful);
    }
  }
}

TEST_CASE("values of any length and exponent are rounded as strtod rounds them") {
  std::mt19937 random(1);
  const auto digits = [&](unsigned count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + random() % 10);
    return text;
  };
  std::vector<std::string> words{"-0", "-0.0e5", "1e22", "1e23", "1e-22", "1e-23", "0e99999"};
  while (words.size() < 50'000) {
    std::string word = random() % 2 == 0 ? "-" : "";
    const unsigned longest = random() % 2 == 0 ? 3 : 9;
    word += digits(1 + random() % longest);
    if (random() % 4 != 0) word += "." + digits(random() % longest);
    if (random() % 2 == 0) {
      word += std::array{"e", "E-", "e+"}[random() % 3];
      word += std::to_string(random() % 32);
    }
    words.push_back(word);
  }
  std::string text;
  for (const std::string &word : words) text += word + "\n";

  std::vector<double> values(words.size());
  std::vector<int32_t> rows(words.size());
  std::vector<int32_t> columns(words.size());
  copy_entries(read_text(text), std::ssize(words), rows.data(), columns.data(), values.data());
  for (size_t i = 0; i < words.size(); ++i) {
    const double expected = std::strtod(words[i].c_str(), nullptr);
    if (std::bit_cast<uint64_t>(values[i]) != std::bit_cast<uint64_t>(expected)) FAIL(words[i]);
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
