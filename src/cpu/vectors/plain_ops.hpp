// Operations on one vector register, in the compiler's vector extensions. An instruction set
// replaces those that it does better. See vector_kernels.hpp for where this may be included.
#pragma once

#include "cpu/vectors/vector_kernels.hpp"

namespace libspla::core::cpu {
namespace {

// Loads and stores go through `InMemory`. With memcpy, GCC would keep 64-byte vectors on the stack.
template <class T, int Count>
struct VectorOf {
  typedef T Type __attribute__((vector_size(Count * sizeof(T))));
  typedef T InMemory __attribute__((vector_size(Count * sizeof(T)), aligned(sizeof(T)), may_alias));

  static Type load(const T *address) { return *reinterpret_cast<const InMemory *>(address); }
  static void store(T *address, Type vector) { *reinterpret_cast<InMemory *>(address) = vector; }
};

// Calls body(0), body(1) and so on with constants, so that arrays can stay in registers.
template <int Count, int Next = 0, class Body>
void unrolled(const Body &body) {
  if constexpr (Next < Count) {
    body(std::integral_constant<int, Next>{});
    unrolled<Count, Next + 1>(body);
  }
}

// Adds the upper half to the lower, again and again.
template <class T, int Count>
T sum_of(const T *terms) {
  if constexpr (Count == 2) {
    return terms[0] + terms[1];
  } else {
    using Half = typename VectorOf<T, Count / 2>::InMemory;
    const auto *halves = reinterpret_cast<const Half *>(terms);
    T halved[Count / 2];
    *reinterpret_cast<Half *>(halved) = halves[0] + halves[1];
    return sum_of<T, Count / 2>(halved);
  }
}

template <class T, int Bytes>
struct PlainOps {
  static constexpr bool masks_are_free = false;
  using Value = T;
  static constexpr int width = Bytes / sizeof(T);
  using Vector = typename VectorOf<T, width>::Type;
  using Integer = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;
  using Mask = typename VectorOf<Integer, width>::Type;

  // Of lane_of(0), lane_of(1) and so on.
  template <class Result = Vector, class LaneOf>
  static Result make(const LaneOf &lane_of) {
    return make_from<Result>(lane_of, std::make_integer_sequence<int, width>{});
  }

  static Vector load(const T *address) { return VectorOf<T, width>::load(address); }
  static void store(T *address, Vector vector) { VectorOf<T, width>::store(address, vector); }
  static Vector broadcast(T value) { return value - Vector{}; }

  static Vector widen(const float *values) {
    return __builtin_convertvector(VectorOf<float, width>::load(values), Vector);
  }

  // With ordinary loads: on many processors the gather instruction is no quicker, or far slower.
  template <class Offset>
  static Vector gather(const T *base, const void *offsets) {
    const auto *own = static_cast<const Offset *>(offsets);
    return make([=](int lane) {
      if constexpr (sizeof(Offset) != 2 || std::endian::native != std::endian::little) {
        return base[read_at<Offset>(own + lane)];
      } else {
        auto pair = read_at<uint32_t>(own + (lane & ~1));
        asm("" : "+r"(pair));  // one load for both, since loads are the limit
        return base[lane % 2 == 0 ? pair & 0xffff : pair >> 16];
      }
    });
  }

  static Vector look_up(const T *dictionary, const uint8_t *codes) {
    return gather<uint8_t>(dictionary, codes);
  }

  // The lanes whose bits are not set are zero in the results of these three.

  static Vector keep(Vector vector, unsigned bits) {
    return (Vector)((Mask)vector & mask_of(bits));
  }

  // Touches no other lane's memory.
  static Vector load_some(const T *address, unsigned bits) {
    return make([=](int lane) { return (bits >> lane & 1) != 0 ? address[lane] : T{}; });
  }

  // Moves the first lanes, in order, to those whose bits are set.
  static Vector expand(Vector vector, unsigned bits) {
    T lanes[width];
    store(lanes, vector);
    return keep(make([&](int lane) { return lanes[count(bits & ((1U << lane) - 1))]; }), bits);
  }

  // Up to four bits need no instruction for it.
  static int count(unsigned bits) {
    return width <= 4 ? 0x4332322132212110 >> 4 * bits & 7 : __builtin_popcount(bits);
  }

  static Mask mask_of(unsigned bits) {
    const auto own_bits = make<Mask>([](int lane) { return Integer{1} << lane; });
    return (own_bits & static_cast<Integer>(bits)) == own_bits;
  }

 private:
  template <class Result, class LaneOf, int... Lane>
  static Result make_from(const LaneOf &lane_of, std::integer_sequence<int, Lane...>) {
    return Result{lane_of(Lane)...};
  }
};

}  // namespace
}  // namespace libspla::core::cpu
