#include "oracle.hpp"

#include <Eigen/SparseCore>
#include <sstream>

#include "expect.hpp"

namespace conformance {
namespace {

// In units of the sum type's epsilon times a row's sum of absolute products. Terms have random
// signs, so rounding errors do not grow beyond that sum with the row's length.
constexpr double kSumError = 16;

// The spacing of f16's subnormal numbers.
constexpr double kSmallestHalf = 0x1p-24;

double magnitude(Scalar value) { return std::abs(value.real()) + std::abs(value.imag()); }

Scalar mirrored(Scalar value, int32_t symmetry) {
  if (symmetry == SPLA_SYMMETRY_HERMITIAN) return std::conj(value);
  return symmetry == SPLA_SYMMETRY_SKEW ? -value : value;
}

bool is_close(Scalar actual, Scalar expected, double tolerance) {
  if (std::isnan(magnitude(expected)) || std::isinf(tolerance))
    return !std::isfinite(magnitude(actual));
  return actual == expected || magnitude(actual - expected) <= tolerance;
}

}  // namespace

void expect_close(const Scalars &actual, const Expected &expected) {
  EXPECT(actual.size() == expected.values.size());
  size_t wrong = 0;
  size_t first = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    const double tolerance = expected.tolerances.empty() ? 0 : expected.tolerances[i];
    if (!is_close(actual[i], expected.values[i], tolerance) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return;
  std::ostringstream text;
  text.precision(10);
  text << wrong << " of " << actual.size() << " wrong, first [" << first << "] = " << actual[first]
       << ", not " << expected.values[first];
  throw Failure(text.str());
}

struct Oracle::Matrices {
  Eigen::SparseMatrix<Scalar, Eigen::RowMajor> values;
  Eigen::SparseMatrix<double, Eigen::RowMajor> magnitudes;
};

Oracle::Oracle(const Sample &sample, int32_t type, int32_t operation) : type_(type) {
  const bool transposed = operation != SPLA_OPERATION_PLAIN;
  std::vector<Eigen::Triplet<Scalar>> values;
  std::vector<Eigen::Triplet<double>> magnitudes;
  const auto add = [&](int64_t row, int64_t column, Scalar value) {
    const auto i = static_cast<int>(transposed ? column : row);
    const auto j = static_cast<int>(transposed ? row : column);
    values.emplace_back(i, j, operation == SPLA_OPERATION_ADJOINT ? std::conj(value) : value);
    magnitudes.emplace_back(i, j, magnitude(value));
  };
  const Scalars given = rounded(type, sample.values);
  for (int64_t k = 0; k < sample.entries(); ++k) {
    if (sample.is_beyond_edge(k)) continue;
    const int64_t i = sample.row_indices[k];
    const int64_t j = sample.column_indices[k];
    add(i, j, given[k]);
    if (sample.symmetry != SPLA_SYMMETRY_GENERAL && i != j) {
      add(j, i, mirrored(given[k], sample.symmetry));
    }
  }

  auto matrices = std::make_shared<Matrices>();
  const auto fill = [&](auto &matrix, const auto &triplets) {
    matrix.resize(transposed ? sample.columns : sample.rows,
                  transposed ? sample.rows : sample.columns);
    if (!triplets.empty()) matrix.setFromTriplets(triplets.begin(), triplets.end());
  };
  fill(matrices->values, values);
  fill(matrices->magnitudes, magnitudes);
  matrices_ = std::move(matrices);
}

int64_t Oracle::rows() const { return matrices_->values.rows(); }
int64_t Oracle::columns() const { return matrices_->values.cols(); }

Expected Oracle::product(const Scalars &x, Scalar alpha, Scalar beta, const Scalars &y,
                         int64_t width) const {
  const Type &type = describe(type_);
  const double sum_error = kSumError * describe(type.sum_type).epsilon;
  const bool is_half = type.sum_type != type_;
  const Scalars given_x = rounded(type_, x);
  const Scalars given_y = rounded(type_, y);
  Expected expected;
  for (int64_t column = 0; column < width; ++column) {
    const Eigen::VectorXcd input =
        Eigen::VectorXcd::Map(given_x.data() + column * columns(), columns());
    const Eigen::VectorXd input_magnitudes = input.unaryExpr(&magnitude);
    const Eigen::VectorXcd sums = matrices_->values * input;
    const Eigen::VectorXd bounds = matrices_->magnitudes * input_magnitudes;
    for (int64_t row = 0; row < rows(); ++row) {
      Scalar value = beta == 0.0 ? 0 : beta * given_y[column * rows() + row];
      double bound = magnitude(value);
      if (alpha != 0.0) {
        value += alpha * sums[row];
        bound += magnitude(alpha) * bounds[row];
      }
      const double last_rounding = (type.epsilon * magnitude(value) + kSmallestHalf) / 2;
      expected.values.push_back(value);
      expected.tolerances.push_back(sum_error * bound + (is_half ? last_rounding : 0));
    }
  }
  return expected;
}

Sample Oracle::canonical(int32_t layout) const {
  Sample sample{"canonical", rows(), columns()};
  for (int64_t row = 0; row < rows(); ++row) {
    for (decltype(Matrices::values)::InnerIterator entry(matrices_->values, row); entry; ++entry) {
      sample.add(row, entry.col(), entry.value());
    }
  }
  return arranged(sample, layout);
}

}  // namespace conformance
