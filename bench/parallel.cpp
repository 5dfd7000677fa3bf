#include "bench/parallel.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <new>
#include <spla.hpp>

namespace libspla::bench {

void parallel_ranges(int64_t count, const std::function<void(int64_t, int64_t)> &body) {
  static const int64_t threads = Context().info().threads;
  const int64_t grain = count / (16 * threads) + 1;
  std::atomic<int64_t> next = 0;
  const auto work = [&] {
    for (int64_t begin = next.fetch_add(grain); begin < count; begin = next.fetch_add(grain)) {
      body(begin, std::min(count, begin + grain));
    }
  };
  std::vector<std::future<void>> workers;
  for (int64_t worker = 1; worker < std::min(threads, count); ++worker) {
    workers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto &worker : workers) worker.get();
}

void *allocate_pages(size_t bytes) {
  constexpr size_t huge_page = size_t{2} << 20;
  const bool is_large = bytes >= huge_page;
  void *pointer = nullptr;
  if (posix_memalign(&pointer, is_large ? huge_page : 64, bytes) != 0) throw std::bad_alloc();
  if (is_large) madvise(pointer, bytes, MADV_HUGEPAGE);
  return pointer;
}

}  // namespace libspla::bench
