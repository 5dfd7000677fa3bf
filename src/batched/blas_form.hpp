// Brings matrices into the form that BLAS takes.
#pragma once

#include <optional>

#include "batched/blas.hpp"
#include "batched/matrices.hpp"
#include "steps/runner.hpp"

namespace libspla::core {

// Whether BLAS can write the matrices in place.
bool is_by_column(const Matrices &matrices);

// Nothing, where BLAS cannot read them in place.
std::optional<BlasMatrices> blas_form(const Matrices &matrices);

// Queues out = alpha a + beta b, for any layouts.
void combine(Backend &backend, const CombineMatrices &operands, Stream stream);

// The copies and lists of one call. It blocks only once it has had to allocate.
class BlasStaging {
 public:
  BlasStaging(Backend &backend, Stream stream) : backend_(backend), stream_(stream) {}

  BlasMatrices input(const Matrices &matrices);
  // A call with the sizes and the place of `out`, or of a copy, which `finish` brings back.
  BlasCall output(const Matrices &out, bool is_read);
  // Sets the lists of `out` and, if it is there, `a`.
  void list_matrices(BlasCall &call, ListWorkspace workspace);
  void *allocate(int64_t bytes);

  // Where BLAS writes.
  const Matrices &result() const { return result_; }
  void finish();

 private:
  Matrices packed_like(const Matrices &matrices);

  Backend &backend_;
  Stream stream_;
  Matrices out_, result_;
  std::optional<Runner> runner_;
  std::vector<Temporary<char>> arrays_;
};

}  // namespace libspla::core
