// Where a lane's sums go: to the result, as Output::store would take them, or to partial sums.
#pragma once

#include "cuda/lane_columns.cuh"

namespace libspla::core::gpu {

// It computes no dot product.
template <class Shape>
class LaneOutput {
  using T = typename Shape::Value;
  using Columns = LaneColumns<Shape>;
  using Vector = Word<Shape::length * sizeof(T)>;

 public:
  explicit LaneOutput(const ColumnBlock &block)
      : out_(DenseView::of<T>(block.first.out, block.first.out_stride, block.strides.out)),
        y_(DenseView::of<T>(block.first.y, block.first.y_stride, block.strides.y)),
        operand_(DenseView::of<T>(block.first.diagonal_operand.data,
                                  block.first.diagonal_operand.stride,
                                  block.strides.diagonal_operand)),
        out_has_vectors_(out_.has_vectors<Shape>(block.columns)),
        y_has_vectors_(y_.has_vectors<Shape>(block.columns)),
        only_scales_(block.first.only_scales<Sum<T>>()),
        alpha_(Factor::of(block.first.alpha)),
        beta_(Factor::of(block.first.beta)),
        row_scale_(block.first.row_scale),
        diagonal_(block.first.diagonal) {}

  __device__ void store(int32_t row, const Columns &columns, LaneSums<Shape> sums) const {
    if (only_scales_) {
#pragma unroll
      for (Sum<T> &sum : sums.at) sum = scaled(alpha_.given, sum);
    } else {
      finish(row, columns, sums);
    }
    LaneValues<Shape> stored;
#pragma unroll
    for (int e = 0; e < Shape::elements; ++e) stored.at[e] = narrow<T>(sums.at[e]);
    write(row, columns, stored);
  }

 private:
  using Factor = TypedScalar<Sum<T>>;

  __device__ void finish(int32_t row, const Columns &columns, LaneSums<Shape> &sums) const {
    if (row_scale_.given()) {
      const Sum<T> scale = widen(row_scale_[row]);
#pragma unroll
      for (Sum<T> &sum : sums.at) sum = scale * sum;
    }
    if (diagonal_.given()) {
      add_products(sums, widen(diagonal_[row]), widened(read(operand_, false, row, columns)));
    }
    const Sum<T> alpha = alpha_.get();
#pragma unroll
    for (Sum<T> &sum : sums.at) sum = is_zero(alpha) ? Sum<T>{} : scaled(alpha, sum);
    const Sum<T> beta = beta_.get();
    if (is_zero(beta)) return;
    const LaneValues<Shape> y = read(y_, y_has_vectors_, row, columns);
#pragma unroll
    for (int e = 0; e < Shape::elements; ++e) sums.at[e] += scaled(beta, widen(y.at[e]));
  }

  // Only its own columns, since y may be the result that another lane writes.
  __device__ static LaneValues<Shape> read(const DenseView &view, bool has_vectors, int32_t row,
                                           const Columns &columns) {
    LaneValues<Shape> values{};
#pragma unroll
    for (int load = 0; load < Shape::loads; ++load) {
      if (!columns.has(load)) continue;
      const char *address = view.address(row, columns.start(load));
      T *vector = values.at + load * Shape::length;
      if (Shape::length > 1 && has_vectors) {
        const Vector word = __ldcs(reinterpret_cast<const Vector *>(address));
        memcpy(vector, &word, sizeof word);
        continue;
      }
#pragma unroll
      for (int i = 0; i < Shape::length; ++i) {
        vector[i] = *reinterpret_cast<const T *>(address + i * view.column_stride);
      }
    }
    return values;
  }

  __device__ void write(int32_t row, const Columns &columns,
                        const LaneValues<Shape> &values) const {
#pragma unroll
    for (int load = 0; load < Shape::loads; ++load) {
      if (!columns.has(load)) continue;
      char *address = out_.address(row, columns.start(load));
      const T *vector = values.at + load * Shape::length;
      if (Shape::aligned && out_has_vectors_) {
        Vector word;
        memcpy(&word, vector, sizeof word);
        __stcs(reinterpret_cast<Vector *>(address), word);
        continue;
      }
#pragma unroll
      for (int i = 0; i < Shape::length; ++i) {
        *reinterpret_cast<T *>(address + i * out_.column_stride) = vector[i];
      }
    }
  }

  DenseView out_, y_, operand_;
  bool out_has_vectors_, y_has_vectors_, only_scales_;
  Factor alpha_, beta_;
  RowInput<T> row_scale_, diagonal_;
};

// Rows of partial sums, each of whole tiles. A lane keeps its own together, whatever their columns,
// so the kernel that adds them up must have the same shape and streams.
template <class Shape>
struct Partials {
  using Sums = LaneSums<Shape>;

  uint4 *data;
  uint32_t row_quads;

  // The place of this lane's first quad in a row.
  __device__ static uint32_t place(uint32_t tile, int lane_shift) {
    return (tile * Shape::quads << lane_shift) + (threadIdx.x & ((1 << lane_shift) - 1));
  }

  __device__ void store(int64_t partial, uint32_t place, int lane_shift, const Sums &sums) const {
    uint4 quads[Shape::quads];
    memcpy(quads, &sums, sizeof sums);
#pragma unroll
    for (int q = 0; q < Shape::quads; ++q) {
      data[partial * row_quads + place + (q << lane_shift)] = quads[q];
    }
  }

  // Adds every stride-th partial from `first` up to `end`, four of them in flight.
  __device__ void add(int64_t first, int64_t end, int stride, uint32_t place, int lane_shift,
                      Sums &sums) const {
    constexpr int batch = 4;
#pragma unroll 1
    for (int64_t partial = first; partial < end; partial += batch * stride) {
      uint4 quads[batch][Shape::quads] = {};
#pragma unroll
      for (int i = 0; i < batch * Shape::quads; ++i) {
        const int64_t own = partial + i / Shape::quads * stride;
        const int q = i % Shape::quads;
        if (own < end)
          quads[i / Shape::quads][q] = data[own * row_quads + place + (q << lane_shift)];
      }
#pragma unroll
      for (const auto &words : quads) {
        Sums terms;
        memcpy(&terms, words, sizeof terms);
        sums += terms;
      }
    }
  }
};

}  // namespace libspla::core::gpu
