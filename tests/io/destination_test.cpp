// Where written files go, and what a failure leaves behind.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "fixture.hpp"

namespace io_test {
namespace {

namespace fs = std::filesystem;

const std::string content = real_general + "1 1 1\n1 1 2.5\n";

spla_status write_to(const std::string &path) {
  return spla_matrix_write(read_text(content).get(), path.c_str(), nullptr);
}

// A limit on file sizes fails a write as a full disk does.
spla_status write_with_little_room(const Matrix &matrix, const std::string &path) {
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit small{10, original.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const spla_status status = spla_matrix_write(matrix.get(), path.c_str(), nullptr);
  setrlimit(RLIMIT_FSIZE, &original);
  std::signal(SIGXFSZ, handler);
  return status;
}

TEST_CASE("a path that ends in .gz is compressed") {
  const Folder folder;
  REQUIRE(write_to(folder.path("a.mtx.gz")) == SPLA_OK);
  CHECK(load(folder.path("a.mtx.gz")).starts_with("\x1F\x8B"));
  CHECK(written(read_file(folder.path("a.mtx.gz"))) == content);
}

TEST_CASE("standard output is appended to, and stays open") {
  const Folder folder;
  const std::string log = folder.save("log", "before\n");
  const Matrix matrix = read_text(content);
  std::vector<spla_status> statuses;
  {
    const Redirection output(STDOUT_FILENO, log, O_WRONLY | O_APPEND);
    for (const char *path : {"-", "/dev/stdout", "/dev/fd/1"}) {
      statuses.push_back(spla_matrix_write(matrix.get(), path, nullptr));
    }
  }
  CHECK(statuses == std::vector<spla_status>(3, SPLA_OK));
  CHECK(load(log) == "before\n" + content + content + content);
}

TEST_CASE("a FIFO is written to, not replaced") {
  const Folder folder;
  const std::string path = folder.path("fifo");
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  REQUIRE(write_to(path) == SPLA_OK);
  std::string received(content.size(), ' ');
  CHECK(read(reader, received.data(), received.size()) == std::ssize(content));
  close(reader);
  CHECK(received == content);
  CHECK(fs::is_fifo(path));
}

TEST_CASE("a replaced file keeps its permissions, and a new one follows the umask") {
  const Folder folder;
  const std::string old_file = folder.save("old", "text");
  fs::permissions(old_file, fs::perms{0604});
  const mode_t original = umask(027);
  CHECK(write_to(old_file) == SPLA_OK);
  CHECK(write_to(folder.path("new")) == SPLA_OK);
  umask(original);
  CHECK(load(old_file) == content);
  CHECK(fs::status(old_file).permissions() == fs::perms{0604});
  CHECK(fs::status(folder.path("new")).permissions() == fs::perms{0640});
  CHECK(folder.file_count() == 2);
}

TEST_CASE("symbolic links are followed, also to a file that is not there yet") {
  const Folder folder;
  if (GENERATE(true, false)) folder.save("target", "old");
  fs::create_symlink("target", folder.path("inner"));
  fs::create_symlink(folder.path("inner"), folder.path("outer"));
  REQUIRE(write_to(folder.path("outer")) == SPLA_OK);
  CHECK(load(folder.path("target")) == content);
  CHECK(fs::is_symlink(folder.path("inner")));
  CHECK(fs::is_symlink(folder.path("outer")));
}

TEST_CASE("a failed write is an error and leaves the old file alone") {
  const Folder folder;
  const std::string path = folder.save(GENERATE("a.mtx", "a.mtx.gz"), "old");
  // A short file fails when it is closed, and a long one on the way.
  const int rows = GENERATE(1, 100000);
  std::string column;
  for (int row = 0; row < rows; ++row) column += std::to_string(row) + "\n";
  CHECK(write_with_little_room(read_text(column), path) == SPLA_ERROR_FILE);
  CHECK_THAT(spla_last_error(), ContainsSubstring(path + ": File too large"));
  CHECK(load(path) == "old");
  CHECK(folder.file_count() == 1);
}

TEST_CASE("a path that cannot be written is a file error that names it") {
  const Folder folder;
  fs::create_symlink("loop", folder.path("loop"));
  for (const char *name : {"absent/a.mtx", ".", "loop"}) {
    CHECK(write_to(folder.path(name)) == SPLA_ERROR_FILE);
    CHECK_THAT(spla_last_error(), ContainsSubstring(folder.path(name)));
  }
  CHECK(folder.file_count() == 1);
}

}  // namespace
}  // namespace io_test
