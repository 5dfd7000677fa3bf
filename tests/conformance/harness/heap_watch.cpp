#include "heap_watch.hpp"

#include <cerrno>
#include <cstdlib>

namespace conformance {
namespace {
thread_local HeapWatch *active_watch = nullptr;
}

HeapWatch::HeapWatch(int64_t failing_call) : failing_call_(failing_call) { active_watch = this; }
HeapWatch::~HeapWatch() { active_watch = nullptr; }

bool HeapWatch::permits_allocation() {
  return !active_watch || active_watch->calls_++ != active_watch->failing_call_;
}

void HeapWatch::count_blocks(int change) {
  if (active_watch) active_watch->blocks_kept_ += change;
}

}  // namespace conformance

// libspla has a private operator new, so malloc is the only place to watch it from.
#if defined(__GLIBC__) && !defined(SANITIZER_OWNS_MALLOC)
using conformance::HeapWatch;

static void *counted(void *block) {
  HeapWatch::count_blocks(block != nullptr);
  return block;
}

extern "C" {

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void glibc_free(void *block) __asm__("__libc_free");

void *malloc(size_t size) noexcept {
  return HeapWatch::permits_allocation() ? counted(glibc_malloc(size)) : nullptr;
}

void *calloc(size_t nmemb, size_t size) noexcept {
  return HeapWatch::permits_allocation() ? counted(glibc_calloc(nmemb, size)) : nullptr;
}

void *realloc(void *ptr, size_t size) noexcept {
  if (ptr == nullptr) return malloc(size);
  return HeapWatch::permits_allocation() ? glibc_realloc(ptr, size) : nullptr;
}

void free(void *ptr) noexcept {
  HeapWatch::count_blocks(-(ptr != nullptr));
  glibc_free(ptr);
}

void *aligned_alloc(size_t alignment, size_t size) noexcept {
  return HeapWatch::permits_allocation() ? counted(glibc_memalign(alignment, size)) : nullptr;
}

int posix_memalign(void **memptr, size_t alignment, size_t size) noexcept {
  void *pointer = aligned_alloc(alignment, size);
  if (!pointer) return ENOMEM;
  *memptr = pointer;
  return 0;
}
}
#endif
