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

}  // namespace conformance

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZER_OWNS_MALLOC
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZER_OWNS_MALLOC
#endif
#endif

// libspla has a private operator new, so malloc is the only place to watch it from.
#if defined(__GLIBC__) && !defined(SANITIZER_OWNS_MALLOC)
extern "C" {

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

void *malloc(size_t size) noexcept {
  return conformance::HeapWatch::permits_allocation() ? glibc_malloc(size) : nullptr;
}

void *aligned_alloc(size_t alignment, size_t size) noexcept {
  return conformance::HeapWatch::permits_allocation() ? glibc_memalign(alignment, size) : nullptr;
}

int posix_memalign(void **memptr, size_t alignment, size_t size) noexcept {
  void *pointer = aligned_alloc(alignment, size);
  if (!pointer) return ENOMEM;
  *memptr = pointer;
  return 0;
}
}
#endif
