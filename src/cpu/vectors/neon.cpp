// The inner loops with NEON, which every 64-bit Arm processor has.
#ifdef __aarch64__
#include <arm_neon.h>

#include "cpu/vectors/vector_kernels.hpp"

#include "cpu/vectors/loops.hpp"

namespace libspla::core::cpu {
namespace {

template <class T>
struct Ops : PlainOps<T, 16> {
  using Plain = PlainOps<T, 16>;
  using typename Plain::Vector;

  static Vector look_up(const T *dictionary, const uint8_t *codes) {
    if constexpr (sizeof(T) == sizeof(float)) {
      // Each code becomes the places of its value's four bytes.
      const uint32x4_t own =
          Plain::template make<uint32x4_t>([=](int lane) -> uint32_t { return codes[lane]; });
      return (Vector)vqtbl4q_u8(vld1q_u8_x4(reinterpret_cast<const uint8_t *>(dictionary)),
                                (uint8x16_t)(own * 0x04040404U + 0x03020100U));
    } else {
      return Plain::look_up(dictionary, codes);
    }
  }

  static Vector expand(Vector vector, unsigned bits) {
    static constexpr auto moves = expansions<Plain::width, sizeof(T)>();
    return (Vector)vqtbl1q_u8((uint8x16_t)vector, vld1q_u8(moves[bits].data()));
  }
};

}  // namespace

template <class T>
VectorKernels<T> neon_kernels() {
  return kernels_with<Ops<T>>;
}
template VectorKernels<float> neon_kernels();
template VectorKernels<double> neon_kernels();

}  // namespace libspla::core::cpu
#endif
