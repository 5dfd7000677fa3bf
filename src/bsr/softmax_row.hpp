// The softmax of one row, or its gradient, for host and device code alike.
//
// Layout  A row is a list of vectors of up to 16 bytes. Each block has a power of two of them, of
//         which the last may be short or empty.
// Work    The members of a team take the vectors in turn, a handful at a time. The way there sums
//         them up and the way back stores the results, so the last handful is read only once.
// Holds   One member reads an entry and writes it, in that order, so `out` may be an input. The
//         order of additions follows from the team's size, and not from strides or alignment.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "bsr/softmax.hpp"
#include "support/array.hpp"

// Only unrolled loops leave a row's arrays in a GPU's registers.
#ifdef __CUDA_ARCH__
#define SPLA_UNROLLED _Pragma("unroll")
#else
#define SPLA_UNROLLED
#endif

namespace libspla::core {

template <class T>
struct alignas(16) SoftmaxVector {
  static constexpr int length = 16 / sizeof(T);

  T at[length];

  SPLA_HOST_DEVICE static SoftmaxVector rounded(const Sum<T> (&wide)[length]) {
    SoftmaxVector vector;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, BFloat>) {
      uint32_t pairs[length / 2];
      for (int i = 0; i < length / 2; ++i) {
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;"
            : "=r"(pairs[i])
            : "f"(wide[2 * i + 1]), "f"(wide[2 * i]));
      }
      memcpy(&vector, pairs, sizeof pairs);
    } else
#endif
    {
      for (int e = 0; e < length; ++e) vector.at[e] = narrow<T>(wide[e]);
    }
    return vector;
  }
};

// What all rows share. A score's key is sign * score, and its weight 2^(rate * (key - the largest
// key)), so no scale makes a weight overflow.
template <class T>
struct SoftmaxRule {
  using S = Sum<T>;

  S scale, sign, rate;
  int block_shift;  // a block has 1 << block_shift vectors in each row

  explicit SoftmaxRule(const Softmax &softmax)
      : scale(static_cast<S>(softmax.scale)),
        sign(static_cast<S>((scale > 0 ? 1 : 0) - (scale < 0 ? 1 : 0))),
        rate(static_cast<S>(scale == 0
                                ? 1
                                : std::min<double>(std::abs(softmax.scale) * std::numbers::log2e,
                                                   std::numeric_limits<S>::max()))),
        block_shift(
            bits_for(divide_up(softmax.matrix.shape.columns, SoftmaxVector<T>::length) - 1)) {}

  SPLA_HOST_DEVICE S weight(S key, S largest) const {
    S power = rate * (key - largest);
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<S, float>) {
      asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(power));
    } else {
      power = exp2(power);
    }
    return power;
#else
    return std::exp2(power);
#endif
  }
};

// `Aligned` promises that every vector is whole or empty, contiguous and aligned to its size.
template <class T, bool Gradient, bool Aligned>
class SoftmaxRow {
  using S = Sum<T>;
  using Vector = SoftmaxVector<T>;
  static constexpr int length = Vector::length;
  static constexpr S absent = -std::numeric_limits<S>::infinity();

 public:
  static constexpr int handful = Gradient ? 2 : 4;

  // A row beyond the last block row has no entries.
  SPLA_HOST_DEVICE SoftmaxRow(const Softmax &softmax, const SoftmaxRule<T> &rule, int64_t batch,
                              int64_t row)
      : softmax_(softmax), rule_(rule), batch_(batch) {
    const BsrView &matrix = softmax.matrix;
    const int64_t block_row = row / matrix.shape.rows;
    if (block_row >= matrix.block_rows) return;
    first_block_ = matrix.offsets[block_row];
    vectors_ = int64_t{matrix.offsets[block_row + 1] - first_block_} << rule.block_shift;
    start_in_block_ = (row - block_row * matrix.shape.rows) * matrix.shape.row_stride();
    if (row >= matrix.rows) return;
    columns_ = softmax.causal && row < matrix.columns ? row + 1 : matrix.columns;
  }

