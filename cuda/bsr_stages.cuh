// One tile of a dense product of two factors, which pass through shared memory in stages.
//
// Layout  A line is a row of the left factor or a column of the right one. A stage is `depth` inner
//         positions of all lines, as the sum type, with the lines side by side. Its positions are
//         shuffled, alike in both factors, so that a transposing store meets few bank conflicts.
// Work    A thread moves quads: four elements along the factor's nearer axis, all of its quads from
//         one inner position on. While the warps multiply one stage, the next is on its way to
//         registers. A warp has all rows of up to 32 columns; warps with the same columns share
//         each stage's positions. The sums leave through shared memory, along the nearer axis.
// Holds   What a factor lacks is staged as zeros, and never read. So that no zero meets an Inf,
//         both factors must lack the same positions. Strides and alignment change no sum's order.
#pragma once

#include "cuda/bsr.hpp"
#include "cuda/launch.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {

inline constexpr int stage_threads = 128;
inline constexpr int quad = 4;

template <class T, int Rows, int Columns, int Depth, bool Tf32>
struct StageShape {
  using Value = T;
  static constexpr int rows = Rows, columns = Columns, depth = Depth;
  static constexpr bool tf32 = Tf32;
  static constexpr int warp_columns = std::min(Columns, 32);
  static constexpr int warps_across = Columns / warp_columns;
  static constexpr int warps_deep = stage_threads / lanes / warps_across;
  static constexpr int warp_depth = Depth / warps_deep;
  // That leaves a thread the registers for its sums, and a few more for the next stage.
  static constexpr int resident_blocks = Rows * sizeof(Sum<T>) > 128 ? 3 : 4;
};

// Aligned for the widest accesses that it can have.
template <class T, int Count>
struct alignas(std::min<size_t>(16, Count * sizeof(T))) Adjacent {
  T at[Count];
};

// The padding puts four positions of eight lines into different banks.
template <class Shape, int Lines>
using Stage = Sum<typename Shape::Value>[Shape::depth][Lines + 8];

template <class Shape>
union alignas(16) StageMemory {
  struct {
    Stage<Shape, Shape::rows> left;
    Stage<Shape, Shape::columns> right;
  } stages[2];
  Sum<typename Shape::Value> sums[Shape::warps_deep][Shape::rows][Shape::columns + 1];
};

// Whether the first stride is the better one for neighbouring threads. Zero has one element.
__device__ __forceinline__ bool is_nearer(int64_t stride, int64_t other) {
  return stride != 0 && (other == 0 || llabs(stride) < llabs(other));
}

// A thread's part in moving one factor.
template <class Shape, int Lines>
class QuadMover {
  using T = typename Shape::Value;
  static constexpr int inner_quads = Shape::depth / quad;
  static constexpr int sharers = stage_threads / Shape::depth;  // of one position
  static constexpr int line_step = sharers * quad;
  static constexpr int quads = (Lines + line_step - 1) / line_step;

 public:
  // The factor has `lines` from the tile's first on, which may be more than the tile's, or none.
  __device__ QuadMover(int64_t line_stride, int64_t inner_stride, int64_t lines)
      : line_stride_(line_stride),
        inner_stride_(inner_stride),
        along_inner_(is_nearer(inner_stride, line_stride)),
        position_(along_inner_ ? threadIdx.x % inner_quads * quad : threadIdx.x / sharers),
        line_(along_inner_ ? threadIdx.x / inner_quads : threadIdx.x % sharers * quad),
        lines_(static_cast<int>(max(min(lines, int64_t{Lines}), int64_t{0})) - line_) {
    if (along_inner_ && inner_stride == 1) short_positions_ = quad - 1;
    const bool has_short_quad = lines_ % line_step > 0 && lines_ % line_step < quad;
    if (!along_inner_ && line_stride == 1 && !has_short_quad) short_positions_ = 0;
    // Keeps the compiler from working these out again in each stage.
    asm("" : "+r"(lines_), "+r"(short_positions_));
  }

