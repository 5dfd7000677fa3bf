// How lanes share the columns of dense operands, for every kernel that takes several at once.
//
// Layout  A stream is 1 << lane_shift neighbouring lanes, and covers a tile of columns. A lane has
//         `loads` vectors of `length` columns, and each load of a stream is contiguous.
// Holds   A vector is wholly within the width or wholly outside it. One outside reads the last
//         vector in its place, so loads need no condition on the column, and is never stored.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/loads.cuh"
#include "cuda/warp.cuh"
#include "packeted/bundles/layout.hpp"

namespace libspla::core::gpu {

// A lane's sums fill `Quads` times 16 bytes. Unless `Aligned`, X is read element by element.
template <class T, int Quads, bool Aligned>
struct LaneShape {
  using Value = T;
  static constexpr bool aligned = Aligned;
  static constexpr int quads = Quads;
  static constexpr int elements = Quads * 16 / sizeof(Sum<T>);
  static constexpr int length = Aligned ? side_by_side(elements, sizeof(T)) : 1;
  static constexpr int loads = elements / length;

  // Only the widest streams take several vectors, so then the compiler knows their lanes.
  SPLA_HOST_DEVICE static constexpr int lane_shift(int given) {
    return Aligned && loads > 1 ? widest_lane_shift : given;
  }
  static constexpr int64_t tile_columns(int lane_shift) { return int64_t{elements} << lane_shift; }
};

template <class T, int Count>
struct Elements {
  T at[Count];

  __device__ void operator+=(const Elements &terms) {
#pragma unroll
    for (int e = 0; e < Count; ++e) at[e] += terms.at[e];
  }
};

template <class Shape>
using LaneValues = Elements<typename Shape::Value, Shape::elements>;
template <class Shape>
using LaneSums = Elements<Sum<typename Shape::Value>, Shape::elements>;

// The columns of one lane.
template <class Shape>
struct LaneColumns {
  int32_t first, spacing, width;

  __device__ LaneColumns(uint32_t tile, int lane_shift, int32_t all)
      : first(((tile * Shape::loads << lane_shift) + (threadIdx.x & ((1 << lane_shift) - 1))) *
              Shape::length),
        spacing(Shape::length << lane_shift),
        width(all) {}

  __device__ int32_t start(int load) const { return first + load * spacing; }
  __device__ bool has(int load) const { return start(load) < width; }
  __device__ int32_t readable(int load) const { return min(start(load), width - Shape::length); }
};

inline bool goes_by_columns(int64_t row_stride, int64_t column_stride) {
  return std::abs(column_stride) > std::abs(row_stride);
}

// A dense operand. Strides are in bytes.
struct DenseView {
  char *data = nullptr;
  int64_t row_stride = 0, column_stride = 0;

  template <class T>
  static DenseView of(const void *data, int64_t row_stride, int64_t column_stride) {
    constexpr auto bytes = static_cast<int64_t>(sizeof(T));
    return {static_cast<char *>(const_cast<void *>(data)), row_stride * bytes,
            column_stride * bytes};
  }
  template <class T>
  static DenseView x_of(const ColumnBlock &block) {
    return of<T>(block.first.x, block.first.x_stride, block.strides.x);
  }

  // Whether its rows are whole, aligned vectors, near enough for one multiplication of 32 bits.
  template <class Shape>
  bool has_vectors(int64_t width) const {
    constexpr int64_t bytes = Shape::length * sizeof(typename Shape::Value);
    return Shape::aligned && column_stride == sizeof(typename Shape::Value) &&
           width % Shape::length == 0 && row_stride >= 0 && row_stride <= UINT32_MAX &&
           (reinterpret_cast<uintptr_t>(data) | row_stride) % bytes == 0;
  }

