#include "support/host_memory.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

namespace libspla::core {

// A futex call that wakes and moves no waiter only compares the word, in the kernel.
bool host_can_read(const void *pointer) {
  const uintptr_t word = reinterpret_cast<uintptr_t>(pointer) & ~uintptr_t{3};
  const int saved = errno;
  const bool faulted =
      syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, word, 0) < 0 && errno == EFAULT;
  errno = saved;
  return !faulted;
}

}  // namespace libspla::core
