// spla spy: a picture of a matrix's density, coloured by how a packeted plan stores each part.
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <spla.hpp>

#include "tools/spy/drawing.hpp"
#include "tools/subcommands.hpp"
#include "tools/support/inputs.hpp"
#include "tools/support/value_type.hpp"

namespace libspla::command {
namespace {

struct Request {
  std::string matrix_path;
  std::string output_path = "-";
  int32_t device = SPLA_DEVICE_AUTO;
  int32_t type = SPLA_TYPE_DEFAULT;
  bool transpose = false;
};

std::vector<Part> plan_parts(const Matrix &matrix, int64_t entries, bool transpose) {
  if (!is_affordable_to_plan(matrix.info(), entries)) {
    remark(std::string("no plan was made: ") + why_not_affordable);
    return {{0, "not planned"}};
  }
  auto options = sized<spla_plan_options>();
  options.format = SPLA_FORMAT_PACKETED;
  options.operation = transpose ? SPLA_OPERATION_TRANSPOSE : SPLA_OPERATION_PLAIN;
  std::vector<Part> parts;
  for (const spla_plan_part &part : Plan(matrix, options).parts()) {
    parts.push_back({part.first_row, part.encoding});
  }
  return parts;
}

void write_text(const std::string &path, const std::string &text) {
  if (path == "-") {
    std::fputs(text.c_str(), stdout);
    return;
  }
  std::FILE *file = std::fopen(path.c_str(), "w");
  const bool is_written = file != nullptr && std::fputs(text.c_str(), file) >= 0;
  const bool is_closed = file != nullptr && std::fclose(file) == 0;
  if (!is_written || !is_closed) {
    throw std::runtime_error(formatted("cannot write %s: %s", path.c_str(), std::strerror(errno)));
  }
}

void spy(const Request &request) {
  const Context context = open_device(request.device);
  const Matrix matrix = read_input(context, request.matrix_path, request.type);
  Positions positions = positions_of(matrix);
  if (request.transpose) positions.transpose();
  const std::vector<Part> parts = plan_parts(matrix, positions.entries(), request.transpose);

  const std::string &path = request.matrix_path;
  std::string title = path == "-" ? "standard input" : path.substr(path.find_last_of('/') + 1);
  if (request.transpose) title += ", transposed";
  const std::string subtitle = formatted(
      "%s x %s, %s entries, %s; planned for %s", with_commas(positions.rows).c_str(),
      with_commas(positions.columns).c_str(), with_commas(positions.entries()).c_str(),
      value_type(matrix.info().type).name, context.on_gpu() ? context.info().name : "the CPU");
  write_text(request.output_path, draw(positions, parts, title, subtitle));
}

}  // namespace

int run_spy(Arguments arguments) {
  Request request;
  const Usage usage{
      "A.mtx[.gz]",
      "Draws A's density as SVG, coloured by the encoding that a packeted plan gives each row.",
      1,
      1,
      {switch_option("transpose", "draw and plan A's transpose", request.transpose),
       device_option(request.device),
       type_option(request.type),
       {"output", "FILE", "where the picture goes (default: standard output)",
        [&](const std::string &path) { request.output_path = path; }, 'o'}}};
  if (const auto operands = parse(arguments, usage)) {
    request.matrix_path = operands->front();
    spy(request);
  }
  return 0;
}

}  // namespace libspla::command
