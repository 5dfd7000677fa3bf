// The inner loops for f32 and f64, which are compiled once for each instruction set.
//
// Each set has a file that defines its Ops and includes the loops, between two pragmas. Everything
// else is included before those, so that no inline function gets instructions that a processor may
// lack. No set fuses a multiplication with an addition, and all add in one order, so all give the
// same bits.
#pragma once

#include <utility>

#include "cpu/packets/layout.hpp"
#include "cpu/vectors/instruction_set.hpp"

namespace libspla::core::cpu {

template <class T>
struct VectorKernels {
  // Adds the packet's products to the sums of its rows.
  void (*add_packet)(const PacketsView &view, const Packet &packet, const void *values, const T *x,
                     T *sums);
};

template <class T>
VectorKernels<T> portable_kernels();
template <class T>
VectorKernels<T> neon_kernels();
template <class T>
VectorKernels<T> avx2_kernels();
template <class T>
VectorKernels<T> avx512_kernels();

template <class T>
VectorKernels<T> vector_kernels([[maybe_unused]] InstructionSet instructions) {
#if defined(__x86_64__)
  if (instructions == InstructionSet::avx512) return avx512_kernels<T>();
  if (instructions == InstructionSet::avx2) return avx2_kernels<T>();
#elif defined(__aarch64__)
  if (instructions == InstructionSet::neon) return neon_kernels<T>();
#endif
  return portable_kernels<T>();
}

// For each mask of the lanes, the shuffle that moves the first lanes to those in the mask. A lane
// is `Units` of what is shuffled; those outside the mask name none.
template <int Lanes, int Units>
constexpr auto expansions() {
  std::array<std::array<uint8_t, size_t{Lanes} * Units>, 1 << Lanes> moves{};
  for (unsigned mask = 0; mask < moves.size(); ++mask) {
    for (int unit = 0, taken = 0; unit < Lanes * Units; ++unit)
      moves[mask][unit] = (mask >> unit / Units & 1) != 0 ? taken++ : UINT8_MAX;
  }
  return moves;
}

}  // namespace libspla::core::cpu

#define SPLA_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define SPLA_BEGIN_TARGET(features) \
  SPLA_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define SPLA_END_TARGET SPLA_PRAGMA(clang attribute pop)
#else
#define SPLA_BEGIN_TARGET(features) SPLA_PRAGMA(GCC push_options) SPLA_PRAGMA(GCC target(features))
#define SPLA_END_TARGET SPLA_PRAGMA(GCC pop_options)
#endif

