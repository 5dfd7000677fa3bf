#include "cpu/vectors/instruction_set.hpp"

#include <array>
#include <cstdlib>
#include <string_view>

#include "support/error.hpp"

namespace libspla::core::cpu {

const char *name_of(InstructionSet instructions) {
  constexpr std::array names = {"portable", "neon", "avx2", "avx512"};
  return names[static_cast<size_t>(instructions)];
}

// The compiler's checks also ask whether the system saves the registers.
bool can_run(InstructionSet instructions) {
#if defined(__x86_64__)
  __builtin_cpu_init();  // The caller may be a constructor that runs before the library's.
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt");
  if (instructions == InstructionSet::avx2) return has_avx2;
  if (instructions == InstructionSet::avx512) {
    return has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  }
#elif defined(__aarch64__)
  if (instructions == InstructionSet::neon) return true;
#endif
  return instructions == InstructionSet::portable;
}

InstructionSet chosen_instruction_set() {
  using enum InstructionSet;
  const char *setting = std::getenv("SPLA_CPU_VECTORS");
  const std::string_view asked = setting == nullptr ? "" : setting;
  for (const InstructionSet own : {avx512, avx2, neon, portable}) {
    if ((asked.empty() || asked == name_of(own)) && can_run(own)) return own;
  }
  fail(SPLA_ERROR_UNSUPPORTED, "SPLA_CPU_VECTORS is '", asked,
       "', which this processor does not have; name one of avx512, avx2, neon and portable, or "
       "unset the variable");
}

}  // namespace libspla::core::cpu
