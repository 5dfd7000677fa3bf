// A scratch folder that stands for the root of a system, with its /proc and its cgroup trees.
#pragma once

#include <string>

namespace threads_test {

class SystemFiles {
 public:
  // The texts of /proc/self/cgroup and /proc/self/mountinfo.
  SystemFiles(const std::string &groups, const std::string &mounts);
  ~SystemFiles();
  SystemFiles(const SystemFiles &) = delete;
  SystemFiles &operator=(const SystemFiles &) = delete;

  const std::string &root() const { return root_; }
  void write(const std::string &path, const std::string &text) const;

 private:
  std::string root_;
};

inline const std::string v2_mount =
    "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";

}  // namespace threads_test
