// Files of more than one 8 MiB block, and of many parallel pieces.
#include "fixture.hpp"

namespace io_test {
namespace {

constexpr int entries = 600000;

// Entry i is on line i + 2.
std::string diagonal_file(const std::string &line_end = "\n") {
  const std::string count = std::to_string(entries);
  std::string text = real_general + count + " " + count + " " + count + line_end;
  for (int i = 1; i <= entries; ++i) {
    const std::string index = std::to_string(i);
    text.append(index).append(" ").append(index).append(" ").append(index).append(".5" + line_end);
  }
  return text;
}

void spoil_entry(std::string &text, int entry) {
  text[text.find(" " + std::to_string(entry) + ".5") + 1] = 'x';
}

TEST_CASE("a large file reads and writes alike with any number of threads", "[threads]") {
  const std::string text = diagonal_file();
  for (const int threads : {1, 2, 7}) {
    CHECK((written(read_text(text, SPLA_TYPE_DEFAULT, threads)) == text));
  }
  CHECK((written(read_text(gzipped(diagonal_file("\r")))) == text));
}

TEST_CASE("the earliest fault is reported with any number of threads", "[threads]") {
  std::string text = diagonal_file();
  for (const int entry : {599999, 520000, 510001, 500003}) spoil_entry(text, entry);
  for (const int threads : {1, 2, 7}) {
    CHECK_THAT(try_read_text(text, SPLA_TYPE_DEFAULT, threads).message,
               ContainsSubstring("line 500005: 'x00003.5'"));
  }
}

TEST_CASE("entries survive as their arrays grow, whatever the header declares") {
  // Comments fill the first block, so that its few entries get arrays that are soon too small.
  const std::string clean = diagonal_file();
  std::string text = clean;
  const std::string comment = "%" + std::string(size_t{5} << 20, 'c') + "\n";
  text.insert(text.find("\n1000 1000 ") + 1, comment + comment);
  CHECK((written(read_text(text)) == clean));

  text.replace(text.find(" 600000\n"), 7, " 9000000000000000000");
  CHECK_THAT(try_read_text(text).message, ContainsSubstring("ends after 600000"));
}

TEST_CASE("a CRLF across the end of a block is one line end") {
  constexpr int lines = 3000000;
  std::string column;
  for (int i = 0; i < lines; ++i) column += "1\r\n";
  for (const char *shift : {"", " ", "  "}) {
    CHECK_THAT(try_read_text(shift + column + "x").message, ContainsSubstring("line 3000001:"));
  }
}

}  // namespace
}  // namespace io_test