  // This thread's, within each stage.
  __device__ int position() const { return position_; }

  // From the tile's first line at `inner`, where the factor has `positions` more, or none.
  __device__ void fetch(const T *first_line, int64_t inner, int positions) {
    using Quad = Adjacent<T, quad>;
    const T *own = first_line + (inner * inner_stride_ + line_ * line_stride_);
    const int64_t step = line_step * line_stride_;
    if (positions > short_positions_ && reinterpret_cast<uintptr_t>(own) % alignof(Quad) == 0) {
#pragma unroll
      for (int i = 0; i < quads; ++i, own += step) {
        if (i * line_step < lines_) held_[i] = *reinterpret_cast<const Quad *>(own);
      }
      return;
    }
    const int64_t stride = along_inner_ ? inner_stride_ : line_stride_;
#pragma unroll
    for (int i = 0; i < quads; ++i, own += step) {
      const int lines = lines_ - i * line_step;
      const int count = min(lines, positions) <= 0 ? 0 : along_inner_ ? positions : lines;
      const T *element = own;
#pragma unroll
      for (int e = 0; e < quad; ++e, element += stride) held_[i].at[e] = e < count ? *element : T{};
    }
  }

  __device__ void put(Stage<Shape, Lines> &stage) const {
    const int shuffled = position_ % quad * inner_quads + position_ / quad;
#pragma unroll
    for (int i = 0; i < quads; ++i) {
      const int line = line_ + i * line_step;
      if (Lines % line_step != 0 && line >= Lines) continue;
      Adjacent<Sum<T>, quad> staged;
#pragma unroll
      for (int e = 0; e < quad; ++e) staged.at[e] = as_staged(held_[i].at[e]);
      if (along_inner_) {
#pragma unroll
        for (int e = 0; e < quad; ++e) stage[shuffled + e * inner_quads][line] = staged.at[e];
      } else {
        *reinterpret_cast<Adjacent<Sum<T>, quad> *>(&stage[shuffled][line]) = staged;
      }
    }
  }

 private:
  __device__ static Sum<T> as_staged(T value) {
#if __CUDA_ARCH__ >= 800
    if constexpr (Shape::tf32) {
      uint32_t bits;
      asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
      value = __uint_as_float(bits);
    }
#endif
    return widen(value);
  }

  int64_t line_stride_, inner_stride_;
  bool along_inner_;
  int position_, line_;
  int lines_;                        // from this thread's first on
  int short_positions_ = INT32_MAX;  // with more than these, its quads are whole and contiguous
  Adjacent<T, quad> held_[quads] = {};
};

// A warp's share of the tile and of each stage.
template <class Shape>
struct WarpPlace {
  int first_column = threadIdx.x / lanes % Shape::warps_across * Shape::warp_columns;
  int layer = threadIdx.x / lanes / Shape::warps_across;
};

// A warp's sums by fused multiply-adds. Its lanes lie four down and eight across, and each has a
// quad of every 16 rows.
template <class Shape, bool Tf32 = Shape::tf32>
class WarpSums {
  using S = Sum<typename Shape::Value>;
  static constexpr int groups = Shape::rows / 16, across = Shape::warp_columns / 8;

 public:
  __device__ void add(const Stage<Shape, Shape::rows> &left,
                      const Stage<Shape, Shape::columns> &right) {
#pragma unroll 8
    for (int step = 0; step < Shape::warp_depth; ++step) {
      const int position = warp_.layer * Shape::warp_depth + step;
      const auto of_right =
          *reinterpret_cast<const Adjacent<S, across> *>(&right[position][column_]);
#pragma unroll
      for (int group = 0; group < groups; ++group) {
        const auto of_left =
            *reinterpret_cast<const Adjacent<S, quad> *>(&left[position][group * 16 + row_]);
#pragma unroll
        for (int e = 0; e < quad * across; ++e) {
          sums_[group][e] = fma(of_left.at[e / across], of_right.at[e % across], sums_[group][e]);
        }
      }
    }
  }

