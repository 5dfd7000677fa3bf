// Words for a plan's reason, on either device.
#pragma once

#include <algorithm>

#include "packeted/layout.hpp"
#include "support/error.hpp"

namespace libspla::core {

inline std::string percent(int64_t part, int64_t whole) {
  return text((200 * part + whole) / std::max<int64_t>(2 * whole, 1), "%");
}

// Empty for plain values.
inline std::string describe_code(ValueCode code, size_t distinct) {
  switch (code) {
    case ValueCode::narrow: return "values in single precision";
    case ValueCode::dictionary: return text("a dictionary of ", distinct, " values");
    case ValueCode::single: return "one value";
    default: return "";
  }
}

}  // namespace libspla::core
