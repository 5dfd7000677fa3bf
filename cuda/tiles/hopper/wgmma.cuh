// wgmma with both factors in shared memory. It needs sm_90a.
#pragma once

#include "cuda/tiles/runs.cuh"

namespace libspla::core::gpu {

// Rows of 32, 64 or 128 bytes, as the copy engine swizzles them. A row is one line, or, if the
// panel goes across, up to 64 lines at one point of the inner size.
class Panel {
 public:
  // Where a panel that goes across has its next 64 lines.
  static constexpr uint32_t group_bytes = 64 * 128;

  __device__ __forceinline__ Panel(uint32_t address, uint32_t row_bytes)
      : low_(address / 16 % (1 << 14) | group_bytes / 16 << 16),
        high_(8 * row_bytes / 16 | (row_bytes == 128  ? 1U
                                    : row_bytes == 64 ? 2U
                                                      : 3U)
                                       << 30) {}

  __device__ __forceinline__ Panel after(uint32_t runs) const {
    Panel later = *this;
    later.low_ += runs;
    return later;
  }
  __device__ __forceinline__ uint64_t descriptor() const { return uint64_t{high_} << 32 | low_; }

 private:
  uint32_t low_, high_;
};

// The runs of 16 bytes from one instruction's 16 of the inner size to the next.
__device__ __forceinline__ constexpr uint32_t step_runs(bool across, uint32_t row_bytes) {
  return across ? row_bytes : 2;
}

// clang-format off
#define SPLA_SUMS_8(k) "+f"(sums[k]), "+f"(sums[k + 1]), "+f"(sums[k + 2]), "+f"(sums[k + 3]), \
                       "+f"(sums[k + 4]), "+f"(sums[k + 5]), "+f"(sums[k + 6]), "+f"(sums[k + 7])
#define SPLA_SUMS_16(k) SPLA_SUMS_8(k), SPLA_SUMS_8(k + 8)
#define SPLA_SUMS_32(k) SPLA_SUMS_16(k), SPLA_SUMS_16(k + 16)
#define SPLA_SUMS_64(k) SPLA_SUMS_32(k), SPLA_SUMS_32(k + 32)
#define SPLA_SUMS_128(k) SPLA_SUMS_64(k), SPLA_SUMS_64(k + 64)

#define SPLA_TEN(t) ",%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9"
#define SPLA_FIRST_TEN "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9"
#define SPLA_FIRST_SIXTY SPLA_FIRST_TEN SPLA_TEN(1) SPLA_TEN(2) SPLA_TEN(3) SPLA_TEN(4) SPLA_TEN(5)
#define SPLA_OPERANDS_8 "{%0,%1,%2,%3,%4,%5,%6,%7}, %8, %9, 1, 1, 1, %10, %11;"
#define SPLA_OPERANDS_16 "{" SPLA_FIRST_TEN ",%10,%11,%12,%13,%14,%15}, %16, %17, 1, 1, 1, %18, %19;"
#define SPLA_OPERANDS_32 "{" SPLA_FIRST_TEN SPLA_TEN(1) SPLA_TEN(2) ",%30,%31}, %32, %33, 1, 1, 1, %34, %35;"
#define SPLA_OPERANDS_64 "{" SPLA_FIRST_SIXTY ",%60,%61,%62,%63}, %64, %65, 1, 1, 1, %66, %67;"
#define SPLA_OPERANDS_128 "{" SPLA_FIRST_SIXTY SPLA_TEN(6) SPLA_TEN(7) SPLA_TEN(8) SPLA_TEN(9) SPLA_TEN(10) \
  SPLA_TEN(11) ",%120,%121,%122,%123,%124,%125,%126,%127}, %128, %129, 1, 1, 1, %130, %131;"

#define SPLA_WGMMA_OF(type, width, count)                                                 \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #width "k16.f32." type "." type " "    \
               SPLA_OPERANDS_##count                                                      \
               : SPLA_SUMS_##count(0)                                                     \
               : "l"(a.descriptor()), "l"(b.descriptor()), "n"(int{a_across}), "n"(int{b_across}))
#define SPLA_WGMMA(width, count)                                                          \
  if constexpr (n == width && std::is_same_v<T, Half>) SPLA_WGMMA_OF("f16", width, count); \
  if constexpr (n == width && std::is_same_v<T, BFloat>) SPLA_WGMMA_OF("bf16", width, count)
// clang-format on

// Queues, for a warpgroup, the sums of 64 lines of `a` with n of `b`, over 16 of the inner size.
template <class T, int n, bool a_across, bool b_across>
__device__ __forceinline__ void wgmma(float *sums, Panel a, Panel b) {
  SPLA_WGMMA(16, 8);
  SPLA_WGMMA(32, 16);
  SPLA_WGMMA(64, 32);
  SPLA_WGMMA(128, 64);
  SPLA_WGMMA(256, 128);
}

// Keeps the compiler from moving its own use of the sums past this point.
template <int count>
__device__ __forceinline__ void pin(float (&sums)[count]) {
#pragma unroll
  for (float &sum : sums) asm volatile("" : "+f"(sum) : : "memory");
}

// Around wgmmas that follow each other with no branch between them.
__device__ __forceinline__ void open_wgmmas() {
  asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
}
__device__ __forceinline__ void close_wgmmas() {
  asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
}

template <int count>
__device__ __forceinline__ void await_wgmmas(float (&sums)[count]) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : : : "memory");
  pin(sums);
}

// Queues two panels of 128-byte rows, through 64 of the inner size.
template <class T, bool a_across, bool b_across, int count>
__device__ __forceinline__ void queue_panels(float (&sums)[count], uint32_t a, uint32_t b) {
  open_wgmmas();
#pragma unroll
  for (int step = 0; step < 4; ++step) {
    wgmma<T, 2 * count, a_across, b_across>(sums,
                                            Panel(a, 128).after(step * step_runs(a_across, 128)),
                                            Panel(b, 128).after(step * step_runs(b_across, 128)));
  }
  close_wgmmas();
}

}  // namespace libspla::core::gpu
