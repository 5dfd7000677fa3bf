#include "bench/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "bench/random.hpp"
#include "tools/support/messages.hpp"

namespace libspla::bench {
namespace {

double taxicab_norm(std::complex<double> value) {
  return std::abs(value.real()) + std::abs(value.imag());
}

}  // namespace

TypedMatrix::TypedMatrix(const HostMatrix &matrix, const ValueType &type)
    : pattern(matrix.pattern), type(type), values(pattern.entries() * type.bytes) {
  parallel_for(pattern.entries(),
               [&](int64_t entry) { type.store(values.data(), entry, matrix.value(entry)); });
}

int64_t TypedMatrix::csr_bytes() const {
  return (pattern.rows + 1 + pattern.entries()) * int64_t{sizeof(int32_t)} + std::ssize(values);
}

Reference::Reference(const TypedMatrix &matrix)
    : type_(matrix.type), x_(matrix.pattern.columns * type_.bytes) {
  parallel_for(matrix.pattern.columns, [&](int64_t column) {
    Random random(Purpose::x, column);
    type_.store(x_.data(), column, {random.normal(), type_.is_complex ? random.normal() : 0});
  });
  rows_ = tabulate<Row>(matrix.pattern.rows, [&](int64_t row) { return compute_row(matrix, row); });
}

Reference::Row Reference::compute_row(const TypedMatrix &matrix, int64_t row) const {
  const Pattern &pattern = matrix.pattern;
  long double real = 0;
  long double imaginary = 0;
  double magnitude = 0;
  for (int64_t entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
    const std::complex<double> a = type_.load(matrix.values.data(), entry);
    const std::complex<double> x = type_.load(x_.data(), pattern.column_indices[entry]);
    const long double a_real = a.real();
    real += a_real * x.real();
    if (type_.is_complex) {
      const long double a_imaginary = a.imag();
      real -= a_imaginary * x.imag();
      imaginary += a_real * x.imag() + a_imaginary * x.real();
    }
    magnitude += taxicab_norm(a) * taxicab_norm(x);
  }
  // x's signs are random, so rounding errors grow like the root of the length. The worst-case
  // bound, linear in the length, would let a long row lose whole entries unnoticed.
  const double growth = 4 + 2 * std::sqrt(pattern.length(row));
  const double tolerance =
      (growth * type_.sum_epsilon + type_.epsilon) * magnitude + type_.smallest_normal;
  const bool stays_in_range = magnitude <= type_.largest;
  return {static_cast<double>(real), static_cast<double>(imaginary),
          stays_in_range ? tolerance : std::numeric_limits<double>::infinity()};
}

std::optional<std::string> Reference::find_error(const Values &y) const {
  const auto is_right = [&](int64_t index) {
    const Row &row = rows_[index];
    const std::complex<double> expected(row.real, row.imaginary);
    return taxicab_norm(type_.load(y.data(), index) - expected) <= row.tolerance ||
           std::isinf(row.tolerance);
  };
  std::mutex mutex;
  int64_t wrong_rows = 0;
  int64_t first = std::ssize(rows_);
  parallel_ranges(std::ssize(rows_), [&](int64_t begin, int64_t end) {
    while (begin < end && is_right(begin)) ++begin;
    if (begin == end) return;
    int64_t count = 0;
    for (int64_t index = begin; index < end; ++index) count += is_right(index) ? 0 : 1;
    const std::lock_guard lock(mutex);
    wrong_rows += count;
    first = std::min(first, begin);
  });
  if (wrong_rows == 0) return std::nullopt;

  const auto spell = [&](std::complex<double> value) {
    return type_.is_complex ? command::formatted("%.17g%+.17gi", value.real(), value.imag())
                            : command::formatted("%.17g", value.real());
  };
  return command::with_commas(wrong_rows) + " rows differ; y[" + std::to_string(first) + "] is " +
         spell(type_.load(y.data(), first)) + ", not " +
         spell({rows_[first].real, rows_[first].imaginary});
}

}  // namespace libspla::bench