  // All members call this. A team has `member`, `members`, and the `largest` and `sum` of a number
  // from each.
  template <class Team>
  SPLA_HOST_DEVICE void compute(const Team &team) {
    const int step = handful * team.members;
    int64_t first = team.member;
    for (;; first += step) {
      read(first, team.members);
      add_up();
      if (first + step >= vectors_) break;
    }
    if constexpr (Gradient) {
      sum_ = team.sum(sum_);
    } else {
      raise_largest(team.largest(largest_));
      sum_ = 1 / team.sum(sum_);
    }
    write();
    for (first -= step; first >= 0; first -= step) {
      read(first, team.members);
      write();
    }
  }

 private:
  struct Held {
    int64_t entry;
    int count;
    unsigned taking_part;  // a bit for each element
    S x[length];           // the keys; for the gradient, the softmax's result
    S gradient[Gradient ? length : 1];
  };

  SPLA_HOST_DEVICE int64_t entry_stride() const {
    return Aligned ? 1 : softmax_.matrix.shape.column_stride();
  }

  SPLA_HOST_DEVICE Vector load(const EntryVector &source, const Held &held) const {
    Vector vector{};
    if constexpr (Aligned) {
      if (held.count > 0) vector = *vector_at(source, held);
    } else {
      for (int e = 0; e < length; ++e) {
        if (e < held.count) vector.at[e] = source.at<T>(batch_, held.entry + e * entry_stride());
      }
    }
    return vector;
  }

  SPLA_HOST_DEVICE void store(const Held &held, const Vector &vector) const {
    if constexpr (Aligned) {
      *vector_at(softmax_.out, held) = vector;
    } else {
      for (int e = 0; e < length; ++e) {
        if (e < held.count)
          softmax_.out.at<T>(batch_, held.entry + e * entry_stride()) = vector.at[e];
      }
    }
  }

  SPLA_HOST_DEVICE Vector *vector_at(const EntryVector &array, const Held &held) const {
    return reinterpret_cast<Vector *>(&array.at<T>(batch_, 0) + held.entry);
  }

  SPLA_HOST_DEVICE unsigned mask_bits(const Held &held) const {
    const auto from = [&](int64_t entry) {
      return unsigned{softmax_.mask[entry >> 3]} >> (entry & 7);
    };
    if constexpr (Aligned) {
      return from(held.entry);
    } else {
      unsigned bits = 0;
      for (int e = 0; e < held.count; ++e)
        bits |= (from(held.entry + e * entry_stride()) & 1U) << e;
      return bits;
    }
  }

  SPLA_HOST_DEVICE static int at_most(int64_t count, int most) {
    return count <= 0 ? 0 : count < most ? static_cast<int>(count) : most;
  }

