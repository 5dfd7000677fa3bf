#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <map>

#include "fixture.hpp"

namespace io_test {
namespace {

using namespace std::complex_literals;
using Elements = std::vector<Value>;

const std::string clean = real_general + "2 2 3\n1 1 -0.5\n2 1 1\n2 2 0.001\n";
const Elements clean_elements{-0.5, 0, 1, 0.001};

std::string replaced(const std::string &text, char from, const std::string &to) {
  std::string result;
  for (const char character : text) result += character == from ? to : std::string(1, character);
  return result;
}

std::string utf16(const std::string &ascii, bool little_endian) {
  std::string result = little_endian ? "\xFF\xFE" : "\xFE\xFF";
  for (const char character : ascii) {
    result += little_endian ? std::string{character, '\0'} : std::string{'\0', character};
  }
  return result;
}

TEST_CASE("every format, field and symmetry gives its matrix") {
  const std::vector<std::pair<std::string, Elements>> cases{
      {banner("coordinate integer general") + "1 2 1\n1 2 -7\n", {0, -7}},
      {banner("coordinate double general") + "1 1 2\n1 1 2\n1 1 3\n", {5}},
      {banner("coordinate complex general") + "1 2 1\n1 1 1 -2\n", {1. - 2i, 0}},
      {banner("coordinate pattern general") + "2 2 2\n1 2\n2 2\n", {0, 1, 0, 1}},
      {banner("coordinate pattern symmetric") + "2 2 1\n2 1\n", {0, 1, 1, 0}},
      {banner("coordinate pattern skew-symmetric") + "2 2 1\n1 2\n", {0, 1, -1, 0}},
      {banner("coordinate real symmetric") + "2 2 2\n1 1 1\n2 1 2\n", {1, 2, 2, 0}},
      {banner("coordinate real hermitian") + "2 2 1\n2 1 2\n", {0, 2, 2, 0}},
      {banner("coordinate real skew-symmetric") + "2 2 1\n2 1 2\n", {0, -2, 2, 0}},
      {banner("coordinate complex symmetric") + "2 2 1\n2 1 0 2\n", {0, 2i, 2i, 0}},
      {banner("coordinate complex hermitian") + "2 2 1\n2 1 1 2\n", {0, 1. - 2i, 1. + 2i, 0}},
      {banner("array real general") + "2 3\n1\n2\n3\n4\n5\n6\n", {1, 3, 5, 2, 4, 6}},
      {banner("array real symmetric") + "2 2\n1\n2\n3\n", {1, 2, 2, 3}},
      {banner("array real skew-symmetric") + "3 3\n1\n2\n3\n", {0, -1, -2, 1, 0, -3, 2, 3, 0}},
      {banner("array complex hermitian") + "2 2\n1 0\n0 2\n3 0\n", {1, -2i, 2i, 3}},
      {banner("array real skew-symmetric") + "1 1\n", {0}},
      {banner("array real general") + "0 5\n", {}},
      {real_general + "0 0 0\n", {}},
      {"%%MatrixMarket vector array real general\n2\n1\n2\n", {1, 2}},
      {"%%MatrixMarket vector coordinate complex general\n3 1\n2 1 2\n", {0, 1. + 2i, 0}},
      {"%%MatrixMarket vector coordinate pattern general\n2 1\n2\n", {0, 1}}};
  for (const auto &[text, expected] : cases) {
    INFO(text);
    CHECK(elements_of(read_text(text)) == expected);
  }
}

TEST_CASE("a file becomes a COO matrix on the host that keeps its symmetry and pattern") {
  const spla_matrix_info info =
      info_of(read_text(banner("coordinate pattern symmetric") + "3 3 2\n2 1\n3 3\n"));
  CHECK(info.entries == 2);
  CHECK(info.type == SPLA_TYPE_F64);
  CHECK(info.layout == SPLA_LAYOUT_COO);
  CHECK(info.memory == SPLA_MEMORY_HOST);
  CHECK(info.symmetry == SPLA_SYMMETRY_SYMMETRIC);
  CHECK(info.flags == SPLA_MATRIX_PATTERN);
  CHECK(info_of(read_text(banner("array real general") + "2 1\n0\n0\n")).entries == 2);
  CHECK(info_of(read_text(banner("array complex general") + "1 1\n0 0\n")).type ==
        SPLA_TYPE_COMPLEX128);
}

TEST_CASE("entries from both triangles are mirrored into one") {
  const std::string entries = "3 3 2\n1 2 1 2\n3 1 3 4\n";
  const std::string lower = "3 3 2\n2 1 ";
  for (const auto &[symmetry, mirrored] :
       {std::pair{"symmetric", "1 2"}, {"hermitian", "1 -2"}, {"skew-symmetric", "-1 -2"}}) {
    const std::string top = banner(std::string("coordinate complex ") + symmetry);
    CHECK(written(read_text(top + entries)) == top + lower + mirrored + "\n3 1 3 4\n");
  }
}

TEST_CASE("files as people save them read as the clean one does") {
  const std::vector<std::string> variants{
      replaced(clean, '\n', "\r\n"),
      replaced(clean, '\n', "\r"),
      replaced(clean, ' ', "\t"),
      replaced(clean, ' ', "\xC2\xA0"),
      replaced(clean, '\n', "  \n\n \t\n% comment\n   "),
      replaced(clean, '\n', " % remark\n"),
      "\xEF\xBB\xBF" + clean,
      "\n% saved on Monday\n" + clean,
      utf16(replaced(clean, '\n', "\r\n"), true),
      utf16(clean, false),
      clean.substr(0, clean.size() - 1),
      clean.substr(1),
      gzipped(clean),
      gzipped(clean.substr(0, 60)) + gzipped(clean.substr(60)),
      "%%matrixmarket MATRIX Coordinate REAL General\n2 2 3\n1 1 -.5\n+2 01 +1\n2 2 1D-3\n",
      real_general + "2.0 2.0 3.0\n1.0e+00 1.0e+00 -5E-1\n2 1 1.\n2 2 .1d-02\n"};
  for (const std::string &text : variants) {
    INFO(text);
    CHECK(elements_of(read_text(text)) == clean_elements);
  }
}

TEST_CASE("a bare column of numbers is a vector") {
  const Matrix x = read_text("# from numpy\n1\n\n-.5\r\n+2e1");
  CHECK(info_of(x).columns == 1);
  CHECK(elements_of(x) == Elements{1, -0.5, 20});
  CHECK(elements_of(read_text("7")) == Elements{7});
}

TEST_CASE("values at the ends of the range") {
  const std::string tiny = "0." + std::string(400, '0') + "1";
  CHECK(elements_of(read_text("1e-999\n5e-324\n1.5-100\n-INF\n+Infinity\n" + tiny)) ==
        Elements{0, 5e-324, 1.5e-100, -HUGE_VAL, HUGE_VAL, 0});
  CHECK(std::isnan(elements_of(read_text("NaN"))[0].real()));
}

TEST_CASE("a real file can be read as any type") {
  const int32_t type = GENERATE(range<int32_t>(SPLA_TYPE_F32, SPLA_TYPE_BF16 + 1));
  const Matrix x = read_text("1.5\n-0.25\n", type);
  CHECK(info_of(x).type == type);
  CHECK(elements_of(x) == Elements{1.5, -0.25});
}

TEST_CASE("a matrix from a file reports the bytes of its entries") {
  CHECK(info_of(read_text(clean)).bytes == 3 * 16);
  CHECK(info_of(read_text(clean, SPLA_TYPE_F32)).bytes == 3 * 12);
  CHECK(info_of(read_text(banner("coordinate pattern general") + "2 2 1\n2 1\n")).bytes == 8);
  CHECK(info_of(read_text("1\n2\n3\n4\n5\n")).bytes == 5 * 16);
}

TEST_CASE("a matrix from a file lives in the memory of the caller's allocator") {
  std::map<void *, std::vector<std::byte>> blocks;
  spla_allocator allocator{};
  allocator.size = sizeof allocator;
  allocator.user = &blocks;
  allocator.allocate = [](void *user, size_t bytes, void * /*stream*/) -> void * {
    std::vector<std::byte> block(bytes);
    void *const memory = block.data();
    static_cast<decltype(blocks) *>(user)->emplace(memory, std::move(block));
    return memory;
  };
  allocator.deallocate = [](void *user, void *memory, void * /*stream*/) {
    static_cast<decltype(blocks) *>(user)->erase(memory);
  };
  spla_context_options options{};
  options.size = sizeof options;
  options.allocator = &allocator;
  spla_context *context = nullptr;
  REQUIRE(spla_context_create(&options, &context) == SPLA_OK);

  const Folder folder;
  spla_matrix *read = nullptr;
  REQUIRE(spla_matrix_read(context, folder.save("a", clean).c_str(), nullptr, &read) == SPLA_OK);
  Matrix matrix(read, spla_matrix_destroy);
  size_t bytes = 0;
  for (const auto &[memory, block] : blocks) bytes += block.size();
  CHECK(bytes >= 3 * size_t{16});
  CHECK(elements_of(matrix) == clean_elements);

  matrix.reset();
  spla_context_destroy(context);
  CHECK(blocks.empty());
}

TEST_CASE("the path - is standard input") {
  const Folder folder;
  const Redirection input(STDIN_FILENO, folder.save("input", gzipped(clean)), O_RDONLY);
  CHECK(elements_of(read_file("-")) == clean_elements);
  CHECK(fcntl(STDIN_FILENO, F_GETFD) != -1);
}

}  // namespace
}  // namespace io_test
