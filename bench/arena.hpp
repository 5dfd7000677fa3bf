// Where the contenders of one case meet: each is prepared, checked and timed on the same operands.
#pragma once

#include "bench/contender.hpp"
#include "bench/results.hpp"
#include "bench/timer.hpp"

namespace libspla::bench {

class Arena {
 public:
  // `matrix` is the operator itself: for a transposed product, the stored transpose.
  Arena(const Context &context, Timer &timer, const TypedMatrix &matrix, const Workload &workload);

  Operands operands();
  // What a product from CSR arrays must move: those and the dense operands, once each.
  int64_t floor_bytes() const { return csr_bytes_read_ + dense_bytes(); }

  // Fills in what the contender alone decides. Its failure is an outcome, not an exception.
  void measure(const Contender &contender, bool with_costs, Result &result);

 private:
  void check_and_time(const Contender &contender, Result &result);
  void measure_costs(const Contender &contender, Result &result);
  std::optional<std::string> find_error_after(const std::function<void()> &work);
  int64_t dense_bytes() const { return static_cast<int64_t>(x_.size() + left_.size() + y_.size()); }

  Context context_;
  Timer &timer_;
  Workload workload_;
  double csr_bytes_;
  int64_t csr_bytes_read_;
  Reference reference_;
  Values host_y_;
  Buffer<std::byte> x_;
  Buffer<std::byte> left_;
  Buffer<std::byte> y_;
  Buffer<std::byte> stale_y_;
};

}  // namespace libspla::bench
