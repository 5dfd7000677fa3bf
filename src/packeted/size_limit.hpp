// Packets name their steps, sectors and slices in 32 bits.
#pragma once

#include "support/error.hpp"

namespace libspla::core {

class TooLargeForPackets : public Error {
 public:
  TooLargeForPackets()
      : Error(SPLA_ERROR_UNSUPPORTED, "the matrix is too large for packets; use SPLA_FORMAT_CSR") {}
};

inline void require_32_bits(int64_t count) {
  if (count > UINT32_MAX) throw TooLargeForPackets();
}

}  // namespace libspla::core