  __device__ void put(StageMemory<Shape> &memory) const {
#pragma unroll
    for (int group = 0; group < groups; ++group) {
#pragma unroll
      for (int e = 0; e < quad * across; ++e) {
        memory.sums[warp_.layer][group * 16 + row_ + e / across][column_ + e % across] =
            sums_[group][e];
      }
    }
  }

 private:
  WarpPlace<Shape> warp_;
  int row_ = lane_index() / 8 * quad;
  int column_ = warp_.first_column + lane_index() % 8 * across;
  S sums_[groups][quad * across] = {};
};

// The same on tensor cores, in pieces of 16 rows and 8 columns. Lane 4 g + t holds lines g and
// g + 8 at positions t and t + 4 of a factor's piece, and rows g and g + 8 at columns 2 t and
// 2 t + 1 of the sums. Code for a GPU before sm_80 is never launched.
template <class Shape>
class WarpSums<Shape, true> {
  static constexpr int down = Shape::rows / 16, across = Shape::warp_columns / 8;

 public:
  __device__ void add(const Stage<Shape, Shape::rows> &left,
                      const Stage<Shape, Shape::columns> &right) {
#if __CUDA_ARCH__ >= 800
#pragma unroll
    for (int step = 0; step < Shape::warp_depth; step += 8) {
      const int position = warp_.layer * Shape::warp_depth + step + t_;
      const auto word = [&](const auto &stage, int later, int line) {
        return __float_as_uint(stage[position + later][line + g_]);
      };
#pragma unroll
      for (int piece = 0; piece < down * across; ++piece) {
        const int row = piece / across * 16, column = warp_.first_column + piece % across * 8;
        float(&sums)[4] = sums_[piece];
        asm volatile(
            "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
            "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(word(left, 0, row)), "r"(word(left, 0, row + 8)), "r"(word(left, 4, row)),
              "r"(word(left, 4, row + 8)), "r"(word(right, 0, column)),
              "r"(word(right, 4, column)));
      }
    }
#endif
  }

  __device__ void put(StageMemory<Shape> &memory) const {
#pragma unroll
    for (int piece = 0; piece < down * across; ++piece) {
      const int row = piece / across * 16 + g_;
      const int column = warp_.first_column + piece % across * 8 + 2 * t_;
#pragma unroll
      for (int e = 0; e < 4; ++e) {
        memory.sums[warp_.layer][row + e / 2 * 8][column + e % 2] = sums_[piece][e];
      }
    }
  }

 private:
  WarpPlace<Shape> warp_;
  int g_ = lane_index() / 4, t_ = lane_index() % 4;
  float sums_[down * across][4] = {};
};

// Leaves the tile in memory.sums. Each call of `fetch_next` has both movers fetch one more stage.
template <class Shape, class Fetch>
__device__ __forceinline__ void multiply_stages(StageMemory<Shape> &memory, int64_t stages,
                                                const QuadMover<Shape, Shape::rows> &left,
                                                const QuadMover<Shape, Shape::columns> &right,
                                                const Fetch &fetch_next) {
  WarpSums<Shape> sums;
#pragma unroll 1
  for (int64_t next = 0; next <= stages; ++next) {
    auto &filled = memory.stages[next & 1], &ready = memory.stages[~next & 1];
    if (next < stages) fetch_next();
    if (next > 0) sums.add(ready.left, ready.right);
    if (next < stages) {
      left.put(filled.left);
      right.put(filled.right);
    }
    __syncthreads();
  }
  sums.put(memory);
  __syncthreads();
}

// The strides of a tile's y or out, from its first element.
template <class T>
struct TileView {
  T *first;
  int64_t row_stride, column_stride;

  __device__ T &at(int row, int column) const {
    return first[row * row_stride + column * column_stride];
  }
};

// How many of a tile's rows and columns there are; either may be more than the tile's, or none.
struct TileExtent {
  int64_t rows, columns;

  __device__ bool has(int row, int column) const { return row < rows && column < columns; }
};

