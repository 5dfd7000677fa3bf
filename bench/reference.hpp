// A product's operands in one type, and the right answer in a wider one.
#pragma once

#include <optional>
#include <string>

#include "bench/host_matrix.hpp"
#include "bench/wide_sum.hpp"
#include "bench/workload.hpp"
#include "tools/support/value_type.hpp"

namespace libspla::bench {

using command::ValueType;

// Elements of a ValueType.
using Values = Array<std::byte>;

struct TypedMatrix {
  TypedMatrix(const HostMatrix &matrix, const ValueType &type);

  int64_t csr_bytes() const;
  // SDDMM reads no values.
  int64_t csr_bytes_read(const Workload &workload) const {
    return csr_bytes() - (workload.is_sddmm() ? std::ssize(values) : 0);
  }

  const Pattern &pattern;
  const ValueType &type;
  Values values;
};

// Random dense operands, and their product summed in long double.
class Reference {
 public:
  Reference(const TypedMatrix &matrix, const Workload &workload);

  const Values &x() const { return x_; }
  const Values &left() const { return left_; }  // empty but for SDDMM
  int64_t result_elements() const { return result_rows_ * result_.width; }

  // Describes the first element of y that rounding cannot explain, if there is one.
  std::optional<std::string> find_error(const Values &y) const;

 private:
  void multiply(const TypedMatrix &matrix, const Workload &workload);
  void sample(const Pattern &pattern, const Workload &workload);
  Expected expected_at(int64_t row, int64_t column) const;
  std::optional<int64_t> first_wrong_column(const Values &y, int64_t row) const;

  const ValueType &type_;
  Workload result_;  // y's layout
  int64_t result_rows_;
  int64_t computed_columns_;  // the others are multiples of these
  Values x_;
  Values left_;
  Array<Expected> expected_;
};

}  // namespace libspla::bench
