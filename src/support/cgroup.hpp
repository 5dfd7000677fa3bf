// The processor time that this process's control groups allow, as `docker run --cpus` sets it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace libspla::core {

// The tightest quota of the process's group and those above it, in cgroup v1 or v2, rounded up to
// whole processors. What cannot be read or understood sets no limit. `root` precedes every path.
std::optional<int64_t> cgroup_processor_quota(const std::string &root);

}  // namespace libspla::core