  __device__ char *address(int32_t row, int32_t column) const {
    return data + row * row_stride + column * column_stride;
  }
};

template <class T>
using NarrowLanes = LaneShape<T, 1, true>;
template <class T>
using WideLanes = LaneShape<T, 2, true>;
template <class T>
using StridedLanes = LaneShape<T, 1, false>;

template <class T, class Visit>
void for_each_shape(const Visit &visit) {
  visit(NarrowLanes<T>{});
  visit(WideLanes<T>{});
  visit(StridedLanes<T>{});
}

// The shape changes no sum's order, so a result does not depend on how X is aligned.
template <class T, class Visit>
void visit_shape(const ColumnBlock &block, int lane_shift, int most_quads, const Visit &visit) {
  const DenseView x = DenseView::x_of<T>(block);
  const bool may_be_wide = most_quads > 1 && WideLanes<T>::lane_shift(lane_shift) == lane_shift;
  if (may_be_wide && block.columns > NarrowLanes<T>::tile_columns(lane_shift) &&
      x.has_vectors<WideLanes<T>>(block.columns)) {
    visit(WideLanes<T>{});
  } else if (x.has_vectors<NarrowLanes<T>>(block.columns)) {
    visit(NarrowLanes<T>{});
  } else {
    visit(StridedLanes<T>{});
  }
}

// For a launch with this many blocks for each tile, so that its grid and its columns fit 32 bits.
inline int64_t most_column_tiles(int64_t blocks) {
  return std::max<int64_t>(1, (1 << 30) / std::max<int64_t>(blocks, 128));
}

template <class Pass>
void for_each_pass(const ColumnBlock &block, int64_t columns, const Pass &pass) {
  for (int64_t first = 0; first < block.columns; first += columns) pass(block.part(first, columns));
}

// Reads rows of X.
template <class Shape>
class LaneInput {
  using T = typename Shape::Value;

 public:
  __device__ LaneInput(const DenseView &x, const LaneColumns<Shape> &columns)
      : row_stride_(x.row_stride) {
#pragma unroll
    for (int load = 0; load < Shape::loads; ++load) {
      starts_[load] = computed_once(x.address(0, columns.readable(load)));
    }
  }

  // Ordinary loads, for the reason of load_x. They have no condition, which would keep the
  // registers occupied for ever: a caller with nothing to read reads row 0, and ignores it.
  __device__ LaneValues<Shape> operator[](uint32_t row) const {
    LaneValues<Shape> values;
#pragma unroll
    for (int load = 0; load < Shape::loads; ++load) {
      const char *address = Shape::aligned
                                ? at_offset(starts_[load], row, static_cast<uint32_t>(row_stride_))
                                : starts_[load] + row * row_stride_;
      T *vector = values.at + load * Shape::length;
      if constexpr (is_complex<T> && !Shape::aligned) {
        const auto *number = reinterpret_cast<const T *>(address);
        *vector = {__ldca(&number->re), __ldca(&number->im)};
      } else {
        const auto word =
            __ldca(reinterpret_cast<const Word<Shape::length * sizeof(T)> *>(address));
        memcpy(vector, &word, sizeof word);
      }
    }
    return values;
  }

 private:
  const char *starts_[Shape::loads];
  int64_t row_stride_;
};

template <class T, int Count>
__device__ __forceinline__ Elements<Sum<T>, Count> widened(const Elements<T, Count> &values) {
  Elements<Sum<T>, Count> wide;
#pragma unroll
  for (int e = 0; e < Count; ++e) wide.at[e] = widen(values.at[e]);
  return wide;
}

// Fused by hand, so that every shape rounds alike.
template <class S>
__device__ __forceinline__ void add_product(S &sum, S a, S b) {
  if constexpr (is_complex<S>) {
    sum = {fma(-a.im, b.im, fma(a.re, b.re, sum.re)), fma(a.im, b.re, fma(a.re, b.im, sum.im))};
  } else {
    sum = fma(a, b, sum);
  }
}

template <class S, int Count>
__device__ __forceinline__ void add_products(Elements<S, Count> &sums, S value,
                                             const Elements<S, Count> &factors) {
#pragma unroll
  for (int e = 0; e < Count; ++e) add_product(sums.at[e], value, factors.at[e]);
}

// Every stream gets the sum over its group of `streams`, a power of two.
template <class S, int Count>
__device__ __forceinline__ void sum_streams(Elements<S, Count> &sums, int lane_shift, int streams) {
#pragma unroll 1
  for (int distance = 1 << lane_shift; distance < streams << lane_shift; distance *= 2) {
#pragma unroll
    for (S &sum : sums.at) sum += from_lane(sum, lane_index() ^ distance);
  }
}

}  // namespace libspla::core::gpu
