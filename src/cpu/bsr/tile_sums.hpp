// A tile of sums on the stack, to which products of two strided matrices are added.
//
// The vectors run along the tile's rows. A factor is read in place if it has the sum type and suits
// them; otherwise it is copied, widened and conjugated, a few inner steps at a time. Each sum takes
// its terms in the order given, however they are cut.
#pragma once

#include <algorithm>
#include <array>

#include "cpu/vectors/vector_kernels.hpp"
#include "cpu/widen.hpp"

namespace libspla::core::cpu {

// A line is a row of the left factor, or a column of the right one.
struct FactorLayout {
  int64_t line_stride, inner_stride;
  bool conjugate;
};

template <class T>
class TileSums {
 public:
  using S = Sum<T>;
  static constexpr int side = sizeof(S) == 4 ? 64 : 32;

  TileSums(InstructionSet instructions, FactorLayout left, FactorLayout right)
      : add_tile_(choose_loop(instructions)), left_(left), right_(right) {}

  // Clears the sums. Neither size is zero or exceeds `side`.
  void start(int rows, int columns) {
    constexpr int rows_that_repay_a_copy = 32;  // far-apart lines would evict each other
    copies_left_ = is_half<T> || (is_complex<T> && left_.conjugate);
    copies_right_ = is_half<T> || (is_complex<T> && right_.conjugate) ||
                    (columns > 1 && (right_.line_stride != 1 || rows >= rows_that_repay_a_copy));
    tile_ = {
        {},           rows, columns, left_.line_stride, left_.inner_stride, right_.inner_stride,
        sums_.data(), side};
    if (copies_left_) {
      tile_.left_row_stride = left_.inner_stride == 1 ? side : 1;
      tile_.left_inner_stride = left_.inner_stride == 1 ? 1 : side;
    }
    if (copies_right_) tile_.right_stride = side;
    for (int row = 0; row < rows; ++row) std::fill_n(&sums_[row * side], columns, S{});
  }

  void add(const T *left, const T *right, int64_t depth) {
    for (int64_t done = 0; done < depth; done += side) {
      add_term(left + done * left_.inner_stride, right + done * right_.inner_stride,
               std::min<int64_t>(side, depth - done));
    }
  }

  // The sums, `side` of them from one row to the next.
  const S *finish() {
    flush();
    return sums_.data();
  }

 private:
  using Loop = void (*)(const TileTerms<S> &);

  static Loop choose_loop([[maybe_unused]] InstructionSet instructions) {
    if constexpr (is_complex<T>) {
      return add_plainly;
    } else {
      return vector_kernels<S>(instructions).add_tile;
    }
  }

  static void add_plainly(const TileTerms<S> &tile) {
    for (int row = 0; row < tile.rows; ++row) {
      S *__restrict sums = tile.sums + row * tile.sums_stride;
      for (const auto &term : tile.terms) {
        for (int64_t t = 0; t < term.depth; ++t) {
          const S factor = term.left[row * tile.left_row_stride + t * tile.left_inner_stride];
          const S *right = term.right + t * tile.right_stride;
          for (int j = 0; j < tile.columns; ++j) sums[j] += factor * right[j];
        }
      }
    }
  }

  // Writes `count` runs of `length` elements, `side` apart.
  static const S *copy(S *__restrict destination, const T *source, int64_t count,
                       int64_t run_stride, int64_t length, int64_t stride, bool conjugate) {
    const auto copy_with = [&](auto step) {
      for (int64_t run = 0; run < count; ++run) {
        for (int64_t i = 0; i < length; ++i) {
          const S element = widen_inline(source[run * run_stride + i * step]);
          destination[run * side + i] = conjugate ? conjugated(element) : element;
        }
      }
    };
    if (stride == 1) {
      copy_with(std::integral_constant<int64_t, 1>{});
    } else {
      copy_with(stride);
    }
    return destination;
  }

  void add_term(const T *left, const T *right, int64_t depth) {
    if (depth_ + depth > side) flush();
    auto &term = terms_[term_count_++];
    term.depth = depth;
    if constexpr (!is_half<T>) {
      term.left = left;
      term.right = right;
    }
    if (copies_left_ && left_.inner_stride == 1) {
      term.left =
          copy(&left_copy_[depth_], left, tile_.rows, left_.line_stride, depth, 1, left_.conjugate);
    } else if (copies_left_) {
      term.left = copy(&left_copy_[depth_ * side], left, depth, left_.inner_stride, tile_.rows,
                       left_.line_stride, left_.conjugate);
    }
    if (copies_right_) {
      term.right = copy(&right_copy_[depth_ * side], right, depth, right_.inner_stride,
                        tile_.columns, right_.line_stride, right_.conjugate);
    }
    depth_ += depth;
  }

  void flush() {
    if (term_count_ == 0) return;
    tile_.terms = {terms_.data(), term_count_};
    add_tile_(tile_);
    term_count_ = 0;
    depth_ = 0;
  }

  alignas(64) std::array<S, size_t{side} * side> sums_, left_copy_, right_copy_;
  std::array<typename TileTerms<S>::Term, side> terms_;
  size_t term_count_ = 0;
  int64_t depth_ = 0;  // of the terms that wait
  Loop add_tile_;
  FactorLayout left_, right_;
  bool copies_left_ = false, copies_right_ = false;
  TileTerms<S> tile_;
};

}  // namespace libspla::core::cpu
