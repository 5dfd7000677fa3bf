// Each block of the input is cut into pieces at line ends. One parallel pass counts each piece's
// lines and entries; a running sum then tells every piece its first line number and its place in
// the result, and a second pass parses straight into that place. So the arrays grow only by what
// the file really holds, and the earliest fault is reported for any number of threads.
#include "io/entries.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "io/line_scanner.hpp"
#include "io/plain_line.hpp"

namespace libspla::core::io {
namespace {

constexpr size_t piece_bytes = size_t{64} << 10;

struct Position {
  int64_t lines = 0;
  int64_t entries = 0;
};

struct Piece {
  std::string_view lines;
  Position length;
  Position start;
  int64_t bad_line = 0;
  std::string problem;
};

std::vector<Piece> cut_into_pieces(std::string_view block) {
  std::vector<Piece> pieces;
  while (!block.empty()) {
    const size_t bytes = std::min(block.find('\n', piece_bytes), block.size() - 1) + 1;
    pieces.emplace_back().lines = block.substr(0, bytes);
    block.remove_prefix(bytes);
  }
  return pieces;
}

// The number of lines if each begins with a character that no blank or comment does, else zero.
int64_t count_if_all_are_entries(std::string_view lines) {
  // Counters of one byte let the compiler use whole vectors.
  constexpr size_t stretch = 240;
  const auto may_be_no_entry = [](char first) { return static_cast<unsigned char>(first) <= '%'; };
  if (may_be_no_entry(lines.front())) return 0;
  int64_t count = 1;
  for (; lines.size() > 1; lines.remove_prefix(std::min(stretch, lines.size() - 1))) {
    uint8_t starts = 0;
    uint8_t doubts = 0;
    for (size_t at = 0; at < std::min(stretch, lines.size() - 1); ++at) {
      const uint8_t is_start = lines[at] == '\n';
      starts += is_start;
      doubts |= is_start & uint8_t{may_be_no_entry(lines[at + 1])};
    }
    if (doubts != 0) return 0;
    count += starts;
  }
  return count;
}

Position measure(std::string_view lines) {
  if (const int64_t count = count_if_all_are_entries(lines)) return {count, count};
  Position length;
  for (; !lines.empty(); ++length.lines) {
    if (!LineScanner(take_line(lines)).done()) ++length.entries;
  }
  return length;
}

// Saves most page faults, where the system grants the wish.
void prefer_huge_pages(void *memory, size_t bytes) {
  constexpr size_t huge_page = size_t{2} << 20;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

// Capacity climbs through ..., 1/64, 1/8 and all of what the header declares. So an honest file is
// hardly copied, and a lying one reserves, untouched, at most eight times what it holds.
template <class Element>
void grow(Array<Element> &array, int64_t entries, int64_t declared, int width) {
  const auto size = static_cast<size_t>(entries * width);
  if (size > array.capacity()) {
    int64_t capacity = declared;
    while (capacity / 8 >= entries) capacity /= 8;
    array.reserve(static_cast<size_t>(capacity * width));
    prefer_huge_pages(array.data(), array.capacity() * sizeof(Element));
  }
  array.resize(size);
}

class EntryParser {
 public:
  EntryParser(const Header &header, MarketMatrix &matrix)
      : header_(header), matrix_(matrix), numbers_(numbers_in_value(header.shape.field)) {}

  void make_room(int64_t entries) {
    entries = std::min(entries, header_.entries);
    grow(matrix_.values, entries, header_.entries, numbers_);
    if (header_.indices > 0) grow(matrix_.row_indices, entries, header_.entries, 1);
    if (header_.indices > 1) grow(matrix_.column_indices, entries, header_.entries, 1);
  }

  void parse(Piece &piece) const {
    Position at = piece.start;
    try {
      for (std::string_view lines = piece.lines; !lines.empty();) {
        parse_plain_lines(lines, at, piece.start.entries + piece.length.entries);
        if (lines.empty()) break;
        ++at.lines;
        LineScanner scanner(take_line(lines));
        if (!scanner.done()) parse_entry(scanner, at.entries++);
      }
    } catch (const BadLine &problem) {
      piece.bad_line = at.lines;
      piece.problem = problem.what();
    }
  }

 private:
  // Moves `lines` and `at` up to the first line that needs more care.
  void parse_plain_lines(std::string_view &lines, Position &at, int64_t piece_end) const {
    if (!lines.ends_with('\n')) return;
    const int64_t end = std::min(piece_end, header_.entries);
    PlainLine line(lines);
    for (; at.entries < end && take_plain_entry(line, at.entries); ++at.entries, ++at.lines) {
      lines = line.rest();
    }
  }

  bool take_plain_entry(PlainLine &line, int64_t entry) const {
    const auto slot = static_cast<size_t>(entry);
    const MarketShape &shape = header_.shape;
    if (header_.indices > 0 && !line.take_index(shape.rows, matrix_.row_indices[slot]))
      return false;
    if (header_.indices > 1 && !line.take_index(shape.columns, matrix_.column_indices[slot])) {
      return false;
    }
    for (int part = 0; part < numbers_; ++part) {
      if (!line.take_value(matrix_.values[slot * numbers_ + part])) return false;
    }
    return line.take_line_end();
  }

  void parse_entry(LineScanner &scanner, int64_t entry) const {
    if (entry >= header_.entries) refuse_extra_entry();
    const auto slot = static_cast<size_t>(entry);
    if (header_.indices > 0) {
      matrix_.row_indices[slot] = take_index(scanner, "row index", header_.shape.rows);
    }
    if (header_.indices > 1) {
      matrix_.column_indices[slot] = take_index(scanner, "column index", header_.shape.columns);
    }
    for (int part = 0; part < numbers_; ++part) {
      if (scanner.done()) refuse_word_count("few");
      matrix_.values[slot * numbers_ + part] = scanner.value();
    }
    if (!scanner.done()) refuse_word_count("many");
  }

  int32_t take_index(LineScanner &scanner, const char *role, int64_t limit) const {
    if (scanner.done()) refuse_word_count("few");
    const int64_t index = scanner.integer(role);
    if (index == 0) {
      bad_line("the ", role, " is zero, but Matrix Market indices start at 1; ",
               "if the file is zero-based, add 1 to every index");
    }
    if (index < 0 || index > limit) {
      bad_line("the ", role, " ", index, " is out of range: line ", header_.size_line,
               " allows 1 to ", limit);
    }
    return static_cast<int32_t>(index - 1);
  }

  [[noreturn]] void refuse_extra_entry() const {
    if (header_.is_bare_column()) bad_line("a column has at most ", max_dimension, " numbers");
    bad_line("wrong entry count: line ", header_.size_line, " declares ", header_.entries,
             " entries, but the file has more; correct that line or remove the extra entries");
  }

  [[noreturn]] void refuse_word_count(const char *few_or_many) const {
    if (header_.is_bare_column()) {
      bad_line("a file with no %%MatrixMarket banner must have one number a line; ",
               "add the banner, or keep only one column");
    }
    std::string form = header_.indices == 0 ? "" : header_.indices == 1 ? " index" : " row column";
    if (numbers_ > 0) form += numbers_ == 1 ? " value" : " real imaginary";
    bad_line("too ", few_or_many, " numbers: by the banner on line ", header_.banner_line,
             ", each entry is '", form.substr(1), "'");
  }

  const Header &header_;
  MarketMatrix &matrix_;
  int numbers_;
};

}  // namespace

MarketMatrix read_entries(TextInput &input, const Header &header, ThreadPool &pool) {
  MarketMatrix matrix;
  matrix.shape = header.shape;
  EntryParser parser(header, matrix);
  Position at{input.line(), 0};
  for (std::string_view block = input.peek(); !block.empty(); block = input.peek()) {
    std::vector<Piece> pieces = cut_into_pieces(block);
    const auto for_each_piece = [&](const auto &body) {
      pool.run(std::ssize(pieces), [&](int64_t task, int /*worker*/) { body(pieces[task]); });
    };
    for_each_piece([](Piece &piece) { piece.length = measure(piece.lines); });
    for (Piece &piece : pieces) {
      piece.start = at;
      at.lines += piece.length.lines;
      at.entries += piece.length.entries;
    }
    parser.make_room(at.entries);
    for_each_piece([&](Piece &piece) { parser.parse(piece); });
    for (const Piece &piece : pieces) {
      if (piece.bad_line != 0) input.refuse(piece.bad_line, piece.problem);
    }
    input.note_entries(at.entries);
    input.consume(block.size(), at.lines - input.line());
  }
  if (header.is_bare_column()) {
    matrix.shape.rows = at.entries;
  } else if (at.entries < header.entries) {
    input.refuse(input.line(), "wrong entry count: line ", header.size_line, " declares ",
                 header.entries, " entries, but the file ends after ", at.entries,
                 "; it is truncated, or that line is wrong");
  }
  return matrix;
}

}  // namespace libspla::core::io
