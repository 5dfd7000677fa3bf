// ldmatrix and mma.sync, from sm_80 on.
#pragma once

#include "support/values.hpp"

namespace libspla::core::gpu {

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define SPLA_HAS_MMA 1
#else
#define SPLA_HAS_MMA 0
#endif

// Where a run lies in a panel whose rows are swizzled like the copy engine's. A row is one line,
// or, if runs go across, `row_bytes / 2` lines at one point of the inner size; there are then
// `depth` rows for each such group.
template <bool across, int row_bytes, int depth>
__device__ __forceinline__ constexpr uint32_t swizzled(uint32_t line, uint32_t inner) {
  constexpr uint32_t row_length = row_bytes / 2;
  const uint32_t plain =
      across ? (line / row_length * depth + inner) * row_bytes + line % row_length * 2
             : line * row_bytes + inner * 2;
  return plain ^ (plain / 128 % (row_bytes / 16) * 16);
}

// The offset of the sum of two positions that share no bit. Most of a constant `step` ends up in
// the instruction that uses the address.
__device__ __forceinline__ constexpr uint32_t moved(uint32_t offset, uint32_t step) {
  return (offset ^ (step % 128)) + step / 128 * 128;
}

// Four squares of 8 lines by 8 of the inner size. Lane l names run l % 8 of square l / 8; `across`
// says that runs cross the lines.
template <bool across>
__device__ __forceinline__ void load_squares(uint32_t (&squares)[4], uint32_t run) {
#define SPLA_LDMATRIX(modifier)                                                               \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" modifier ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(squares[0]), "=r"(squares[1]), "=r"(squares[2]), "=r"(squares[3])       \
               : "r"(run)                                                                     \
               : "memory")
  if constexpr (across) {
    SPLA_LDMATRIX(".trans");
  } else {
    SPLA_LDMATRIX("");
  }
#undef SPLA_LDMATRIX
}

// One of them, which the first 8 lanes name.
template <bool across>
__device__ __forceinline__ uint32_t load_square(uint32_t run) {
  uint32_t square;
  if constexpr (across) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];"
                 : "=r"(square)
                 : "r"(run)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                 : "=r"(square)
                 : "r"(run)
                 : "memory");
  }
  return square;
}

#define SPLA_MMA(shape, operands, ...)                                            \
  if constexpr (std::is_same_v<T, Half>) {                                        \
    asm volatile("mma.sync.aligned." shape ".row.col.f32.f16.f16.f32 " operands   \
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])     \
                 : __VA_ARGS__);                                                  \
  } else {                                                                        \
    asm volatile("mma.sync.aligned." shape ".row.col.f32.bf16.bf16.f32 " operands \
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])     \
                 : __VA_ARGS__);                                                  \
  }

// Adds 16 x 8 sums over 16 of the inner size. The squares of `a` go down first.
template <class T>
__device__ __forceinline__ void mma_16(float *sums, const uint32_t *a, const uint32_t *b) {
  SPLA_MMA("m16n8k16", "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};", "r"(a[0]),
           "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
}

// The same over 8.
template <class T>
__device__ __forceinline__ void mma_8(float *sums, const uint32_t *a, uint32_t b) {
  SPLA_MMA("m16n8k8", "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};", "r"(a[0]), "r"(a[1]),
           "r"(b))
}

#undef SPLA_MMA

}  // namespace libspla::core::gpu
