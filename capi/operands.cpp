#include "capi/operands.hpp"

#include "capi/structs.hpp"

namespace libspla::capi {
namespace {

using core::require;

constexpr int64_t workspace_alignment = 16;

void require_outside(Extent workspace, Extent operand, const char *name) {
  require(!overlap(workspace, operand), "product.workspace and ", name,
          " overlap; give the workspace an array of its own");
}

Dense read_dots(const OperandReader &reader, void *data, const Dense &out) {
  Dense view;
  view.name = "product.dot";
  view.data = static_cast<char *>(data);
  view.type = core::sum_type(reader.type);
  view.rows = 1;
  view.columns = out.columns;
  view.batches = out.batches;
  view.column_stride = out.columns > 1 ? 1 : 0;
  view.batch_stride = out.batches > 1 ? out.columns : 0;
  view.element_bytes = core::type_bytes(view.type);
  int64_t count = 0;
  require(!__builtin_mul_overflow(out.columns, out.batches, &count),
          "product.dot has more elements than any memory holds; check the columns and batches");
  view.extent =
      array_extent(data, count, view.element_bytes, core::type_alignment(view.type), view.name);
  require_memory(reader.context, view.extent, SPLA_MEMORY_DEFAULT, view.name, reader.stream);
  return view;
}

Extent read_workspace(const OperandReader &reader, const spla_product &product,
                      const ProductShape &shape) {
  require_not_negative(product.workspace_bytes, "product", ".workspace_bytes");
  if (product.workspace == nullptr && !shape.needs_workspace) return {};
  require(product.workspace_bytes >= shape.workspace_bytes, "product.workspace_bytes is ",
          product.workspace_bytes, " but the product needs a workspace of ", shape.workspace_bytes);
  const Extent extent = array_extent(product.workspace, shape.workspace_bytes, 1,
                                     workspace_alignment, "product.workspace");
  require_memory(reader.context, extent, SPLA_MEMORY_DEFAULT, "product.workspace", reader.stream);
  return extent;
}

bool asks_for_epilogue(const spla_product &product) {
  return product.row_scale != nullptr || product.diagonal != nullptr ||
         product.diagonal_operand != nullptr || product.dot_operand != nullptr ||
         product.dot != nullptr;
}

}  // namespace

Operands::Operands(core::Context &context, const spla_product *given, const ProductShape &shape,
                   core::Stream stream) {
  const spla_product product = read_struct(given, "product");
  require_flags(product.flags, SPLA_PRODUCT_ALLOW_ATOMICS, "product");
  allows_atomics_ = (product.flags & SPLA_PRODUCT_ALLOW_ATOMICS) != 0;
  const OperandReader reader{context, shape.type, product.scalar_type, product.scalar_memory,
                             stream};

  read_views(reader, product, shape);
  product_.alpha = reader.scalar(product.alpha, 1, "alpha");
  product_.beta = reader.scalar(product.beta, 0, "beta");

  if (shape.external_values < 0) {
    require(product.values == nullptr,
            "product.values is only for a plan with SPLA_VALUES_EXTERNAL; leave it NULL");
  } else {
    require(product.values != nullptr,
            "the plan has external values; pass them in product.values to spla_multiply");
    values_ = reader.view(product.values, shape.external_values, 1, "values");
    product_.values = values(0);
  }

  workspace_ = read_workspace(reader, product, shape);
  if (!workspace_.empty()) product_.workspace = product.workspace;
  require_outside(workspace_, out_.extent, out_.name);
  if (asks_for_epilogue(product)) {
    if (shape.transposes_views) {
      core::fail(SPLA_ERROR_UNSUPPORTED,
                 "SPLA_KIND_DENSE_TIMES_SPARSE has no epilogues; leave product's fields from "
                 "row_scale to dot NULL, or transpose the views for a plan of SPLA_KIND_MULTIPLY");
    }
    read_epilogue(reader, product);
  }
  require_input(x_);
  require_input(y_, true);
  require_input(values_);
  if (product.gate != nullptr) {
    require(shape.gated_blocks >= 0,
            "product.gate is only for a plan with SPLA_OPTION_GATED; add that to options.flags, or "
            "leave the gate NULL");
    const Dense gate = reader.gate(product.gate, shape.gated_blocks);
    require_input(gate);
    gate_ = {gate.batch(0), gate.row_stride};
  }
  // Rows are stored while others still read a scalar on the device.
  require_unwritten(reader.extent_on_device(product_.alpha), "alpha");
  require_unwritten(reader.extent_on_device(product_.beta), "beta");

  if (out_.batches > 1) take_batches_as_columns();
  point_at_batch(product_, 0);
}

void Operands::read_views(const OperandReader &reader, const spla_product &product,
                          const ProductShape &shape) {
  const auto read = [&](const spla_dense *given, int64_t length, int64_t count, const char *name) {
    Dense view = shape.transposes_views ? reader.view(given, count, length, name)
                                        : reader.view(given, length, count, name);
    if (shape.transposes_views) view.transpose();
    return view;
  };
  require_y_or_out(product);
  x_ = read(product.x, shape.columns, OperandReader::any, "x");
  if (product.y != nullptr) y_ = read(product.y, shape.rows, x_.columns, "y");
  out_ = product.out == nullptr ? y_ : read(product.out, shape.rows, x_.columns, "out");
  require_distinct_elements(out_);
  product_.x_stride = x_.rows > 1 ? x_.row_stride : 1;
  product_.y_stride = y_.rows > 1 ? y_.row_stride : 1;
  product_.out_stride = out_.rows > 1 ? out_.row_stride : 1;
}

void Operands::read_epilogue(const OperandReader &reader, const spla_product &product) {
  EpilogueViews &views = epilogue_.emplace();
  const auto input = [&](const spla_dense *given, int64_t columns, const char *name) {
    return reader.view(given, out_.rows, columns, name);
  };

  if (product.dot_operand == nullptr) {
    require(product.dot == nullptr,
            "product.dot is set but product.dot_operand is NULL; pass both, or neither");
  } else {
    views.dots = read_dots(reader, product.dot, out_);
    require_apart(out_, views.dots);
    require_outside(workspace_, views.dots.extent, views.dots.name);
    views.dot_operand = input(product.dot_operand, out_.columns, "dot_operand");
    require_input(views.dot_operand, true);
    product_.dot_operand.stride = views.dot_operand.row_stride;
  }

  if (product.diagonal_operand != nullptr) {
    require(product.diagonal != nullptr,
            "product.diagonal_operand is set but product.diagonal is NULL; pass the diagonal too");
    views.diagonal_operand = input(product.diagonal_operand, out_.columns, "diagonal_operand");
    require_input(views.diagonal_operand, true);
  } else if (product.diagonal != nullptr) {
    require(x_.rows == out_.rows, "product.diagonal multiplies x by default, but op(A) is ",
            out_.rows, " x ", x_.rows, " and not square; pass product.diagonal_operand");
    views.diagonal_operand = x_;
  }
  product_.diagonal_operand.stride = views.diagonal_operand.row_stride;

  const auto factors = [&](const spla_dense *given, Dense &view, core::RowVector &vector,
                           const char *name) {
    if (given == nullptr) return;
    view = input(given, 1, name);
    require_input(view);
    vector.stride = view.row_stride;
  };
  factors(product.row_scale, views.row_scale, product_.row_scale, "row_scale");
  factors(product.diagonal, views.diagonal, product_.diagonal, "diagonal");
}

// Batches of vectors are one block, which reads A less often, if they share what columns share.
void Operands::take_batches_as_columns() {
  if (out_.columns != 1 || has_separate_values()) return;
  if (epilogue_) {
    EpilogueViews &views = *epilogue_;
    if (views.row_scale.batch_stride != 0 || views.diagonal.batch_stride != 0) return;
    for (Dense *view : {&views.diagonal_operand, &views.dot_operand, &views.dots})
      view->swap_columns_and_batches();
  }
  for (Dense *view : {&x_, &y_, &out_}) view->swap_columns_and_batches();
}

void Operands::point_at_batch(core::Product &product, int64_t batch) const {
  product.x = x_.batch(batch);
  product.y = y_.batch(batch);
  product.out = out_.batch(batch);
  if (!epilogue_) return;
  product.row_scale.data = epilogue_->row_scale.batch(batch);
  product.diagonal.data = epilogue_->diagonal.batch(batch);
  product.diagonal_operand.data = epilogue_->diagonal_operand.batch(batch);
  product.dot_operand.data = epilogue_->dot_operand.batch(batch);
  product.dot = epilogue_->dots.batch(batch);
}

core::ColumnBlock Operands::block(int64_t batch) const {
  core::ColumnBlock block{
      product_, out_.type, out_.columns, {x_.column_stride, y_.column_stride, out_.column_stride}};
  if (epilogue_) {
    block.strides.diagonal_operand = epilogue_->diagonal_operand.column_stride;
    block.strides.dot_operand = epilogue_->dot_operand.column_stride;
  }
  point_at_batch(block.first, batch);
  return block;
}

core::BatchedProduct Operands::batched(const core::Product &product, int64_t first_batch,
                                       int64_t count) const {
  const auto batch_stride = [&](const Dense &view) { return count > 1 ? view.batch_stride : 0; };
  const auto operand = [&](const Dense &view) {
    return core::DenseOperand{view.batch(first_batch), view.row_stride, view.column_stride,
                              batch_stride(view)};
  };
  return {.columns = out_.columns,
          .batches = count,
          .x = operand(x_),
          .y = operand(y_),
          .out = operand(out_),
          .values = {const_cast<void *>(product.values.values), product.values.stride, 0,
                     batch_stride(values_)},
          .alpha = product.alpha,
          .beta = product.beta,
          .workspace = product.workspace};
}

void Operands::zero_dots(core::Backend &backend, core::Stream stream) const {
  if (!epilogue_) return;
  const Dense &dots = epilogue_->dots;
  backend.zero(dots.data, dots.extent.end - dots.extent.begin, stream);
}

// An input of out's shape may be out itself, since only a row's own store reads its element.
void Operands::require_input(const Dense &input, bool may_be_out) const {
  require_batches_of(out_, input);
  if (input.extent.empty()) return;
  if (!may_be_out || !same_elements(input, out_)) require_apart(input, out_);
  if (epilogue_) require_apart(input, epilogue_->dots);
  require_outside(workspace_, input.extent, input.name);
}

}  // namespace libspla::capi