  // All loads are asked for before the first is used.
  SPLA_HOST_DEVICE void read(int64_t first, int members) {
    const BsrView &matrix = softmax_.matrix;
    int32_t columns[handful], indices[handful], places[handful];
    SPLA_UNROLLED
    for (int i = 0; i < handful; ++i) {
      const int64_t vector = first + int64_t{i} * members;
      const int64_t block = first_block_ + (vector >> rule_.block_shift);
      columns[i] = static_cast<int32_t>(vector & ((1 << rule_.block_shift) - 1)) * length;
      const bool exists = vector < vectors_;
      held_[i].count = exists ? at_most(matrix.shape.columns - columns[i], length) : 0;
      places[i] = exists ? static_cast<int32_t>(matrix.place(block)) : 0;
      indices[i] = exists ? matrix.indices[block] : 0;
    }
    Vector xs[handful], gradients[handful];
    SPLA_UNROLLED
    for (int i = 0; i < handful; ++i) {
      held_[i].entry =
          places[i] * matrix.shape.size() + start_in_block_ + columns[i] * entry_stride();
      xs[i] = load(softmax_.x, held_[i]);
      if constexpr (Gradient) gradients[i] = load(softmax_.gradient, held_[i]);
    }
#ifdef __CUDA_ARCH__
    __syncwarp(__activemask());  // The compiler moves no load past this.
#endif
    SPLA_UNROLLED
    for (int i = 0; i < handful; ++i) {
      Held &held = held_[i];
      const int64_t column = int64_t{indices[i]} * matrix.shape.columns + columns[i];
      held.taking_part = (1U << at_most(columns_ - column, held.count)) - 1;
      if (softmax_.mask != nullptr && held.taking_part != 0) held.taking_part &= mask_bits(held);
      for (int e = 0; e < length; ++e) {
        held.x[e] = widen(xs[i].at[e]);
        if constexpr (Gradient) held.gradient[e] = widen(gradients[i].at[e]);
      }
      replace_masked(held, held.x, Gradient ? 0 : absent);
      if constexpr (Gradient) replace_masked(held, held.gradient, 0);
    }
    if (!Gradient && rule_.sign <= 0) apply_sign();
  }

  SPLA_HOST_DEVICE void apply_sign() {
    SPLA_UNROLLED
    for (Held &held : held_) {
      for (S &key : held.x) key = key == absent ? absent : rule_.sign * key;
    }
  }

  SPLA_HOST_DEVICE static void replace_masked(const Held &held, S (&numbers)[length], S with) {
    if (held.taking_part == (1U << length) - 1) return;
    for (int e = 0; e < length; ++e)
      numbers[e] = (held.taking_part >> e & 1U) != 0 ? numbers[e] : with;
  }

  SPLA_HOST_DEVICE void raise_largest(S largest) {
    sum_ *= rule_.weight(largest_, largest);
    largest_ = largest;
  }

  SPLA_HOST_DEVICE void add_up() {
    if constexpr (!Gradient) {
      S largest = largest_;
      SPLA_UNROLLED
      for (const Held &held : held_) {
        for (const S key : held.x) largest = std::fmax(key, largest);
      }
      raise_largest(largest);
    }
    S sum = 0;
    SPLA_UNROLLED
    for (const Held &held : held_) {
      if (held.taking_part == 0) continue;
      for (int e = 0; e < length; ++e) {
        if constexpr (Gradient) {
          sum += held.x[e] * held.gradient[e];
        } else {
          sum += rule_.weight(held.x[e], largest_);
        }
      }
    }
    sum_ += sum;
  }

  // What takes no part becomes zero even in a row whose sum is zero or NaN.
  SPLA_HOST_DEVICE void write() const {
    SPLA_UNROLLED
    for (const Held &held : held_) {
      if (held.count == 0) continue;
      S results[length];
      if constexpr (Gradient) {
        for (int e = 0; e < length; ++e)
          results[e] = rule_.scale * held.x[e] * (held.gradient[e] - sum_);
        replace_masked(held, results, 0);
      } else {
        for (int e = 0; e < length; ++e) results[e] = rule_.weight(held.x[e], largest_) * sum_;
        if (!std::isfinite(sum_)) {
          for (int e = 0; e < length; ++e) results[e] = held.x[e] != absent ? results[e] : 0;
        }
      }
      store(held, Vector::rounded(results));
    }
  }

  const Softmax &softmax_;
  const SoftmaxRule<T> &rule_;
  int64_t batch_;
  int32_t first_block_ = 0;
  int64_t vectors_ = 0, start_in_block_ = 0;
  int64_t columns_ = 0;  // only those before it take part
  // Finite from the start, so that an absent key's weight is zero and never NaN.
  S largest_ = std::numeric_limits<S>::lowest();
  S sum_ = 0;  // on the way back, the softmax has its reciprocal here
  Held held_[handful] = {};
};

}  // namespace libspla::core
