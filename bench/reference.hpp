// A product's operands in one type, and the right answer in a wider one.
#pragma once

#include <optional>
#include <string>

#include "bench/host_matrix.hpp"
#include "tools/support/value_type.hpp"

namespace libspla::bench {

using command::ValueType;

// Elements of a ValueType.
using Values = Array<std::byte>;

struct TypedMatrix {
  TypedMatrix(const HostMatrix &matrix, const ValueType &type);

  int64_t csr_bytes() const;

  const Pattern &pattern;
  const ValueType &type;
  Values values;
};

// A standard normal x, and A x summed in long double.
class Reference {
 public:
  explicit Reference(const TypedMatrix &matrix);

  const Values &x() const { return x_; }

  // Describes the first element of y that rounding cannot explain, if there is one.
  std::optional<std::string> find_error(const Values &y) const;

 private:
  struct Row {
    double real;
    double imaginary;
    double tolerance;
  };

  Row compute_row(const TypedMatrix &matrix, int64_t row) const;

  const ValueType &type_;
  Values x_;
  Array<Row> rows_;
};

}  // namespace libspla::bench
