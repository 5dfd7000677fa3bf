#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <new>
#include <optional>
#include <utility>

namespace libspla::core::io {
namespace {

namespace fs = std::filesystem;

// The number of one of this process's descriptors, if the path names one, as /dev/fd/1 does.
std::optional<int> descriptor_named(const fs::path &path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
  const std::string number = path.filename();
  int descriptor = -1;
  std::from_chars(number.data(), number.data() + number.size(), descriptor);
  return descriptor;
}

}  // namespace

OutputFile::Destination::~Destination() {
  if (descriptor >= 0) close(descriptor);
  if (!temporary.empty()) unlink(temporary.c_str());
}

OutputFile::OutputFile(const std::string &path) : name_(path == "-" ? "standard output" : path) {
  if (path == "-") {
    share_descriptor(STDOUT_FILENO);
  } else {
    open_path(path);
  }
  if (destination_.descriptor < 0) fail_file("write", name_);
  // zlib closes its descriptor, and commit() needs one after that.
  const int for_zlib = fcntl(destination_.descriptor, F_DUPFD_CLOEXEC, 0);
  if (for_zlib < 0) fail_file("write", name_);
  file_.reset(gzdopen(for_zlib, path.ends_with(".gz") ? "wb" : "wbT"));
  if (!file_) {
    close(for_zlib);
    throw std::bad_alloc();
  }
  gzbuffer(file_.get(), gz_buffer_bytes);
}

void OutputFile::open_path(const std::string &path) {
  struct stat existing {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) fail_file("write", name_);

  // Links are followed one by one, since the last may dangle or name a descriptor.
  constexpr int most_links = 40;
  fs::path &target = destination_.target;
  target = path;
  for (int links = 0; links < most_links; ++links) {
    if (const std::optional<int> descriptor = descriptor_named(target)) {
      return share_descriptor(*descriptor);
    }
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(target, not_a_link);
    if (not_a_link) break;
    target = target.parent_path() / next;
  }

  if (exists && !S_ISREG(existing.st_mode)) {
    destination_.descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return;
  }
  // A rename would get around the file's write protection.
  if (exists && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) fail_file("write", name_);
  create_temporary(exists ? &existing : nullptr);
}

void OutputFile::share_descriptor(int descriptor) {
  if (descriptor == STDOUT_FILENO) std::fflush(stdout);  // what the caller printed comes first
  destination_.descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

// Not mkstemp: a new file must get the mode that the umask gives it.
void OutputFile::create_temporary(const struct stat *replaced) {
  uint64_t unique = 0;
  if (getentropy(&unique, sizeof unique) != 0) fail_file("write", name_);
  fs::path temporary = destination_.target.parent_path() / text(".spla-", unique, ".tmp");
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                              replaced != nullptr ? 0600 : 0666);
  if (descriptor < 0) fail_file("write", name_);
  destination_.descriptor = descriptor;
  destination_.temporary = std::move(temporary);
  if (replaced == nullptr) return;
  // As far as the user's rights and the file system allow.
  if (fchown(descriptor, replaced->st_uid, replaced->st_gid) != 0) {
    [[maybe_unused]] const int status = fchown(descriptor, geteuid(), replaced->st_gid);
  }
  fchmod(descriptor, replaced->st_mode & 0777);
}

void OutputFile::write(std::string_view bytes) {
  if (gzfwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size()) return;
  int code = Z_OK;
  gzerror(file_.get(), &code);
  check(code == Z_OK ? Z_ERRNO : code);
}

void OutputFile::commit() {
  check(gzclose(file_.release()));
  if (destination_.temporary.empty()) return;
  // Some file systems report a full disk only at the fsync.
  if ((fsync(destination_.descriptor) != 0 && errno != EINVAL) ||
      std::rename(destination_.temporary.c_str(), destination_.target.c_str()) != 0) {
    fail_file("write", name_);
  }
  destination_.temporary.clear();
}

void OutputFile::check(int zlib_code) const {
  if (zlib_code == Z_MEM_ERROR) throw std::bad_alloc();
  if (zlib_code != Z_OK) fail_file("write", name_);
}

}  // namespace libspla::core::io
