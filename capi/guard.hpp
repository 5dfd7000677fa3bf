// The boundary: no exception passes it, and every failure leaves a message.
#pragma once

#include <memory>

#include "support/error.hpp"
#include "support/thread_pool.hpp"

namespace libspla::capi {

// Inside a catch block: stores the message for spla_last_error, and returns the status.
spla_status report_current_exception(const char *function) noexcept;

template <class Body>
spla_status guard(const char *function, const Body &body) noexcept {
  core::claim_thread_storage();
  try {
    body();
    return SPLA_OK;
  } catch (...) {
    return report_current_exception(function);
  }
}

template <class T>
T &non_null(T *pointer, const char *name) {
  core::require(pointer != nullptr, name, " is NULL; pass a valid pointer");
  return *pointer;
}

// For a call that makes a handle: `make` returns it as a unique_ptr, and a failure leaves NULL.
template <class Handle, class Make>
spla_status guard_creation(const char *function, Handle **handle, const char *name,
                           const Make &make) noexcept {
  return guard(function, [&] {
    non_null(handle, name) = nullptr;
    *handle = make().release();
  });
}

}  // namespace libspla::capi
