#include "support/thread_pool.hpp"

#include <pthread.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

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

// The workers of one process. They sleep between jobs.
class ThreadPool::Crew {
 public:
  ~Crew() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_all();
    for (std::thread &worker : workers_) worker.join();
  }

  void hire(int count) {
    const SignalsBlocked blocked;
    workers_.reserve(count);
    for (int worker = 1; worker <= count; ++worker) {
      try {
        workers_.emplace_back([this, worker] { serve(worker); });
      } catch (const std::system_error &) {
        return;  // Fewer threads compute the same bits.
      }
      // One at a time, so that the next one's stack cannot take the memory that this one needs.
      std::unique_lock lock(mutex_);
      done_.wait(lock, [&] { return ready_ == worker; });
    }
  }

  bool in_this_process() const { return process_ == getpid(); }

  bool try_run(int64_t tasks, const void *body, Invoke invoke) {
    std::unique_lock lock(mutex_);
    if (taken_) return false;
    taken_ = open_ = true;
    tasks_ = tasks;
    body_ = body;
    invoke_ = invoke;
    next_task_ = 0;
    ++job_;
    lock.unlock();
    wake_.notify_all();
    work(0);
    lock.lock();
    open_ = false;
    done_.wait(lock, [this] { return helping_ == 0; });
    taken_ = false;
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return true;
  }

 private:
  void work(int worker) {
    try {
      for (int64_t task = next_task_++; task < tasks_; task = next_task_++) {
        invoke_(body_, task, worker);
      }
    } catch (...) {
      next_task_ = tasks_;
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  void serve(int worker) {
    claim_thread_storage();
    pthread_setname_np(pthread_self(), "spla-worker");
    std::unique_lock lock(mutex_);
    ++ready_;
    done_.notify_one();
    for (uint64_t seen = 0;;) {
      wake_.wait(lock, [&] { return stopping_ || (open_ && job_ != seen); });
      if (stopping_) return;
      seen = job_;
      ++helping_;
      lock.unlock();
      work(worker);
      lock.lock();
      if (--helping_ == 0) done_.notify_one();
    }
  }

  const pid_t process_ = getpid();
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable wake_, done_;
  bool taken_ = false, open_ = false, stopping_ = false;
  int ready_ = 0, helping_ = 0;
  uint64_t job_ = 0;
  int64_t tasks_ = 0;
  const void *body_ = nullptr;
  Invoke invoke_ = nullptr;
  std::atomic<int64_t> next_task_{0};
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
  auto fresh = std::make_unique<Crew>();
  fresh->hire(threads_ - 1);
  if (crew_.compare_exchange_strong(current, fresh.get())) static_cast<void>(fresh.release());
}

void ThreadPool::dispatch(int64_t tasks, const void *body, Invoke invoke) {
  Crew *crew = tasks > 1 ? crew_.load() : nullptr;
  if (crew != nullptr && crew->in_this_process() && crew->try_run(tasks, body, invoke)) return;
  for (int64_t task = 0; task < tasks; ++task) invoke(body, task, 0);
}

}  // namespace libspla::core
