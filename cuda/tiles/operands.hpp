// The operands of a tensor-core kernel: f16 or bf16, as bits. Strides count elements.
#pragma once

#include <cstdlib>

#include "bsr/view.hpp"
#include "plan/product.hpp"
#include "tiles/layout.hpp"

namespace libspla::core::gpu {

// What a thread moves at once: 16 bytes.
inline constexpr int run_length = 8;

inline bool starts_runs(const void *data, int64_t stride, int64_t batch_stride) {
  return reinterpret_cast<uintptr_t>(data) % 16 == 0 && stride % run_length == 0 &&
         batch_stride % run_length == 0;
}

// A dense factor as lines, along which the product sums: the columns of x, for one.
struct Factor {
  const uint16_t *data;
  int64_t line_stride, inner_stride, batch_stride;
  int32_t lines, inner;
  bool across;   // neighbours in memory are in neighbouring lines, rather than in one
  bool aligned;  // every run of such neighbours is 16 aligned bytes

  static Factor of(const void *data, int64_t lines, int64_t line_stride, int64_t inner,
                   int64_t inner_stride, int64_t batch_stride) {
    const bool across = lines > 1 && std::abs(line_stride) < std::abs(inner_stride);
    return {static_cast<const uint16_t *>(data),
            line_stride,
            inner_stride,
            batch_stride,
            static_cast<int32_t>(lines),
            static_cast<int32_t>(inner),
            across,
            (across ? line_stride : inner_stride) == 1 &&
                starts_runs(data, across ? inner_stride : line_stride, batch_stride)};
  }
};

// How an array that is laid out like the values holds the tiles; see tiles/layout.hpp.
struct TileArrangement {
  int32_t side, line_length, lines_in_block;
  int64_t lines;
  bool by_column;

  // The side is the layout's to set.
  static TileArrangement of(const BsrView &matrix) {
    const BlockShape block = matrix.shape.by_column ? matrix.shape.transposed() : matrix.shape;
    return {0, block.columns, block.rows, matrix.blocks * block.rows, matrix.shape.by_column};
  }

  SPLA_HOST_DEVICE int64_t position(int32_t place, int32_t line, int32_t along) const {
    return int64_t{first_line_of(place) + line} * line_length + number_in_line(place) * side +
           along;
  }
};

struct TileValues {
  const uint16_t *data;
  int64_t stride, batch_stride;
  TileArrangement arrangement;

  SPLA_HOST_DEVICE bool aligned() const {
    return stride == 1 && reinterpret_cast<uintptr_t>(data) % 16 == 0 &&
           batch_stride % run_length == 0;
  }
};

// One of `out` and y. Its runs go along one axis, the same for both.
struct Runs {
  uint16_t *data;
  int64_t step, across_stride, batch_stride;
  bool aligned;

  static Runs of(void *data, int64_t step, int64_t across_stride, int64_t batch_stride) {
    return {static_cast<uint16_t *>(data), step, across_stride, batch_stride,
            step == 1 && starts_runs(data, across_stride, batch_stride)};
  }
};

using Coefficient = TypedScalar<float>;

struct Results {
  Runs out, y;
  Coefficient alpha, beta;
};

// Which strip, columns and batch a task takes. The strips go through a band of columns at a time,
// which stays in L2, and neighbouring tasks share a strip's tiles.
struct StripTasks {
  int32_t count, width, widths, band;  // `widths` cover the columns; `band` counts widths
  int32_t parts;                       // the thread blocks that share each task
  bool twins;  // tasks go in pairs that share their tiles; `widths` and `band` are then even

  struct Task {
    int32_t strip, first_column, batch;
  };

  SPLA_HOST_DEVICE Task operator()(uint32_t index, uint32_t strips) const {
    const uint32_t batch = index / (strips * widths);
    index -= batch * strips * widths;
    const uint32_t first = index / (strips * band) * band;
    index -= first * strips;
    const uint32_t here = widths - first < static_cast<uint32_t>(band) ? widths - first : band;
    return {static_cast<int32_t>(index / here), static_cast<int32_t>(first + index % here) * width,
            static_cast<int32_t>(batch)};
  }
};

// out = alpha op(A) x + beta y
struct StripProduct {
  StripView layout;
  StripTasks tasks;
  int32_t rows, batches, most_tiles;
  Factor x;
  TileValues values;
  Results results;
  bool runs_go_down;  // along a column of out
};

// The sampled product, whose results are laid out like the values.
struct TileSamples {
  Factor left, right;
  TileArrangement arrangement;
  Results results;
  const float *gate;
  int64_t gate_stride;
  int32_t batches;
};

}  // namespace libspla::core::gpu
