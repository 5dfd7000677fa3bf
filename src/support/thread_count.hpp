// How many threads a context has when its caller does not say.
#pragma once

#include <string>

namespace libspla::core {

inline constexpr int most_threads = 1024;

// SPLA_NUM_THREADS, else OMP_NUM_THREADS, else the processors that the calling thread's affinity
// mask and the cgroup quota allow. `root` precedes the paths of the system's files.
int default_thread_count(const std::string &root = "");

}  // namespace libspla::core
