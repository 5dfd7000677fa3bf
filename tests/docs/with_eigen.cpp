// Runs the manual's example for Eigen.
#include <spla_eigen.hpp>

int main() {
  const Eigen::Matrix2d whole{{2, 1}, {1, 3}};
  const Eigen::SparseMatrix<double> K = Eigen::Matrix2d{{2, 0}, {1, 3}}.sparseView();
  Eigen::VectorXd x = Eigen::Vector2d(1, 10), b = Eigen::Vector2d(4, 7), y;
#include "eigen_1.cpp"
  return y.isApprox(Eigen::Vector2d(12, 31)) && b.isApprox(whole * x, 1e-8) ? 0 : 1;
}
