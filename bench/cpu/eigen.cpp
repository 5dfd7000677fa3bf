#include <Eigen/SparseCore>

#include "bench/cpu/contenders.hpp"

namespace libspla::bench::cpu {
namespace {

template <class T, class Dense>
void multiply(const Problem &problem) {
  const Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor>> matrix(
      problem.rows, problem.columns, problem.entries, problem.offsets, problem.indices,
      static_cast<const T *>(problem.values));
  const Eigen::Map<const Dense> x(static_cast<const T *>(problem.x), problem.columns,
                                  problem.width);
  Eigen::Map<Dense> y(static_cast<T *>(problem.y), problem.rows, problem.width);
  Eigen::setNbThreads(problem.threads);
  y.noalias() = matrix * x;
}

template <class T>
void multiply_in(const Problem &problem) {
  if (problem.width == 1) {
    multiply<T, Eigen::Matrix<T, Eigen::Dynamic, 1>>(problem);
  } else {
    multiply<T, Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>(problem);
  }
}

}  // namespace

Prepared prepare_eigen(const Problem &problem) {
  const auto run = problem.is_f64 != 0 ? multiply_in<double> : multiply_in<float>;
  return {[run, problem] { run(problem); }, "Eigen " + std::to_string(EIGEN_WORLD_VERSION) + "." +
                                                std::to_string(EIGEN_MAJOR_VERSION)};
}

}  // namespace libspla::bench::cpu
