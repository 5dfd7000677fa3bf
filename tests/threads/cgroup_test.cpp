// The processor quota, read from cgroup trees as Docker, Kubernetes and systemd lay them out.
#include "support/cgroup.hpp"

#include "support/catch.hpp"
#include "system_files.hpp"

namespace threads_test {
namespace {

constexpr int64_t no_limit = -1;

int64_t quota_of(const SystemFiles &system) {
  return libspla::core::cgroup_processor_quota(system.root()).value_or(no_limit);
}

int64_t quota_for_v2_setting(const std::string &setting) {
  const SystemFiles system("0::/\n", v2_mount);
  system.write("/sys/fs/cgroup/cpu.max", setting);
  return quota_of(system);
}

std::string v1_mount(const std::string &top_group, const std::string &controllers) {
  return "35 30 0:31 " + top_group + " /sys/fs/cgroup/" + controllers + " rw - cgroup cgroup rw," +
         controllers + "\n";
}

void set_v1_quota(const SystemFiles &system, const std::string &folder, int microseconds) {
  const std::string prefix = "/sys/fs/cgroup/" + folder + "/cpu.cfs_";
  system.write(prefix + "quota_us", std::to_string(microseconds) + "\n");
  system.write(prefix + "period_us", "100000\n");
}

TEST_CASE("a quota is rounded up to whole processors") {
  CHECK(quota_for_v2_setting("200000 100000\n") == 2);
  CHECK(quota_for_v2_setting("200001 100000\n") == 3);
  CHECK(quota_for_v2_setting("1000 100000\n") == 1);
  CHECK(quota_for_v2_setting("200000 50000") == 4);
  CHECK(quota_for_v2_setting("9223372036854775807 2\n") == int64_t{1} << 62);
}

TEST_CASE("an absent or bad quota sets no limit") {
  for (const char *setting : {"max 100000\n", "", "\n", "100000\n", "100000 0\n", "0 100000\n",
                              "-1 100000\n", "1e5 100000\n", "99999999999999999999 100000\n"}) {
    INFO(setting);
    CHECK(quota_for_v2_setting(setting) == no_limit);
  }
  const SystemFiles no_quota_file("0::/job\n", v2_mount);
  CHECK(quota_of(no_quota_file) == no_limit);
  CHECK_FALSE(libspla::core::cgroup_processor_quota(no_quota_file.root() + "/no-proc"));
}

TEST_CASE("the tightest quota of nested v2 groups holds") {
  const SystemFiles system("0::/pods/pod:1/job\n", v2_mount);
  system.write("/sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n");
  system.write("/sys/fs/cgroup/pods/pod:1/job/child/cpu.max", "100000 100000\n");
  system.write("/sys/fs/cgroup/pods/pod:1/cpu.max", "max 100000\n");
  system.write("/sys/fs/cgroup/pods/cpu.max", "600000 100000\n");
  CHECK(quota_of(system) == 6);
  system.write("/sys/fs/cgroup/pods/pod:1/job/cpu.max", "800000 100000\n");
  CHECK(quota_of(system) == 6);
  system.write("/sys/fs/cgroup/pods/pod:1/job/cpu.max", "300000 100000\n");
  CHECK(quota_of(system) == 3);
}

TEST_CASE("v1 takes the cpu controller's groups, also beside a v2 tree") {
  const SystemFiles system("5:cpuset:/other\n4:cpuacct,cpu:/batch/job\n0::/other\n",
                           "31 30 0:27 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n" +
                               v1_mount("/", "cpuset") + v1_mount("/", "cpuacct,cpu"));
  set_v1_quota(system, "cpuset/batch/job", 100000);
  set_v1_quota(system, "cpuacct,cpu/other", 100000);
  set_v1_quota(system, "cpuacct,cpu/batch/job", -1);
  CHECK(quota_of(system) == no_limit);
  set_v1_quota(system, "cpuacct,cpu/batch", 450000);
  CHECK(quota_of(system) == 5);
  set_v1_quota(system, "cpuacct,cpu/batch/job", 200000);
  CHECK(quota_of(system) == 2);
}

TEST_CASE("a mount of part of the tree counts only if the group is in that part") {
  const auto quota_in_group = [](const std::string &group) {
    const SystemFiles system("1:cpu:" + group + "\n", v1_mount("/docker/abc", "cpu"));
    set_v1_quota(system, "cpu", 400000);
    set_v1_quota(system, "cpu/job", 300000);
    return quota_of(system);
  };
  CHECK(quota_in_group("/docker/abc") == 4);
  CHECK(quota_in_group("/docker/abc/job") == 3);
  CHECK(quota_in_group("/docker/abcd") == no_limit);
  CHECK(quota_in_group("/docker") == no_limit);
}

TEST_CASE("a namespace's quota does not bind a process outside it") {
  const SystemFiles system("0::/../other\n", v2_mount);
  system.write("/sys/fs/cgroup/cpu.max", "100000 100000\n");
  CHECK(quota_of(system) == no_limit);
}

TEST_CASE("a mount is found by its escaped paths, after many others and after bad lines") {
  std::string mounts = "\nnonsense\n1 2 3 / /cut\\04 rw - cgroup2\n";
  for (int i = 0; i < 500; ++i) mounts += "24 23 0:5 / /dev rw - devtmpfs udev rw\n";
  mounts += "30 23 0:26 /a\\134x2db /my\\040groups rw shared:4 master:1 - cgroup2 none rw";
  const SystemFiles system("nonsense\n\n0::/a\\x2db/job", mounts);
  system.write("/my groups/job/cpu.max", "700000 100000\n");
  CHECK(quota_of(system) == 7);
}

}  // namespace
}  // namespace threads_test
