#include "io/header.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "io/line_scanner.hpp"

namespace libspla::core::io {
namespace {

constexpr const char *example_banner = "'%%MatrixMarket matrix coordinate real general'";

template <class Meaning>
struct Keyword {
  const char *word;
  Meaning meaning;
};

constexpr std::array<Keyword<bool>, 2> is_vector_words{{{"matrix", false}, {"vector", true}}};
constexpr std::array<Keyword<bool>, 2> is_array_words{{{"coordinate", false}, {"array", true}}};
// Integer files in the wild hold inf and numbers beyond 64 bits, so they are read as real.
constexpr std::array<Keyword<Field>, 6> field_words{{{"real", Field::real},
                                                     {"double", Field::real},
                                                     {"integer", Field::real},
                                                     {"unsigned-integer", Field::real},
                                                     {"complex", Field::complex},
                                                     {"pattern", Field::pattern}}};
constexpr std::array<Keyword<int32_t>, 4> symmetry_words{{{"general", SPLA_SYMMETRY_GENERAL},
                                                          {"symmetric", SPLA_SYMMETRY_SYMMETRIC},
                                                          {"hermitian", SPLA_SYMMETRY_HERMITIAN},
                                                          {"skew-symmetric", SPLA_SYMMETRY_SKEW}}};

struct Banner {
  bool vector;
  bool array;
  Field field;
  int32_t symmetry;
};

// std::tolower would follow the locale.
std::string lower_case(std::string_view word) {
  std::string result(word);
  for (char &character : result) {
    if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
  }
  return result;
}

template <class Meaning, size_t count>
Meaning take_keyword(LineScanner &scanner, const char *role,
                     const std::array<Keyword<Meaning>, count> &keywords) {
  const std::string_view word = scanner.word();
  const std::string lower = lower_case(word);
  std::string choices;
  for (const auto &keyword : keywords) {
    if (lower == keyword.word) return keyword.meaning;
    choices += text(choices.empty() ? "" : ", ", keyword.word);
  }
  if (word.empty()) bad_line("the banner ends before its ", role, "; add one of: ", choices);
  bad_line("the banner's ", role, " is ", quote(word), "; it must be one of: ", choices);
}

Banner parse_banner(std::string_view line) {
  LineScanner scanner(line);
  scanner.word();
  Banner banner{take_keyword(scanner, "object", is_vector_words),
                take_keyword(scanner, "format", is_array_words),
                take_keyword(scanner, "field", field_words),
                take_keyword(scanner, "symmetry", symmetry_words)};
  if (!scanner.done()) bad_line("the banner has ", quote(scanner.word()), " after its symmetry");
  if (banner.vector && banner.symmetry != SPLA_SYMMETRY_GENERAL) {
    bad_line("a vector cannot be ", symmetry_name(banner.symmetry), "; write 'general'");
  }
  if (banner.array && banner.field == Field::pattern) {
    bad_line("an array cannot be a pattern; a pattern needs the 'coordinate' format");
  }
  if (banner.symmetry == SPLA_SYMMETRY_HERMITIAN && banner.field != Field::complex) {
    banner.symmetry = SPLA_SYMMETRY_SYMMETRIC;
  }
  return banner;
}

bool is_banner(std::string_view line) {
  const std::string first = lower_case(LineScanner(line).word());
  return first == "%%matrixmarket" || first == "%matrixmarket";
}

// Taken for a comment, a misspelt banner would turn a vector's length into its first value.
bool resembles_banner(std::string_view line) {
  const std::string lower = lower_case(line);
  const auto has = [&](const char *part) { return lower.find(part) != std::string::npos; };
  return (has("market") || has("%%")) && (has("coordinate") || has("array"));
}

int64_t array_entries(const MarketShape &shape) {
  if (shape.symmetry == SPLA_SYMMETRY_GENERAL) return shape.rows * shape.columns;
  return shape.rows * (shape.rows + (shape.symmetry == SPLA_SYMMETRY_SKEW ? -1 : 1)) / 2;
}

void parse_size_line(std::string_view line, const Banner &banner, Header &header) {
  const std::string form =
      text("the size line of this ", banner.array ? "array" : "coordinate", " file is '",
           banner.vector ? "length" : "rows columns", banner.array ? "'" : " entries'");
  LineScanner scanner(line);
  const auto take_count = [&](const char *role, int64_t limit) {
    if (scanner.done()) bad_line("the ", role, " is missing: ", form);
    const int64_t count = scanner.integer(role);
    if (count < 0) bad_line("the ", role, " ", count, " is negative");
    if (count > limit) bad_line("the ", role, " ", count, " is over the limit of ", limit);
    return count;
  };
  MarketShape &shape = header.shape;
  shape.field = banner.field;
  shape.symmetry = banner.symmetry;
  shape.rows = take_count(banner.vector ? "length" : "row count", max_dimension);
  shape.columns = banner.vector ? 1 : take_count("column count", max_dimension);
  header.entries = banner.array ? array_entries(shape) : take_count("entry count", INT64_MAX);
  if (!scanner.done()) bad_line(quote(scanner.word()), " is one word too many: ", form);
  if (shape.symmetry != SPLA_SYMMETRY_GENERAL && shape.rows != shape.columns) {
    bad_line("a ", symmetry_name(shape.symmetry), " matrix must be square, but this one is ",
             shape.rows, " x ", shape.columns);
  }
  if (!banner.array) header.indices = banner.vector ? 1 : 2;
}

Header bare_column_header(const TextInput &input, int64_t misspelt_banner_line) {
  if (misspelt_banner_line != 0) {
    input.refuse(misspelt_banner_line,
                 "the banner is misspelt, or has stray characters before it; write it as in ",
                 example_banner);
  }
  Header header;
  header.shape.columns = 1;
  header.entries = max_dimension;
  return header;
}

template <class Meaning, size_t count>
const char *first_word_for(Meaning meaning, const std::array<Keyword<Meaning>, count> &keywords) {
  return std::ranges::find(keywords, meaning, &Keyword<Meaning>::meaning)->word;
}

}  // namespace

Header read_header(TextInput &input) try {
  Header header;
  std::optional<Banner> banner;
  int64_t misspelt_banner_line = 0;
  for (std::string_view lines = input.peek(); !lines.empty(); lines = input.peek()) {
    const size_t bytes_before = lines.size();
    const std::string_view line = take_line(lines);
    const bool has_data = !LineScanner(line).done();
    if (!banner && is_banner(line)) {
      header.banner_line = input.line() + 1;
      banner = parse_banner(line);
    } else if (!banner) {
      if (misspelt_banner_line == 0 && resembles_banner(line)) {
        misspelt_banner_line = input.line() + 1;
      }
      if (has_data) return bare_column_header(input, misspelt_banner_line);
    } else if (has_data) {
      header.size_line = input.line() + 1;
      parse_size_line(line, *banner, header);
    }
    input.consume(bytes_before - lines.size(), 1);
    if (header.size_line != 0) return header;
  }
  input.refuse(std::max<int64_t>(input.line(), 1),
               banner ? "the file ends before its size line"
                      : "the file is empty: it has no Matrix Market banner and no numbers");
} catch (const BadLine &problem) {
  input.refuse(input.line() + 1, problem.what());
}

const char *field_name(Field field) { return first_word_for(field, field_words); }

const char *symmetry_name(int32_t symmetry) { return first_word_for(symmetry, symmetry_words); }

}  // namespace libspla::core::io
