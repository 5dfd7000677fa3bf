// Layout  Eigen works on packed copies of tiles. Operations, sides and triangles are undone in the
//         copying, so that each type needs one product, one solve and one factorisation.
// Work    A task is a tile of one batch's result, or the whole of several small ones.
// Holds   The tiles follow from the sizes alone, so the bits do not depend on the threads.
#include "cpu/blas.hpp"

#include <Eigen/Core>
#include <complex>

#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

constexpr int64_t tile = 256;

template <class T>
using Packed = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

// One matrix with any strides. Eigen's Map takes no negative ones.
template <class T>
struct Window {
  T *data;
  int64_t row_stride, column_stride;
  bool conjugate;

  static Window of(const BlasMatrices &matrices, int64_t batch) {
    T *const first = matrices.list != nullptr
                         ? static_cast<T *>(matrices.list[batch])
                         : static_cast<T *>(matrices.data) + batch * matrices.batch_stride;
    const Window stored{first, 1, matrices.leading, matrices.operation == SPLA_OPERATION_ADJOINT};
    return matrices.operation == SPLA_OPERATION_PLAIN ? stored : stored.transposed();
  }

  T &operator()(int64_t row, int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }
  Window transposed() const { return {data, column_stride, row_stride, conjugate}; }
  Window from(int64_t row, int64_t column) const {
    return {&(*this)(row, column), row_stride, column_stride, conjugate};
  }
  Window upside_down(int64_t rows) const {
    return {&(*this)(rows - 1, 0), -row_stride, column_stride, conjugate};
  }

  void load(Packed<T> &copy, int64_t rows, int64_t columns) const {
    copy.resize(rows, columns);
    for (int64_t j = 0; j < columns; ++j) {
      for (int64_t i = 0; i < rows; ++i) {
        copy(i, j) = conjugate ? Eigen::numext::conj((*this)(i, j)) : (*this)(i, j);
      }
    }
  }

  template <class Element>
  void store(int64_t rows, int64_t columns, const Element &element) const {
    for (int64_t j = 0; j < columns; ++j) {
      for (int64_t i = 0; i < rows; ++i) (*this)(i, j) = element(i, j);
    }
  }
};

// A real factor scales each part alone, so that its zero imaginary part never meets an Inf.
template <class T>
T times(Number factor, T value) {
  using Real = typename Eigen::NumTraits<T>::Real;
  if constexpr (Eigen::NumTraits<T>::IsComplex) {
    if (factor.im != 0)
      return T(static_cast<Real>(factor.re), static_cast<Real>(factor.im)) * value;
  }
  return static_cast<Real>(factor.re) * value;
}

template <class Visitor>
void visit_eigen_type(int32_t type, const Visitor &visitor) {
  visit_type(type, [&]<class T>(T) {
    if constexpr (is_complex<T>) {
      visitor(std::complex<decltype(T::re)>{});
    } else if constexpr (!is_half<T>) {
      visitor(T{});
    }
  });
}

struct Tile {
  int64_t batch, row, column, rows, columns;
};

// The matrices that a task keeps from one tile to the next.
template <class T>
struct Copies {
  Packed<T> a, b, out;
};

// Calls body(copies, tile) for each tile of `height` rows. An element takes `depth` operations.
template <class T, class Body>
void for_each_tile(ThreadPool &pool, const BlasCall &call, int64_t height, int64_t depth,
                   const Body &body) {
  const int64_t down = divide_up(call.rows, height), across = divide_up(call.columns, tile);
  const int64_t elements =
      std::min<int64_t>(call.rows, height) * std::min<int64_t>(call.columns, tile);
  const int64_t grain = divide_up(divide_up(loop_grain, elements), depth);
  const int64_t count = call.batches * down * across;
  if (count > grain) pool.start();
  pool.run_ranges(count, grain, [&](int64_t begin, int64_t end) {
    Copies<T> copies;
    for (int64_t index = begin; index < end; ++index) {
      const int64_t row = index % down * height, column = index / down % across * tile;
      body(copies, Tile{index / (down * across), row, column, std::min(height, call.rows - row),
                        std::min(tile, call.columns - column)});
    }
  });
}

template <class T>
void multiply_tile(const BlasCall &call, int64_t inner, Copies<T> &copies, const Tile &at) {
  copies.out.setZero(at.rows, at.columns);
  for (int64_t k = 0; k < inner; k += tile) {
    const int64_t depth = std::min(tile, inner - k);
    Window<T>::of(call.a, at.batch).from(at.row, k).load(copies.a, at.rows, depth);
    Window<T>::of(call.b, at.batch).from(k, at.column).load(copies.b, depth, at.columns);
    copies.out.noalias() += copies.a * copies.b;
  }
  const Window<T> out = Window<T>::of(call.out, at.batch).from(at.row, at.column);
  out.store(at.rows, at.columns, [&](int64_t i, int64_t j) {
    const T product = times(call.alpha, copies.out(i, j));
    return is_zero(call.beta) ? product : product + times(call.beta, out(i, j));
  });
}

