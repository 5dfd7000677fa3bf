// Runs a test body for each back end, format, type and operation.
#pragma once

#include <functional>

#include "arrays.hpp"
#include "dense.hpp"
#include "oracle.hpp"
#include "support/catch.hpp"

namespace conformance {

struct Format {
  const char *name;
  int32_t id;
  const char *tuning;  // SPLA_TUNING, which takes small matrices to each packeted encoding
};

// Sets SPLA_TUNING while it lives; null unsets it.
class Tuning {
 public:
  explicit Tuning(const char *tuning, const char *afterwards = nullptr) : afterwards_(afterwards) {
    set(tuning);
  }
  Tuning(const Tuning &) = delete;
  Tuning &operator=(const Tuning &) = delete;
  ~Tuning() { set(afterwards_); }

 private:
  static void set(const char *tuning);

  const char *afterwards_;
};

enum class Formats {
  all,       // with vendor, where it is supported
  own,       // libspla's, with each tuning
  untuned,   // auto, csr, coo, packeted and vendor
  unpacked,  // csr and coo
  only_auto  // for tests in which the format plays no part
};

struct Scope {
  Formats formats = Formats::all;
  std::vector<int32_t> types = all_types();
  std::vector<int32_t> operations = {SPLA_OPERATION_PLAIN};
  bool only_gpu = false;
  std::vector<std::string> tunings = {};  // if any: the packeted format with each, and no other
};

inline const std::vector<int32_t> kEveryOperation = {SPLA_OPERATION_PLAIN, SPLA_OPERATION_TRANSPOSE,
                                                     SPLA_OPERATION_ADJOINT};
inline const std::vector<int32_t> kBothWays = {SPLA_OPERATION_PLAIN, SPLA_OPERATION_ADJOINT};

inline const std::vector<int32_t> kThreeTypes = {SPLA_TYPE_F16, SPLA_TYPE_F32,
                                                 SPLA_TYPE_COMPLEX128};

constexpr double kAlpha = -1.5;
constexpr double kBeta = 0.75;

// Operands and results for one matrix, type and operation.
struct Problem {
  Problem(const Sample &sample, int32_t type, int32_t operation);

  Oracle oracle;
  int64_t rows;  // of op(A)
  int64_t columns;
  Scalars x;
  Scalars y;
  Expected plain;   // op(A) x
  Expected scaled;  // kAlpha op(A) x + kBeta y
};

// The dense operands that a plan is told to expect.
struct Hint {
  int64_t columns = 0;
  uint32_t flags = 0;
};

struct Case {
  Backend &backend;
  const Format &format;
  int32_t type;
  int32_t operation;
  const Sample &sample;
  const spla_matrix *matrix;  // the sample, copied from CSR arrays
  const Problem &problem;
  Hint hint = {};

  // The same case, whose plans get this hint.
  Case hinted(const Hint &other) const;

  void *stream() const { return backend.stream(); }
  spla_plan_options options(int32_t values = SPLA_VALUES_FIXED) const;
  Plan plan(int32_t values = SPLA_VALUES_FIXED) const { return plan_of(matrix, values); }
  Plan plan_of(const spla_matrix *other, int32_t values = SPLA_VALUES_FIXED) const;
  Plan plan_of_kind(int32_t kind, const spla_matrix *other,
                    int32_t values = SPLA_VALUES_FIXED) const;
  Plan plan_with(const std::string &more_tuning) const;
  Plan clone(const Plan &plan) const;

  Dense input(const Scalars &values, const Placement &placement = {}) const;
  Dense random_input(int64_t rows, uint64_t seed, const Placement &placement = {}) const;
  Dense output(const Scalars &values = {}, const Placement &placement = {}) const;

  // The result of spla_spmv; with no `y`, it starts as NaN.
  Scalars spmv(const Plan &plan, const Scalars &x, double alpha = 1, double beta = 0,
               const Scalars &y = {}) const;

  // Checks both products of the problem, which also shows that scratch can be used again.
  void check(const Plan &plan) const;
};

spla_plan_info info_of(const Plan &plan);

// y = op(A) x, to be filled in further.
spla_product product_of(const Dense &x, const Dense &y);

// Each case is one assertion. A failing one does not stop the others; the report has one line for
// each back end and format.
void sweep(const Sample &sample, const Scope &scope, const std::function<void(const Case &)> &body);

// Runs `body` on each back end.
void for_each_backend(const std::function<void(Backend &)> &body);

}  // namespace conformance
