#include "io/write.hpp"

#include <algorithm>
#include <array>

#include "io/header.hpp"
#include "io/number_format.hpp"
#include "io/output_file.hpp"

namespace libspla::core::io {
namespace {

// Threads format one round of pieces at a time, which bounds the text in memory.
constexpr int64_t piece_entries = 4096;
constexpr int64_t round_pieces = 64;

std::string header_text(const MarketOutput &output) {
  const MarketShape &shape = output.shape;
  return text("%%MatrixMarket matrix ", output.array ? "array " : "coordinate ",
              field_name(shape.field), " ", symmetry_name(shape.symmetry), "\n", shape.rows, " ",
              shape.columns, output.array ? "" : text(" ", output.entries), "\n");
}

void append_line(std::string &lines, const MarketOutput &output, const MarketEntry &entry) {
  std::array<char, size_t{4} * (longest_number + 1)> line;
  char *end = line.data();
  if (!output.array) {
    for (const int64_t index : {entry.row, entry.column}) {
      end = format_integer(end, index + 1);
      *end++ = ' ';
    }
  }
  for (int part = 0; part < numbers_in_value(output.shape.field); ++part) {
    end = format_number(end, part == 0 ? entry.value.re : entry.value.im, output.type);
    *end++ = ' ';
  }
  lines.append(line.data(), end).back() = '\n';
}

}  // namespace

void write_market(const std::string &path, const MarketOutput &output, ThreadPool &pool) {
  OutputFile file(path);
  file.write(header_text(output));
  for (int64_t first = 0; first < output.entries; first += round_pieces * piece_entries) {
    const int64_t count = std::min(output.entries - first, round_pieces * piece_entries);
    std::array<std::string, round_pieces> pieces;
    pool.run_ranges(count, piece_entries, [&](int64_t begin, int64_t end) {
      std::string lines;
      for (int64_t i = begin; i < end; ++i) append_line(lines, output, output.entry(first + i));
      pieces[begin / piece_entries] = std::move(lines);
    });
    for (const std::string &piece : pieces) file.write(piece);
  }
  file.commit();
}

}  // namespace libspla::core::io
