// Loads of any value type, with the cache policy that suits the array.
#pragma once

#include "plan/product.hpp"

namespace libspla::core::gpu {

template <int Bytes>
using Word = std::conditional_t<
    Bytes == 1, unsigned char,
    std::conditional_t<
        Bytes == 2, unsigned short,
        std::conditional_t<Bytes == 4, unsigned, std::conditional_t<Bytes == 8, uint2, uint4>>>>;

template <class T, class Load>
__device__ __forceinline__ T load_as_word(const T *address, const Load &load) {
  const Word<sizeof(T)> word = load(reinterpret_cast<const Word<sizeof(T)> *>(address));
  T value;
  memcpy(&value, &word, sizeof value);
  return value;
}

// These three are for our own arrays, whose elements are aligned to their size.

// Read once: the first to leave the caches, so that x stays.
template <class T>
__device__ __forceinline__ T load_streaming(const T *address) {
  return load_as_word(address, [](const auto *word) { return __ldcs(word); });
}

template <class T>
__device__ __forceinline__ T load_cached(const T *address) {
  return load_as_word(address, [](const auto *word) { return __ldg(word); });
}

// Written by another block of this launch, so it must not come from this one's cache.
template <class T>
__device__ __forceinline__ T load_coherent(const T *address) {
  return load_as_word(address, [](const auto *word) { return __ldcg(word); });
}

// The caller's values, read once. Its complex numbers are only aligned like their parts.
template <class T>
__device__ __forceinline__ T load_given(const T *address) {
  if constexpr (is_complex<T>) {
    return {__ldcs(&address->re), __ldcs(&address->im)};
  } else {
    return load_streaming(address);
  }
}

// Computes an address once. The compiler would otherwise repeat that under each load's condition.
template <class T>
__device__ __forceinline__ const T *computed_once(const T *address) {
  asm("" : "+l"(address));
  return address;
}

// In one instruction, which the compiler does not find by itself.
template <class T>
__device__ __forceinline__ const T *at_offset(const T *first, uint32_t index,
                                              uint32_t stride_bytes) {
  const T *address;
  asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(address) : "r"(index), "r"(stride_bytes), "l"(first));
  return address;
}

// Zero unless `wanted`.
//
// An ordinary load, which stays on its side of a barrier; the compiler moves read-only ones to
// wherever they save a register, and that undoes a pipeline.
template <class T>
__device__ __forceinline__ T load_x(const Input<T> &x, int32_t column, bool wanted = true) {
  const T *address = computed_once(x.address(column));
  if constexpr (is_complex<T>) {
    return wanted ? T{__ldca(&address->re), __ldca(&address->im)} : T{};
  } else {
    return wanted ? load_as_word(address, [](const auto *word) { return __ldca(word); }) : T{};
  }
}

// Loads that were asked for before this are not put off until after it.
__device__ __forceinline__ void keep_loads_above() { __syncwarp(); }

__device__ __forceinline__ void prefetch_to_l1(const void *address) {
  asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
}

// Asks L2 for bytes that will be read soon. Both numbers are multiples of 16.
__device__ __forceinline__ void prefetch(const void *address, uint32_t bytes) {
#if __CUDA_ARCH__ >= 900
  if (bytes > 0)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(address), "r"(bytes));
#endif
}

}  // namespace libspla::core::gpu
