// Counts this thread's calls to malloc and its kin, and fails one on request. Under a
// sanitizer, which has its own malloc, it sees none.
#pragma once

#include <cstdint>

namespace conformance {

class HeapWatch {
 public:
  explicit HeapWatch(int64_t failing_call = -1);
  HeapWatch(const HeapWatch &) = delete;
  HeapWatch &operator=(const HeapWatch &) = delete;
  ~HeapWatch();

  int64_t calls() const { return calls_; }
  bool has_failed() const { return failing_call_ >= 0 && calls_ > failing_call_; }

  // Those that this thread has allocated, less those that it has freed.
  int64_t blocks_kept() const { return blocks_kept_; }

  // Counts a call, and tells whether it may succeed.
  static bool permits_allocation();
  static void count_blocks(int change);

 private:
  int64_t calls_ = 0, blocks_kept_ = 0;
  int64_t failing_call_;
};

}  // namespace conformance
