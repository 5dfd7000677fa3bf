// On the CPU a call is complete when it returns, so the wall clock times it.
#include <atomic>

#include "bench/parallel.hpp"
#include "bench/timer.hpp"

namespace libspla::bench {
namespace {

class CpuTimer final : public Timer {
 public:
  void *stream() const override { return nullptr; }

  Timing time(const std::function<void()> &call) override {
    const int calls = calls_in_a_batch(seconds_for(call), 3, 1000);
    std::vector<double> samples(replays);
    for (double &sample : samples) sample = seconds_for(call, calls);
    const double seconds = median(samples);
    return {seconds, seconds};
  }

  double measure_read_bandwidth() override {
    // One sequential stream a thread does not keep the prefetchers busy.
    constexpr int64_t streams = 8;
    constexpr int64_t bytes = int64_t{512} << 20;
    constexpr int64_t length = bytes / streams / int64_t{sizeof(uint64_t)};
    const auto words = tabulate<uint64_t>(streams * length, [](int64_t index) { return index; });
    std::atomic<uint64_t> total = 0;
    const auto read_range = [&](int64_t begin, int64_t end) {
      uint64_t sum = 0;
      for (int64_t index = begin; index < end; ++index) {
        for (int64_t part = 0; part < streams; ++part) sum += words[part * length + index];
      }
      total += sum;
    };
    return bytes / time([&] { parallel_ranges(length, read_range); }).device;
  }
};

}  // namespace

std::unique_ptr<Timer> make_cpu_timer() { return std::make_unique<CpuTimer>(); }

}  // namespace libspla::bench