// out = alpha sums + beta y within `stored`, where a sum outside `summed` is zero.
template <class Shape, class T>
__device__ __forceinline__ void store_tile(const StageMemory<Shape> &memory, TileExtent stored,
                                           TileExtent summed, Sum<T> alpha, Sum<T> beta,
                                           const TileView<T> &y, const TileView<T> &out) {
  constexpr int each = Shape::rows * Shape::columns / stage_threads, at_once = std::min(each, 8);
  const bool down_first = is_nearer(out.row_stride, out.column_stride);
  int row = down_first ? threadIdx.x % Shape::rows : threadIdx.x / Shape::columns;
  int column = down_first ? threadIdx.x / Shape::rows : threadIdx.x % Shape::columns;
  const int down = down_first ? 0 : stage_threads / Shape::columns;
  const int across = down_first ? stage_threads / Shape::rows : 0;
#pragma unroll 1
  for (int done = 0; done < each; done += at_once) {
    T old[at_once] = {};
    if (beta != 0) {
#pragma unroll
      for (int i = 0; i < at_once; ++i) {
        const int own_row = row + i * down, own_column = column + i * across;
        if (stored.has(own_row, own_column)) old[i] = y.at(own_row, own_column);
      }
    }
#pragma unroll
    for (int i = 0; i < at_once; ++i, row += down, column += across) {
      Sum<T> sum = memory.sums[0][row][column];
#pragma unroll
      for (int layer = 1; layer < Shape::warps_deep; ++layer)
        sum += memory.sums[layer][row][column];
      sum = alpha != 0 && summed.has(row, column) ? alpha * sum : 0;
      if (beta != 0) sum += beta * widen(old[i]);
      if (stored.has(row, column)) out.at(row, column) = narrow<T>(sum);
    }
  }
}

// A thread block for each tile. The kernel's last parameter is the tile of a launch's first one.
template <class... Parameters, class... Arguments>
void launch_tiles(void (*kernel)(Parameters...), int64_t tiles, Stream stream,
                  const Arguments &...arguments) {
  constexpr int64_t most = INT32_MAX;
  for (int64_t first = 0; first < tiles; first += most) {
    launch(kernel, {std::min(tiles - first, most), stage_threads}, stream, arguments..., first);
  }
}

template <template <class, int, bool> class Shapes, class T, bool Tf32, class Visit>
void visit_stage_side(int32_t side, const Visit &visit) {
  if (side <= 16) return visit(Shapes<T, 16, Tf32>{});
  if constexpr (std::is_same_v<T, float>) {
    if (side > 32) return visit(Shapes<T, 64, Tf32>{});
  }
  visit(Shapes<T, 32, Tf32>{});
}

// Visits the Shapes<T, side, tf32> whose side suits the blocks'. Only f32 has the largest: f64
// lacks the registers, and the 16-bit types mostly have kernels of their own.
template <template <class, int, bool> class Shapes, class Visit>
void visit_stage_shape(int32_t type, int32_t side, Staging staging, const Visit &visit) {
  if (staging == Staging::tf32) return visit_stage_side<Shapes, float, true>(side, visit);
  visit_type(type, [&]<class T>(T) {
    if constexpr (!is_complex<T>) visit_stage_side<Shapes, T, false>(side, visit);
  });
}

// Loads the kernel that kernel_of(Shape{}) gives. Code for an older GPU runs on a new one too, so
// it is the kernel that knows whether it has TF32.
template <template <class, int, bool> class Shapes, class KernelOf>
Staging load_staged(int32_t type, int32_t side, Staging wanted, const KernelOf &kernel_of) {
  int architecture = 0;
  visit_stage_shape<Shapes>(type, side, wanted,
                            [&](auto shape) { architecture = architecture_of(kernel_of(shape)); });
  if (wanted != Staging::tf32 || architecture >= 80) return wanted;
  return load_staged<Shapes>(type, side, Staging::exact, kernel_of);
}

}  // namespace libspla::core::gpu
