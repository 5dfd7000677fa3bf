// A thread's floating-point mode: its rounding, and whether it flushes subnormal numbers to zero.
#pragma once

#include <cfenv>
#include <cstdint>

namespace libspla::core {

// fegetenv would do everywhere, but on x86 it also saves the x87 unit, which is slow.
#ifdef __x86_64__
using FloatMode = uint32_t;

inline FloatMode float_mode() { return __builtin_ia32_stmxcsr(); }
inline void set_float_mode(FloatMode mode) { __builtin_ia32_ldmxcsr(mode); }
#else
using FloatMode = std::fenv_t;

inline FloatMode float_mode() {
  FloatMode mode;
  std::fegetenv(&mode);
  return mode;
}
inline void set_float_mode(const FloatMode &mode) { std::fesetenv(&mode); }
#endif

}  // namespace libspla::core
