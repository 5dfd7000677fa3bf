// Random numbers that depend only on a purpose and an item's number, never on who draws them.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace libspla::bench {

enum class Purpose : uint64_t { pattern = 1, numbering, real_part, imaginary_part, x, left };

// SplitMix64, started at a hash of its arguments.
class Random {
 public:
  Random(Purpose purpose, int64_t item)
      : state_(mix(mix(static_cast<uint64_t>(purpose)) + increment * static_cast<uint64_t>(item))) {
  }

  uint64_t bits() { return mix(state_ += increment); }

  // In [0, bound), for a bound below 2^31.
  int32_t below(int64_t bound) {
    return static_cast<int32_t>(bits() % static_cast<uint64_t>(bound));
  }

  // In (0, 1].
  double uniform() { return static_cast<double>((bits() >> 11) + 1) * 0x1p-53; }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  static constexpr uint64_t increment = 0x9e3779b97f4a7c15;

  static uint64_t mix(uint64_t word) {
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
    return word ^ (word >> 31);
  }

  uint64_t state_;
};

}  // namespace libspla::bench
