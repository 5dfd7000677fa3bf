// /proc/self/cgroup names the process's group in each hierarchy. /proc/self/mountinfo tells where a
// hierarchy is mounted, and from which group down: a container sees only its own part.
#include "support/cgroup.hpp"

#include <array>
#include <cstdio>
#include <memory>

#include "support/words.hpp"

namespace libspla::core {
namespace {

using Quota = std::optional<int64_t>;

enum class Version { v1, v2 };

struct Mount {
  Version version;
  std::string top_group;
  std::string folder;
};

struct CloseFile {
  void operator()(std::FILE *file) const { std::fclose(file); }
};

// Empty if the file cannot be read. Not an ifstream, which another thread's exec would inherit.
std::string content_of(const std::string &path) {
  std::string content;
  if (const std::unique_ptr<std::FILE, CloseFile> file{std::fopen(path.c_str(), "re")}) {
    std::array<char, 4096> block;
    while (const size_t bytes = std::fread(block.data(), 1, block.size(), file.get())) {
      content.append(block.data(), bytes);
    }
  }
  return content;
}

bool lists_cpu(std::string_view controllers) {
  while (!controllers.empty()) {
    if (take_until(controllers, ',') == "cpu") return true;
  }
  return false;
}

// Lines read "4:cpu,cpuacct:/group" in v1 and "0::/group" in v2.
std::optional<std::string_view> own_group(std::string_view lines, Version version) {
  while (!lines.empty()) {
    std::string_view line = take_until(lines, '\n');
    const std::string_view hierarchy = take_until(line, ':');
    const std::string_view controllers = take_until(line, ':');
    if (version == Version::v1 ? lists_cpu(controllers) : hierarchy == "0") return line;
  }
  return std::nullopt;
}

// The kernel writes a blank or a backslash in a mount's path as three octal digits: \040.
std::string unescaped(std::string_view word) {
  std::string path(take_until(word, '\\'));
  while (word.size() >= 3) {
    unsigned char code = 0;
    std::from_chars(word.data(), word.data() + 3, code, 8);
    word.remove_prefix(3);
    path.append(1, static_cast<char>(code)).append(take_until(word, '\\'));
  }
  return path;
}

// The line reads "id parent device top_group folder options... - type source controllers".
std::optional<Mount> cpu_mount(std::string_view line) {
  for (int skipped = 0; skipped < 3; ++skipped) take_until(line, ' ');
  const std::string_view top_group = take_until(line, ' ');
  const std::string_view folder = take_until(line, ' ');
  while (!line.empty() && take_until(line, ' ') != "-") {
  }
  const std::string_view type = take_until(line, ' ');
  take_until(line, ' ');
  if (type != "cgroup2" && (type != "cgroup" || !lists_cpu(line))) return std::nullopt;
  return Mount{type == "cgroup" ? Version::v1 : Version::v2, unescaped(top_group),
               unescaped(folder)};
}

// No limit is written as "max" in v2 and as -1 in v1.
Quota quota_in(const std::string &folder, Version version) {
  const std::string setting = version == Version::v2
                                  ? content_of(folder + "/cpu.max")
                                  : content_of(folder + "/cpu.cfs_quota_us") + " " +
                                        content_of(folder + "/cpu.cfs_period_us");
  std::string_view words = setting;
  const std::optional<int64_t> allowed = positive_count(take_until(words, ' '));
  const std::optional<int64_t> period = positive_count(words);
  if (!allowed || !period) return std::nullopt;
  return (*allowed - 1) / *period + 1;
}

Quota tighter(Quota first, Quota second) {
  return !first || (second && *second < *first) ? second : first;
}

Quota quota_along(std::string_view group, const Mount &mount, const std::string &root) {
  for (std::string_view top = mount.top_group; !top.empty();) {
    if (take_until(top, '/') != take_until(group, '/')) return std::nullopt;
  }
  std::string folder = root + mount.folder;
  Quota quota = quota_in(folder, mount.version);
  while (!group.empty()) {
    const std::string_view name = take_until(group, '/');
    if (name == "..") return std::nullopt;  // The process is outside its cgroup namespace.
    folder.append("/").append(name);
    quota = tighter(quota, quota_in(folder, mount.version));
  }
  return quota;
}

}  // namespace

std::optional<int64_t> cgroup_processor_quota(const std::string &root) {
  const std::string groups = content_of(root + "/proc/self/cgroup");
  const std::string mounts = content_of(root + "/proc/self/mountinfo");
  Quota quota;
  for (std::string_view lines = mounts; !lines.empty();) {
    const std::optional<Mount> mount = cpu_mount(take_until(lines, '\n'));
    const auto group = mount ? own_group(groups, mount->version) : std::nullopt;
    if (group) quota = tighter(quota, quota_along(*group, *mount, root));
  }
  return quota;
}

}  // namespace libspla::core
