// What a plan and its clones share: the structure in one format, its values and its kernel.
#pragma once

#include <memory>
#include <string>

#include "formats/matrix.hpp"
#include "plan/dense_hint.hpp"
#include "plan/plan_part.hpp"

namespace libspla::core {

struct PlanOptions {
  int32_t operation = SPLA_OPERATION_PLAIN;  // unless plain, the transpose of A is stored
  int32_t format = SPLA_FORMAT_AUTO;
  int32_t values = SPLA_VALUES_FIXED;
  int64_t expected_calls = 0;  // 0: many
  int64_t max_bytes = 0;       // 0: no cap
  int64_t dense_columns = 0;   // 0: one
  int32_t kind = SPLA_KIND_MULTIPLY;
  int32_t asked_operation = operation;  // the caller's, which decides whether to conjugate
  bool column_major = false;            // the usual layout of the views that the kernel gets
  bool finite_inputs = false, tf32 = false, gated = false;

  // x op(A) is the transpose of op(A)^T x^T, so op(A)^T is stored and the views are transposed.
  bool transposes_views() const { return kind == SPLA_KIND_DENSE_TIMES_SPARSE; }
  DenseHint dense_hint() const {
    return {std::max<int64_t>(1, dense_columns), column_major, max_bytes != 0};
  }
  bool conjugates() const { return asked_operation == SPLA_OPERATION_ADJOINT; }
};

struct PlanData {
  PlanData(const Matrix &source, const PlanOptions &chosen, Stream stream);

  std::shared_ptr<Context> context;
  std::shared_ptr<const Matrix> matrix;  // only while the kernel reads its arrays
  PlanOptions options;                   // the format is never auto
  int32_t type;
  int64_t rows, columns;  // of what is stored
  int64_t given_entries;
  int64_t entries = 0;  // of op(A), with a stored triangle mirrored
  std::string reason;
  std::vector<PlanPart> parts;

  Storage storage, map_storage;
  std::unique_ptr<Kernel> kernel;    // null in a sampled or softmax plan
  Positions positions;               // of a sampled plan, unless its format is BSR
  BsrView bsr;                       // in a plan of format BSR
  std::unique_ptr<Sampler> sampler;  // of a sampled plan of format BSR

  int64_t slots = 0;           // values that the kernel reads, padding included
  void *own_values = nullptr;  // null where it reads the matrix's or the caller's
  ValueMap map;
  ValueSource rule;  // how a source becomes a value; its array is unset

  Panels panels() const;
  void add_panels();

  Scratch scratch() const { return kernel ? kernel->scratch() : Scratch{}; }
  // Values that must be put in the kernel's order, or gated, wait behind the kernel's scratch.
  int64_t staged_values_offset() const;
  int64_t workspace_bytes() const;
};

// Blocks.
std::shared_ptr<const PlanData> build_plan_data(const std::shared_ptr<const Matrix> &matrix,
                                                PlanOptions options, Stream stream);

}  // namespace libspla::core
