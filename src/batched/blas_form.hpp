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

// Lists the matrices of `out`, and then any of `a`, in a workspace that is not ready. Every call
// does so, needed or not: the next one may have other scalars and operations, and rely on it.
void make_ready(Backend &backend, ListWorkspace workspace, const Matrices &out, const Matrices &a,
                Stream stream);

// The copies and lists of one call. It blocks only once it has had to allocate.
class BlasStaging {
 public:
  BlasStaging(Backend &backend, Stream stream) : backend_(backend), stream_(stream) {}

  BlasMatrices input(const Matrices &matrices);
  // A call with the sizes and the place of `out`, or of a copy, which `finish` brings back.
  BlasCall output(const Matrices &out, bool is_read);
  // Sets the call's lists. `a` is the input that it was given, if any.
  void list_matrices(BlasCall &call, const Matrices &a, ListWorkspace workspace);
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
