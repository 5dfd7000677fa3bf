// Stores a warp's patches of op(A) x. A patch's corner is its first row and column.
#pragma once

#include "cuda/tiles/patches.cuh"

namespace libspla::core::gpu {

// The first rows in op(A) of some of a strip's patches. Those from `used` on lie beyond it.
template <int count>
struct PatchRows {
  int32_t rows[count];

  __device__ __forceinline__ PatchRows(const StripProduct &product, int32_t first_patch, int used) {
#pragma unroll
    for (int k = 0; k < count; ++k) {
      rows[k] = k < used ? __ldg(product.layout.patch_rows + first_patch + k) : product.rows;
    }
  }
};

template <int count>
__device__ __forceinline__ void apply_alpha(float (&sums)[count], const StripProduct &product) {
  const float alpha = product.results.alpha.get();
  if (alpha == 1) return;
#pragma unroll
  for (float &sum : sums) scale_sum(sum, alpha);
}

// The usual case, in which y is not read and each run is one store or none.
__device__ __forceinline__ bool has_whole_runs(const StripProduct &product) {
  return product.results.out.aligned && product.results.beta.get() == 0 &&
         (product.runs_go_down || product.x.lines % run_length == 0);
}

template <bool m_is_row, bool down>
__device__ __forceinline__ void store_two_patches(uint4 one, int2 one_corner, uint4 next,
                                                  int2 next_corner, const StripProduct &product,
                                                  int32_t batch) {
  const Runs &out = product.results.out;
  const auto store = [&](int2 corner, int m, int n, uint4 squares) {
    const int32_t row = corner.x + (m_is_row ? m : n), column = corner.y + (m_is_row ? n : m);
    const uint4 run = exchange_in_quads(squares);
    uint16_t *first = out.data + batch * out.batch_stride + (down ? row : column) +
                      static_cast<uint32_t>(down ? column : row) * out.across_stride;
    if (row < product.rows && column < product.x.lines) *reinterpret_cast<uint4 *>(first) = run;
  };
  if constexpr (down == m_is_row) {
    const PatchPoint point(true);
    store(one_corner, point.m, point.n, transpose_squares(one));
    store(next_corner, point.m, point.n, transpose_squares(next));
  } else {
    // The upper halves of both patches and then the lower ones, for twice as long a stretch.
    const int2 corner = lane_index() % 4 < 2 ? one_corner : next_corner;
    const int m = lane_index() / 4, n = lane_index() % 2 * 8;
    store(corner, m, n, {one.x, one.z, next.x, next.z});
    store(corner, m + 8, n, {one.y, one.w, next.y, next.w});
  }
}

// Sums that already have their alpha, for any `out` and y.
template <class T, bool m_is_row, int count, class Corner>
__device__ __forceinline__ void store_any_runs(float (&sums)[count], int patches,
                                               const StripProduct &product, int32_t batch,
                                               const Corner &corner) {
  const bool down = product.runs_go_down;
  const PatchPoint point(down == m_is_row);
  store_patches<T>(sums, patches, product.results, batch, down == m_is_row, [&](int patch) {
    const int2 first = corner(patch);
    const int32_t row = first.x + (m_is_row ? point.m : point.n);
    const int32_t column = first.y + (m_is_row ? point.n : point.m);
    const int32_t rows = product.rows - row;
    const int32_t columns = product.x.lines - column;
    return down ? RunPlace{row, column, columns > 0 ? rows : 0}
                : RunPlace{column, row, rows > 0 ? columns : 0};
  });
}

// Patches from `patches` on lie beyond the rows.
template <class T, bool m_is_row, int count, class Corner>
__device__ __forceinline__ void store_product(float (&sums)[count], int patches,
                                              const StripProduct &product, int32_t batch,
                                              const Corner &corner) {
  apply_alpha(sums, product);
  if (!has_whole_runs(product))
    return store_any_runs<T, m_is_row>(sums, patches, product, batch, corner);
  const auto store = [&](auto down) {
#pragma unroll
    for (int patch = 0; patch < count / patch_sums; patch += 2) {
      if (patch >= patches) break;
      store_two_patches<m_is_row, decltype(down)::value>(
          narrow_patch<T>(sums + patch * patch_sums), corner(patch),
          narrow_patch<T>(sums + (patch + 1) * patch_sums), corner(patch + 1), product, batch);
    }
  };
  product.runs_go_down ? store(std::true_type{}) : store(std::false_type{});
}

}  // namespace libspla::core::gpu
