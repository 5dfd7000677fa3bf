// The one exception of the core; capi/ turns it into a status and a message.
#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>

#include "spla.h"

namespace libspla::core {

class Error : public std::runtime_error {
 public:
  Error(spla_status status, const std::string &message)
      : std::runtime_error(message), status_(status) {}
  spla_status status() const { return status_; }

 private:
  spla_status status_;
};

// Joins text and integers, whatever the locale.
template <class... Parts>
std::string text(const Parts &...parts) {
  std::string result;
  const auto append = [&result]<class Part>(const Part &part) {
    if constexpr (std::is_integral_v<Part>) {
      result += std::to_string(part);
    } else {
      result += part;
    }
  };
  (append(parts), ...);
  return result;
}

template <class... Parts>
[[noreturn]] void fail(spla_status status, const Parts &...parts) {
  throw Error(status, text(parts...));
}

// The message is only built on failure, so a passing check allocates nothing.
template <class... Parts>
void require(bool holds, const Parts &...parts) {
  if (!holds) [[unlikely]] {
    fail(SPLA_ERROR_ARGUMENT, parts...);
  }
}

}  // namespace libspla::core
