#include "bench/reference.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "bench/random.hpp"
#include "tools/support/messages.hpp"

namespace libspla::bench {
namespace {

// A wide X repeats this many random columns, each time with another exact factor. That bounds the
// reference's time and memory, and still leaves no two of 130 neighbouring columns equal.
constexpr int64_t random_columns = 13;

double factor_of(int64_t column) {
  static constexpr double factors[] = {1, -1, 2, -2, 4, -4, 8, -8, 16, -16};
  return factors[column / random_columns % std::ssize(factors)];
}

Values normal_values(const ValueType &type, Purpose purpose, int64_t count) {
  Values values(count * type.bytes);
  parallel_for(count, [&](int64_t index) {
    Random random(purpose, index);
    type.store(values.data(), index, {random.normal(), type.is_complex ? random.normal() : 0});
  });
  return values;
}

template <class Element>
Values laid_out(const ValueType &type, const Workload &workload, int64_t rows,
                const Element &element_at) {
  Values values(rows * workload.width * type.bytes);
  parallel_for(rows, [&](int64_t row) {
    for (int64_t column = 0; column < workload.width; ++column) {
      type.store(values.data(), workload.index(rows, row, column), element_at(row, column));
    }
  });
  return values;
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

Reference::Reference(const TypedMatrix &matrix, const Workload &workload)
    : type_(matrix.type),
      result_(workload.is_sddmm() ? Workload() : workload),
      result_rows_(workload.is_sddmm() ? matrix.pattern.entries() : matrix.pattern.rows),
      computed_columns_(std::min(result_.width, random_columns)) {
  if (workload.is_sddmm()) {
    sample(matrix.pattern, workload);
  } else {
    multiply(matrix, workload);
  }
}

void Reference::multiply(const TypedMatrix &matrix, const Workload &workload) {
  const Pattern &pattern = matrix.pattern;
  const int64_t width = computed_columns_;
  const Values random = normal_values(type_, Purpose::x, pattern.columns * width);
  x_ = laid_out(type_, workload, pattern.columns, [&](int64_t row, int64_t column) {
    return factor_of(column) * type_.load(random.data(), row * width + column % random_columns);
  });
  expected_ = tabulate<Expected>(pattern.rows * width, [&](int64_t index) {
    const int64_t row = index / width;
    const int64_t column = index % width;
    return wide_sum(type_, pattern.length(row), [&](int64_t term) {
      const int64_t entry = pattern.offsets[row] + term;
      return std::pair(type_.load(matrix.values.data(), entry),
                       type_.load(random.data(), pattern.column_indices[entry] * width + column));
    });
  });
}

void Reference::sample(const Pattern &pattern, const Workload &workload) {
  const int64_t width = workload.width;
  left_ = normal_values(type_, Purpose::left, pattern.rows * width);
  x_ = normal_values(type_, Purpose::x, pattern.columns * width);
  const auto at = [&](const Values &by_rows, int64_t row, int64_t column) {
    return type_.load(by_rows.data(), row * width + column);
  };
  expected_.resize(pattern.entries());
  parallel_for(pattern.rows, [&](int64_t row) {
    for (int64_t entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
      expected_[entry] = wide_sum(type_, width, [&](int64_t term) {
        return std::pair(at(left_, row, term), at(x_, pattern.column_indices[entry], term));
      });
    }
  });
  if (!workload.column_major) return;
  left_ = laid_out(type_, workload, pattern.rows,
                   [&](int64_t row, int64_t column) { return at(left_, row, column); });
  x_ = laid_out(type_, workload, pattern.columns,
                [&](int64_t row, int64_t column) { return at(x_, row, column); });
}

Expected Reference::expected_at(int64_t row, int64_t column) const {
  return expected_[row * computed_columns_ + column % random_columns].times(factor_of(column));
}

std::optional<int64_t> Reference::first_wrong_column(const Values &y, int64_t row) const {
  for (int64_t column = 0; column < result_.width; ++column) {
    const auto value = type_.load(y.data(), result_.index(result_rows_, row, column));
    if (!expected_at(row, column).admits(value, type_)) return column;
  }
  return std::nullopt;
}

std::optional<std::string> Reference::find_error(const Values &y) const {
  std::mutex mutex;
  int64_t wrong_rows = 0;
  std::pair<int64_t, int64_t> first(result_rows_, 0);
  parallel_ranges(result_rows_, [&](int64_t begin, int64_t end) {
    int64_t count = 0;
    std::pair<int64_t, int64_t> first_here(result_rows_, 0);
    for (int64_t row = begin; row < end; ++row) {
      const std::optional<int64_t> column = first_wrong_column(y, row);
      if (column && count++ == 0) first_here = {row, *column};
    }
    const std::lock_guard lock(mutex);
    wrong_rows += count;
    first = std::min(first, first_here);
  });
  if (wrong_rows == 0) return std::nullopt;

  const auto spell = [&](std::complex<double> value) {
    return type_.is_complex ? command::formatted("%.17g%+.17gi", value.real(), value.imag())
                            : command::formatted("%.17g", value.real());
  };
  const auto [row, column] = first;
  const Expected expected = expected_at(row, column);
  return command::with_commas(wrong_rows) + " rows differ; y[" + std::to_string(row) +
         (result_.is_spmv() ? "" : ", " + std::to_string(column)) + "] is " +
         spell(type_.load(y.data(), result_.index(result_rows_, row, column))) + ", not " +
         spell({expected.real, expected.imaginary});
}

}  // namespace libspla::bench
