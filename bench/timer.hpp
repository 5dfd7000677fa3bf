// Times repeated calls, in the way that suits the device.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <vector>

namespace libspla::bench {

// Seconds a call.
struct Timing {
  double device = 0;
  double host = 0;  // until the call returns
};

class Timer {
 public:
  virtual ~Timer() = default;

  // Where the calls must queue their work.
  virtual void *stream() const = 0;
  virtual Timing time(const std::function<void()> &call) = 0;
  // Bytes a second, over an array far larger than the caches.
  virtual double measure_read_bandwidth() = 0;
};

std::unique_ptr<Timer> make_cpu_timer();

// Each figure is the median over this many batches of calls.
constexpr int replays = 7;

// Enough calls to hide a batch's own overhead, and few enough to keep the whole run short.
inline int calls_in_a_batch(double seconds_a_call, double least, double most,
                            double most_seconds = 40e-3) {
  const double affordable = std::max(1.0, most_seconds / seconds_a_call);
  return static_cast<int>(std::min(std::clamp(5e-3 / seconds_a_call, least, most), affordable));
}

inline double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

template <class Work>
double seconds_for(const Work &work, int repeats = 1) {
  const auto start = std::chrono::steady_clock::now();
  for (int repeat = 0; repeat < repeats; ++repeat) work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

}  // namespace libspla::bench
