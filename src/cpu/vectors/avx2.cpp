// The inner loops with AVX2.
#ifdef __x86_64__
#include <immintrin.h>

#include "cpu/vectors/vector_kernels.hpp"

SPLA_BEGIN_TARGET("popcnt,avx2")
#include "cpu/vectors/loops.hpp"

namespace libspla::core::cpu {
namespace {

template <class T>
struct Common : PlainOps<T, 32> {
  using Plain = PlainOps<T, 32>;
  using typename Plain::Vector;

  static Vector expand(Vector vector, unsigned bits) {
    static constexpr auto moves = expansions<Plain::width, sizeof(T) / sizeof(float)>();
    const __m256i places = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(read_at<int64_t>(&moves[bits])));
    return Plain::keep((Vector)_mm256_permutevar8x32_ps((__m256)vector, places), bits);
  }
};

template <class T>
struct Ops;

template <>
struct Ops<float> : Common<float> {
  static Vector look_up(const float *dictionary, const uint8_t *codes) {
    const __m256i places = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(read_at<int64_t>(codes)));
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(load(dictionary), places),
                            _mm256_permutevar8x32_ps(load(dictionary + width), places),
                            (__m256)_mm256_slli_epi32(places, 28));
  }
  static Vector load_some(const float *address, unsigned bits) {
    return _mm256_maskload_ps(address, (__m256i)mask_of(bits));
  }
};

template <>
struct Ops<double> : Common<double> {
  static Vector widen(const float *values) { return _mm256_cvtps_pd(_mm_loadu_ps(values)); }
  static Vector load_some(const double *address, unsigned bits) {
    return _mm256_maskload_pd(address, (__m256i)mask_of(bits));
  }
};

}  // namespace
}  // namespace libspla::core::cpu
SPLA_END_TARGET

namespace libspla::core::cpu {

template <class T>
VectorKernels<T> avx2_kernels() {
  return kernels_with<Ops<T>>;
}
template VectorKernels<float> avx2_kernels();
template VectorKernels<double> avx2_kernels();

}  // namespace libspla::core::cpu
#endif
