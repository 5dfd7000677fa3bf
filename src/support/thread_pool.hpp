// A context's host threads. Tasks are numbered by the caller, so what a task computes never
// depends on how many threads there are.
#pragma once

#include <atomic>
#include <cstdint>

namespace libspla::core {

// In a library that came through dlopen, glibc allocates a thread's local storage at its first use,
// and ends the process if it cannot. That first use must not be the report that memory ran out.
void claim_thread_storage() noexcept;

class ThreadPool {
 public:
  explicit ThreadPool(int threads) : threads_(threads) {}
  ~ThreadPool();
  ThreadPool(const ThreadPool &) = delete;
  ThreadPool &operator=(const ThreadPool &) = delete;

  int threads() const { return threads_; }

  // Starts the workers unless this process already has them; a forked child has none.
  void start();

  // Calls body(task, worker) for each task, with worker below threads(), and rethrows the first
  // exception. Never allocates. If the workers are busy or not started, the caller does it all.
  template <class Body>
  void run(int64_t tasks, const Body &body) {
    dispatch(tasks, &body, [](const void *erased, int64_t task, int worker) {
      (*static_cast<const Body *>(erased))(task, worker);
    });
  }

  // Calls body(begin, end) for consecutive ranges of `grain` items that cover [0, count).
  template <class Body>
  void run_ranges(int64_t count, int64_t grain, const Body &body) {
    run((count + grain - 1) / grain, [&](int64_t task, int /*worker*/) {
      const int64_t begin = task * grain;
      body(begin, count - begin < grain ? count : begin + grain);
    });
  }

 private:
  using Invoke = void (*)(const void *body, int64_t task, int worker);
  class Crew;

  void dispatch(int64_t tasks, const void *body, Invoke invoke);

  int threads_;
  std::atomic<Crew *> crew_{nullptr};
};

}  // namespace libspla::core
