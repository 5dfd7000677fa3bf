// The vector instructions that the CPU's kernels use, chosen at run time.
#pragma once

#include <cstdint>

#include "spla.h"

namespace libspla::core::cpu {

// `portable` is plain C++ on 16-byte vectors, for any processor.
enum class InstructionSet { portable, neon, avx2, avx512 };

const char *name_of(InstructionSet instructions);

bool can_run(InstructionSet instructions);

// The best that this processor has, or the one that SPLA_CPU_VECTORS names. Throws if that is
// unknown or cannot run.
InstructionSet chosen_instruction_set();

inline bool has_vector_kernels(int32_t type) {
  return type == SPLA_TYPE_F32 || type == SPLA_TYPE_F64;
}

}  // namespace libspla::core::cpu
