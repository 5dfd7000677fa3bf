#include "support/thread_pool.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "support/float_mode.hpp"
#include "support/signal.hpp"

namespace libspla::core {
namespace {

// Threads inherit the mask, so the application's signal handlers never run on our workers.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, fault);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

}  // namespace

void claim_thread_storage() noexcept {
  // libstdc++'s own, for exceptions, lies in the same block.
  [[maybe_unused]] thread_local volatile bool claimed = false;
  claimed = true;
}

// The workers of one process. A job's tasks are dealt into a share for each thread, so that a
// thread finds the same data in its cache from one product to the next. Whoever ends early takes
// from the others' shares, so a job never waits for a worker to wake.
class ThreadPool::Crew {
 public:
  explicit Crew(int threads) : shares_(threads) {}

  ~Crew() {
    stopping_ = true;
    new_job_.announce();
    for (std::thread &worker : workers_) worker.join();
  }

  void hire() {
    const SignalsBlocked blocked;
    workers_.reserve(shares_.size());
    for (int worker = 1; worker < std::ssize(shares_); ++worker) {
      try {
        workers_.emplace_back([this, worker] { serve(worker); });
      } catch (const std::system_error &) {
        return;  // Fewer threads compute the same bits.
      }
      // One at a time, so that the next one's stack cannot take the memory that this one needs.
      done_.await([&] { return ready_ == worker; });
    }
  }

  bool in_this_process() const { return process_ == getpid(); }

  bool try_run(int64_t tasks, const void *body, Invoke invoke) {
    if (taken_.exchange(true)) return false;
    body_ = body;
    invoke_ = invoke;
    callers_mode_ = float_mode();
    share_count_ = std::min(tasks, std::ssize(workers_) + 1);
    for (int64_t index = 0; index < share_count_; ++index) {
      shares_[index].next.store(tasks * index / share_count_, std::memory_order_relaxed);
      shares_[index].end = tasks * (index + 1) / share_count_;
    }
    failed_.store(false, std::memory_order_relaxed);
    helping_ += open;
    ++job_;
    new_job_.announce();
    work(0);
    helping_ -= open;
    done_.await([this] { return helping_ == 0; });
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    taken_ = false;
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  struct alignas(64) Share {
    std::atomic<int64_t> next{0};
    int64_t end = 0;
  };

  static constexpr int open = 1 << 30;

  void work(int worker) {
    try {
      for (int64_t turn = 0; turn < share_count_; ++turn) {
        Share &share = shares_[(worker + turn) % share_count_];
        while (share.next.load(std::memory_order_relaxed) < share.end && !failed_) {
          const int64_t task = share.next++;
          if (task < share.end) invoke_(body_, task, worker);
        }
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  bool try_to_join() {
    for (int seen = helping_; seen >= open;) {
      if (helping_.compare_exchange_weak(seen, seen + 1)) return true;
    }
    return false;
  }

  void serve(int worker) {
    claim_thread_storage();
    pthread_setname_np(pthread_self(), "spla-worker");
    ++ready_;
    done_.announce();
    for (uint64_t seen = 0;;) {
      new_job_.await([&] { return stopping_ || job_ != seen; });
      if (stopping_) return;
      seen = job_;
      if (!try_to_join()) continue;
      set_float_mode(callers_mode_);
      work(worker);
      if (--helping_ == 0) done_.announce();
    }
  }

  const pid_t process_ = getpid();
  std::vector<std::thread> workers_;
  std::vector<Share> shares_;
  Signal new_job_, done_;
  std::atomic<bool> taken_ = false, stopping_ = false, failed_ = false;
  std::atomic<int> ready_ = 0;
  std::atomic<int> helping_ = 0;  // the workers in the job, plus `open` while more may join
  std::atomic<uint64_t> job_ = 0;
  int64_t share_count_ = 0;
  const void *body_ = nullptr;
  Invoke invoke_ = nullptr;
  FloatMode callers_mode_{};
  std::exception_ptr failure_;
};

// A crew inherited through fork is abandoned, not deleted: its threads and locks are the parent's.
ThreadPool::~ThreadPool() {
  const Crew *crew = crew_.load();
  if (crew != nullptr && crew->in_this_process()) delete crew;
}

void ThreadPool::start() {
  Crew *current = crew_.load();
  if (threads_ == 1 || (current != nullptr && current->in_this_process())) return;
  auto fresh = std::make_unique<Crew>(threads_);
  fresh->hire();
  if (crew_.compare_exchange_strong(current, fresh.get())) static_cast<void>(fresh.release());
}

void ThreadPool::dispatch(int64_t tasks, const void *body, Invoke invoke) {
  Crew *crew = tasks > 1 ? crew_.load() : nullptr;
  if (crew != nullptr && crew->in_this_process() && crew->try_run(tasks, body, invoke)) return;
  for (int64_t task = 0; task < tasks; ++task) invoke(body, task, 0);
}

}  // namespace libspla::core
