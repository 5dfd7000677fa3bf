#include "support/values.hpp"

#include <Eigen/Core>

namespace libspla::core {

float half_to_float(Half value) {
  return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(value.bits));
}

Half float_to_half(float value) { return {Eigen::numext::bit_cast<uint16_t>(Eigen::half(value))}; }

}  // namespace libspla::core
