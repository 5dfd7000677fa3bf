// spla multiply: y = op(A) x, from files to a file.
#include <algorithm>
#include <spla.hpp>

#include "tools/subcommands.hpp"
#include "tools/support/dense.hpp"
#include "tools/support/inputs.hpp"
#include "tools/support/value_type.hpp"

namespace libspla::command {
namespace {

struct Request {
  std::string matrix_path;
  std::optional<std::string> x_path;
  std::string output_path = "-";
  int32_t device = SPLA_DEVICE_AUTO;
  int32_t type = SPLA_TYPE_DEFAULT;
  int32_t format = SPLA_FORMAT_AUTO;
  int32_t operation = SPLA_OPERATION_PLAIN;
};

Dense densify(const Matrix &file, const ValueType &type, int64_t length, const Request &request) {
  return dense_operand(
      file, "x (" + *request.x_path + ")", type, length,
      formatted("A (%s) has %s %s", request.matrix_path.c_str(), with_commas(length).c_str(),
                request.operation == SPLA_OPERATION_PLAIN ? "columns" : "rows"));
}

void multiply(const Request &request) {
  if (request.matrix_path == "-" && request.x_path == "-") {
    throw BadInput("A and x cannot both come from standard input");
  }
  const Context context = open_device(request.device);
  std::optional<Matrix> x_file;
  int32_t wanted_type = request.type;
  if (request.x_path) {
    x_file = read_input(context, *request.x_path);
    wanted_type = type_admitting(*x_file, "x (" + *request.x_path + ")", wanted_type);
  }
  const Matrix matrix = read_input(context, request.matrix_path, wanted_type);

  const spla_matrix_info info = matrix.info();
  const ValueType &type = value_type(info.type);
  const Shape shape = request.operation == SPLA_OPERATION_PLAIN ? Shape{info.rows, info.columns}
                                                                : Shape{info.columns, info.rows};
  const Dense x =
      x_file ? densify(*x_file, type, shape.columns, request) : ones(type, shape.columns);
  Dense y(type, {shape.rows, x.shape.columns});

  auto options = sized<spla_plan_options>();
  options.operation = request.operation;
  options.format = request.format;
  options.dense_columns = x.shape.columns;  // Dense is row-major: no SPLA_OPTION_COLUMN_MAJOR
  options.expected_calls = 1;
  Plan plan(matrix, options);

  Buffer<std::byte> x_buffer(context, x.bytes);
  Buffer<std::byte> y_buffer(context, y.bytes.size());
  const spla_dense x_view = x.view_at(x_buffer.data());
  const spla_dense y_view = y.view_at(y_buffer.data());
  auto product = sized<spla_product>();
  product.x = &x_view;
  product.y = &y_view;
  plan.multiply(product);
  y_buffer.copy_to(y.bytes.data());

  const spla_dense result = y.view();
  check(spla_dense_write(context.get(), &result, request.output_path.c_str()));
}

}  // namespace

int run_multiply(Arguments arguments) {
  Request request;
  const auto set_operation = [&request](int32_t operation) {
    return [&request, operation](const std::string &) {
      if (request.operation != SPLA_OPERATION_PLAIN && request.operation != operation) {
        throw BadInput("give either --transpose or --adjoint, not both");
      }
      request.operation = operation;
    };
  };
  const Usage usage{
      "A.mtx[.gz]",
      "Writes A x as a Matrix Market array. The file name - means standard input or output.",
      1,
      1,
      {{"x", "FILE", "a Matrix Market vector or matrix, or a column of numbers (default: ones)",
        [&](const std::string &path) { request.x_path = path; }},
       {"transpose", nullptr, "multiply by A's transpose", set_operation(SPLA_OPERATION_TRANSPOSE)},
       {"adjoint", nullptr, "multiply by A's conjugate transpose",
        set_operation(SPLA_OPERATION_ADJOINT)},
       device_option(request.device),
       format_option(request.format),
       type_option(request.type),
       output_option(request.output_path)}};
  if (const auto operands = parse(arguments, usage)) {
    request.matrix_path = operands->front();
    multiply(request);
  }
  return 0;
}

}  // namespace libspla::command
