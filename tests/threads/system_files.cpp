#include "system_files.hpp"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace threads_test {

SystemFiles::SystemFiles(const std::string &groups, const std::string &mounts)
    : root_(std::filesystem::temp_directory_path() / "spla-system-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  write("/proc/self/cgroup", groups);
  write("/proc/self/mountinfo", "23 1 8:1 / / rw,relatime - ext4 /dev/sda1 rw\n" + mounts);
}

SystemFiles::~SystemFiles() { std::filesystem::remove_all(root_); }

void SystemFiles::write(const std::string &path, const std::string &text) const {
  const std::filesystem::path file = root_ + path;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream stream(file);
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  stream << text << std::flush;
}

}  // namespace threads_test
