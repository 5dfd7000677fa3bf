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

// The caller's complex numbers are only aligned like their parts.
template <class T>
__device__ __forceinline__ T load_x(const Input<T> &x, int32_t column) {
  const T *address = x.data + column * x.stride;
  if constexpr (is_complex<T>) {
    return {__ldg(&address->re), __ldg(&address->im)};
  } else {
    return load_cached(address);
  }
}

}  // namespace libspla::core::gpu
