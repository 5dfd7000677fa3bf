// Other projects' files, from the folder that SPLA_DATA names.
#include <algorithm>
#include <cstdlib>

#include "fixture.hpp"

namespace io_test {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> data_files(const std::string &subfolder) {
  const char *root = std::getenv("SPLA_DATA");
  const fs::path folder =
      fs::path(root != nullptr ? root : SPLA_SOURCE_DIR "/../shared") / subfolder;
  if (!fs::is_directory(folder)) {
    WARN("skipped: " << folder << " is absent; set SPLA_DATA");
    return {};
  }
  std::vector<std::string> paths;
  for (const auto &entry : fs::directory_iterator(folder)) paths.push_back(entry.path());
  REQUIRE_FALSE(paths.empty());
  std::ranges::sort(paths);
  return paths;
}

TEST_CASE("every valid file and real matrix is read, and survives being written") {
  for (const std::string &path : data_files(GENERATE("matrix-market/valid", "matrices"))) {
    INFO(path);
    const std::string text = written(read_file(path));
    CHECK((written(read_text(text)) == text));
  }
}

TEST_CASE("a file with a symmetry equals its general twin") {
  const std::string suffix = "_general.mtx";
  for (const std::string &path : data_files("matrix-market/valid")) {
    if (!path.ends_with(suffix)) continue;
    const std::string twin = path.substr(0, path.size() - suffix.size()) + ".mtx";
    INFO(twin);
    if (fs::exists(twin)) CHECK(elements_of(read_file(twin)) == elements_of(read_file(path)));
  }
}

TEST_CASE("every invalid file is refused with a line number") {
  for (const std::string &path : data_files("matrix-market/invalid")) {
    const Reading reading = try_read(path);
    CHECK(reading.status == SPLA_ERROR_DATA);
    CHECK_THAT(reading.message, ContainsSubstring(path + ", line "));
  }
}

}  // namespace
}  // namespace io_test
