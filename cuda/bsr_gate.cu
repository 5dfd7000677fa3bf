// A BSR matrix's values times their blocks' gates.
//
// Layout  The caller's values, with any stride, become a packed array in the same order.
// Work    A thread takes 16 bytes where the arrays allow that, and otherwise one element.
// Holds   A block whose gate is zero is not read.
#include "cuda/bsr.hpp"
#include "cuda/launch.cuh"

namespace libspla::core::gpu {
namespace {

template <class T, bool Aligned>
struct alignas(Aligned ? 16 : alignof(T)) Piece {
  static constexpr int length = Aligned ? 16 / sizeof(T) : 1;
  T at[length];
};

template <class T, bool Aligned>
__global__ void gate_pieces(void *destination, ValueSource source, RowInput<Sum<T>> gate,
                            int64_t pieces_in_block, int64_t pieces) {
  using Own = Piece<T, Aligned>;
  for_each_element(pieces, [&](int64_t k) {
    const Sum<T> factor = gate[k / pieces_in_block];
    Own piece{};
    if (!is_zero(factor)) {
      if constexpr (Aligned) {
        piece = static_cast<const Own *>(source.values)[k];
      } else {
        piece.at[0] = source.entry<T>(k);
      }
#pragma unroll
      for (T &value : piece.at) value = narrow<T>(scaled(factor, widen(value)));
    }
    static_cast<Own *>(destination)[k] = piece;
  });
}

}  // namespace

void load_gate_kernels(int32_t type) {
  visit_type(type, []<class T>(T) {
    load_kernel(gate_pieces<T, true>);
    load_kernel(gate_pieces<T, false>);
  });
}

void gate_blocks(void *destination, int32_t type, ValueSource values, RowVector gate,
                 int64_t block_size, int64_t blocks, Stream stream) {
  const uintptr_t addresses =
      reinterpret_cast<uintptr_t>(destination) | reinterpret_cast<uintptr_t>(values.values);
  visit_type(type, [&]<class T>(T) {
    constexpr int length = Piece<T, true>::length;
    const bool aligned = values.values != nullptr && values.stride == 1 && addresses % 16 == 0 &&
                         block_size % length == 0;
    const int64_t pieces = aligned ? block_size / length : block_size;
    launch(aligned ? gate_pieces<T, true> : gate_pieces<T, false>, element_grid(pieces * blocks),
           stream, destination, values, RowInput<Sum<T>>(gate), pieces, pieces * blocks);
  });
}

}  // namespace libspla::core::gpu