template <class T>
void add_tile(const BlasCall &call, Copies<T> &copies, const Tile &at) {
  const bool has_a = !is_zero(call.alpha), has_b = !is_zero(call.beta);
  if (has_a) Window<T>::of(call.a, 0).from(at.row, at.column).load(copies.a, at.rows, at.columns);
  if (has_b) Window<T>::of(call.b, 0).from(at.row, at.column).load(copies.b, at.rows, at.columns);
  const Window<T> out = Window<T>::of(call.out, 0).from(at.row, at.column);
  out.store(at.rows, at.columns, [&](int64_t i, int64_t j) {
    const T first = has_a ? times(call.alpha, copies.a(i, j)) : T{};
    return has_b ? first + times(call.beta, copies.b(i, j)) : first;
  });
}

// The tile is some whole right-hand sides, of the equation with `a` on the left.
template <class T>
void solve_tile(const BlasCall &call, Triangle triangle, Copies<T> &copies, const Tile &at) {
  Window<T> a = Window<T>::of(call.a, at.batch), x = Window<T>::of(call.out, at.batch);
  bool upper = triangle.upper == (call.a.operation == SPLA_OPERATION_PLAIN);
  if (triangle.on_the_right) {
    a = a.transposed();
    x = x.transposed();
    upper = !upper;
  }
  x = x.from(0, at.column);
  if (upper) {
    a = a.upside_down(at.rows).transposed().upside_down(at.rows).transposed();
    x = x.upside_down(at.rows);
  }
  a.load(copies.a, at.rows, at.rows);
  if (triangle.unit_diagonal) copies.a.diagonal().setOnes();
  x.load(copies.out, at.rows, at.columns);
  // Scaled first, as in BLAS: the unscaled solution may be out of the type's range.
  copies.out = copies.out.unaryExpr([&](T value) { return times(call.alpha, value); });
  copies.a.template triangularView<Eigen::Lower>().solveInPlace(copies.out);
  x.store(at.rows, at.columns, [&](int64_t i, int64_t j) { return copies.out(i, j); });
}

template <class T>
auto size_of(T value) {
  return std::abs(std::real(value)) + std::abs(std::imag(value));
}

// Not PartialPivLU: its complex division overflows beyond the square root of the type's range, and
// it chooses other complex pivots than LAPACK and cuBLAS. Returns the matrix's info.
template <class T>
int32_t factor(Packed<T> &matrix, int32_t *pivots) {
  const auto size = static_cast<int32_t>(matrix.rows());
  int32_t info = 0;
  for (int32_t k = 0; k < size; ++k) {
    int32_t best = k;
    for (int32_t i = k + 1; i < size; ++i) {
      if (size_of(matrix(i, k)) > size_of(matrix(best, k))) best = i;
    }
    pivots[k] = best + 1;
    matrix.row(k).swap(matrix.row(best));
    const T pivot = matrix(k, k);
    if (pivot == T{}) {
      if (info == 0) info = k + 1;
      continue;
    }
    const int32_t rest = size - k - 1;
    for (int32_t i = k + 1; i < size; ++i) matrix(i, k) /= pivot;
    for (int32_t j = k + 1; j < size; ++j) {
      matrix.col(j).tail(rest) -= matrix(k, j) * matrix.col(k).tail(rest);
    }
  }
  return info;
}

template <class T>
void factor_batches(const BlasCall &call, int64_t begin, int64_t end, int32_t *pivots,
                    int32_t *info) {
  Packed<T> copy;
  for (int64_t batch = begin; batch < end; ++batch) {
    const Window<T> matrix = Window<T>::of(call.out, batch);
    matrix.load(copy, call.rows, call.rows);
    info[batch] = factor(copy, pivots + batch * call.rows);
    matrix.store(call.rows, call.rows, [&](int64_t i, int64_t j) { return copy(i, j); });
  }
}

}  // namespace

void CpuBlas::gemm(const BlasCall &call, int32_t inner, Stream /*stream*/) {
  visit_eigen_type(call.type, [&]<class T>(T) {
    for_each_tile<T>(pool_, call, tile, inner, [&](Copies<T> &copies, const Tile &at) {
      multiply_tile(call, inner, copies, at);
    });
  });
}

void CpuBlas::geam(const BlasCall &call, Stream /*stream*/) {
  visit_eigen_type(call.type, [&]<class T>(T) {
    for_each_tile<T>(pool_, call, tile, 1,
                     [&](Copies<T> &copies, const Tile &at) { add_tile(call, copies, at); });
  });
}

void CpuBlas::trsm(const BlasCall &call, Triangle triangle, Stream /*stream*/) {
  BlasCall on_the_left = call;
  if (triangle.on_the_right) std::swap(on_the_left.rows, on_the_left.columns);
  const int64_t size = on_the_left.rows;
  visit_eigen_type(call.type, [&]<class T>(T) {
    for_each_tile<T>(pool_, on_the_left, size, size, [&](Copies<T> &copies, const Tile &at) {
      solve_tile(call, triangle, copies, at);
    });
  });
}

void CpuBlas::getrf(const BlasCall &call, int32_t *pivots, int32_t *info, Stream /*stream*/) {
  const int64_t size = call.rows, grain = divide_up(divide_up(loop_grain, size * size), size);
  if (call.batches > grain) pool_.start();
  visit_eigen_type(call.type, [&]<class T>(T) {
    pool_.run_ranges(call.batches, grain, [&](int64_t begin, int64_t end) {
      factor_batches<T>(call, begin, end, pivots, info);
    });
  });
}

}  // namespace libspla::core::cpu
