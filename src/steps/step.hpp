// Plans are built in steps: small parallel programs that run wherever the context computes. So
// there is one planner, and a machine with no GPU tests the very code that a GPU runs.
//
// An element step is a struct with operator()(index), which is called for each index in any order.
//
// A team step also has a team_size and a Shared struct, and operator()(team, shared, index). On a
// GPU a team is a block, and on the CPU one thread. Every member runs the whole function alike;
// only the bodies that it hands to the team are shared out, and only they may write to memory:
//
//   for_each(count, body)          body(i) for each i
//   once(body)                     body()
//   sum, min, max(count, value)    of value(i), as int64_t
//   scan(count, value, use)        use(i, the sum of the values before i); returns the total
//   keep_if(array, count, keep)    moves those with keep(element) to the front; returns how many
//   sort(array, count)             ascending
//
// Each of these is a barrier before and after. A scan calls value(i) and use(i) on the same member,
// one after the other, but `use` must not write what `value` reads for a later i. Atomics are on
// integers only, and no result depends on their order.
#pragma once

#include <algorithm>

#include "support/array.hpp"

#ifdef __CUDACC__
#define SPLA_TEAM __device__ __forceinline__
#else
#define SPLA_TEAM inline
#endif

namespace libspla::core {

template <class Step>
concept TeamStep = requires {
  Step::team_size;
};

// Returns what was there before.
template <class Integer>
SPLA_HOST_DEVICE Integer exchange_if_zero(Integer *place, Integer value) {
#ifdef __CUDA_ARCH__
  using Word = std::conditional_t<sizeof(Integer) == 8, unsigned long long, unsigned>;
  return static_cast<Integer>(atomicCAS(reinterpret_cast<Word *>(place), Word{0}, Word(value)));
#else
  Integer before = 0;
  __atomic_compare_exchange_n(place, &before, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return before;
#endif
}

template <class Integer>
SPLA_HOST_DEVICE void add_atomically(Integer *place, Integer value) {
  static_assert(sizeof(Integer) == 8);
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long *>(place), static_cast<unsigned long long>(value));
#else
  __atomic_fetch_add(place, value, __ATOMIC_RELAXED);
#endif
}

// Among the members of one team.
SPLA_HOST_DEVICE void raise_within_team(uint32_t *place, uint32_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(place, value);
#else
  *place = std::max(*place, value);
#endif
}

SPLA_HOST_DEVICE void raise_atomically(uint32_t *place, uint32_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(place, value);
#else
  uint32_t seen = __atomic_load_n(place, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(place, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

// For what atomics change: a GPU's first cache may hold an old copy.
template <class Integer>
SPLA_HOST_DEVICE Integer load_latest(const Integer *place) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile Integer *>(place);
#else
  return __atomic_load_n(place, __ATOMIC_RELAXED);
#endif
}

// The elements of tile `index`, when `count` are cut into tiles of `size`.
SPLA_HOST_DEVICE int64_t tile_length(int64_t index, int64_t size, int64_t count) {
  return std::max<int64_t>(0, std::min(size, count - index * size));
}

// Lets one index of an element step stand for several elements, whose loads then overlap on a GPU.
// Neighbouring indices have neighbouring elements.
struct Batch {
  static constexpr int size = 4;
  static constexpr int64_t spacing = 256;

  static int64_t count_for(int64_t elements) {
    return divide_up(elements, size * spacing) * spacing;
  }

  // Calls body(item, element), with items from 0 to below `size`.
  template <class Body>
  SPLA_HOST_DEVICE static void for_each(int64_t batch, int64_t elements, const Body &body) {
    const int64_t first = batch / spacing * (size * spacing) + batch % spacing;
    for (int item = 0; item < size; ++item) {
      if (first + item * spacing < elements) body(item, first + item * spacing);
    }
  }
};

SPLA_HOST_DEVICE int count_bits(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

// Mixes into the high bits.
SPLA_HOST_DEVICE uint64_t scrambled(uint64_t bits) { return bits * 0x9E3779B97F4A7C15ULL; }

}  // namespace libspla::core
