// Lets threads wait for a condition on atomics: awake at first, and then asleep.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace libspla::core {

class Signal {
 public:
  // Waking a thread takes about this long, which is more than a small product does.
  static constexpr std::chrono::microseconds awake{100};

  template <class Condition>
  void await(const Condition &holds) {
    if (holds()) return;
    const auto bedtime = std::chrono::steady_clock::now() + awake;
    do {
      for (int look = 0; look < 32; ++look, pause()) {
        if (holds()) return;
      }
      std::this_thread::yield();  // The thread that is waited for may need this very processor.
    } while (std::chrono::steady_clock::now() < bedtime);
    std::unique_lock lock(mutex_);
    ++sleepers_;
    wake_.wait(lock, holds);
    --sleepers_;
  }

  // Follows a sequentially consistent change of what the conditions read.
  void announce() {
    if (sleepers_ == 0) return;
    { const std::lock_guard lock(mutex_); }
    wake_.notify_all();
  }

 private:
  static void pause() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<int> sleepers_ = 0;
};

}  // namespace libspla::core
