// An spla_allocator that keeps books, and fails on request. Its memory holds garbage and is aligned
// to 16 and no more.
#pragma once

#include <mutex>

#include "backend.hpp"

namespace conformance {

class CountingAllocator {
 public:
  explicit CountingAllocator(Backend &backend) : backend_(backend) {}

  // The allocator must outlive the context and all that is made from it.
  Context make_context();

  // Fails one allocation, after `successes` more.
  void fail_after(int64_t successes) { failing_call_ = calls_ + successes; }
  bool has_failed() const { return failing_call_ >= 0 && calls_ > failing_call_; }
  void stop_failing() { failing_call_ = -1; }

  int64_t calls() const { return calls_; }
  size_t live_blocks() const { return blocks_.size(); }
  bool is_finished() const { return finishes_ > 0; }

  // Everything came back, once, and then came the one last call.
  void expect_finished() const;

 private:
  void *allocate(size_t bytes) noexcept;
  void deallocate(void *pointer, void *stream) noexcept;

  Backend &backend_;
  std::mutex mutex_;
  std::map<void *, std::unique_ptr<Buffer>> blocks_;
  int64_t calls_ = 0;
  int64_t failing_call_ = -1;
  int finishes_ = 0;
  int misuses_ = 0;
};

}  // namespace conformance
