// Checks a spla_product, and hands it on one batch at a time.
#pragma once

#include <optional>

#include "bsr/batched_product.hpp"
#include "capi/operand_reader.hpp"
#include "plan/column_block.hpp"

namespace libspla::capi {

// What a product's operands must fit.
struct ProductShape {
  int32_t type;
  int64_t rows, columns;    // of the matrix that multiplies the columns
  int64_t external_values;  // their count, or -1 if the product takes none
  int64_t workspace_bytes;
  bool needs_workspace;           // there is no plan to lend one
  bool transposes_views = false;  // the rows of x, y and out serve as their columns
  int64_t gated_blocks = -1;      // the length of a gate, or -1 if the product takes none
};

class Operands {
 public:
  Operands(core::Context &context, const spla_product *given, const ProductShape &shape,
           core::Stream stream);

  bool allows_atomics() const { return allows_atomics_; }
  bool empty() const { return out_.extent.empty(); }

  // All that an empty product has to do.
  void zero_dots(core::Backend &backend, core::Stream stream) const;

  // Refuses a further input that the results or the workspace would overwrite.
  void require_unwritten(Extent input, const char *name) const {
    if (!input.empty()) require_input(as_dense(input, name));
  }

  // The first column of the first batch, for the caller to complete with what all share.
  core::Product &first() { return product_; }
  bool is_one_column() const { return out_.columns == 1 && out_.batches == 1; }

  int64_t batches() const { return out_.batches; }
  // It has the values of first().
  core::ColumnBlock block(int64_t batch) const;

  bool has_epilogue() const { return epilogue_.has_value(); }
  // `count` batches from `first_batch` on, with the values and workspace of that batch's `product`.
  core::BatchedProduct batched(const core::Product &product, int64_t first_batch,
                               int64_t count) const;

  // Null where there is none, or no block.
  core::RowVector gate() const { return gate_; }

  bool has_separate_values() const { return values_.batch_stride != 0; }
  core::ValueSource values(int64_t batch) const {
    return {values_.batch(batch), values_.row_stride};
  }

 private:
  struct EpilogueViews {
    EpilogueViews() {}  // not defaulted, which would clear it all twice
    Dense row_scale, diagonal, diagonal_operand, dot_operand;
    Dense dots;  // one row for each batch
  };

  void read_views(const OperandReader &reader, const spla_product &product,
                  const ProductShape &shape);
  void read_epilogue(const OperandReader &reader, const spla_product &product);
  void require_input(const Dense &input, bool may_be_out = false) const;
  void take_batches_as_columns();
  void point_at_batch(core::Product &product, int64_t batch) const;

  Dense x_, y_, out_, values_;
  std::optional<EpilogueViews> epilogue_;  // so that a plain product does not pay to clear them
  Extent workspace_;
  core::Product product_;
  core::RowVector gate_;
  bool allows_atomics_ = false;
};

}  // namespace libspla::capi
