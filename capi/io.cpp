// Matrix Market files.
#include "capi/dense.hpp"
#include "capi/handles.hpp"
#include "capi/structs.hpp"
#include "io/matrix_file.hpp"
#include "io/write.hpp"

using namespace libspla::capi;
using namespace libspla::core;

namespace {

std::string read_path(const char *path) {
  require(non_null(path, "path") != '\0', "path is empty; name a file, or pass \"-\"");
  return path;
}

}  // namespace

spla_status spla_matrix_read(spla_context *context, const char *path,
                             const spla_read_options *options, spla_matrix **matrix) {
  return guard_creation(__func__, matrix, "matrix", [&] {
    const std::shared_ptr<Context> &owner = non_null(context, "context").context;
    const int32_t type = resolve_type(read_optional_struct(options, "options").type,
                                      SPLA_TYPE_DEFAULT, "options", ".type");
    auto handle = std::make_unique<spla_matrix>();
    handle->matrix = io::read_matrix(owner, read_path(path), type);
    return handle;
  });
}

spla_status spla_matrix_write(const spla_matrix *matrix, const char *path, void *stream) {
  return guard(__func__, [&] {
    const Matrix &source = *non_null(matrix, "matrix").matrix;
    io::write_matrix(source, read_path(path), stream);
  });
}

spla_status spla_dense_write(spla_context *context, const spla_dense *dense, const char *path) {
  return guard(__func__, [&] {
    Context &owner = *non_null(context, "context").context;
    const Dense view = read_host_dense(owner, dense, SPLA_TYPE_F64, "dense");
    require(view.rows <= io::max_dimension && view.columns <= io::max_dimension, "dense is ",
            view.rows, " x ", view.columns, ", but a file has at most ", io::max_dimension,
            " rows or columns; write it in parts");
    io::MarketOutput output;
    output.shape = {view.rows, view.columns, io::field_for(view.type)};
    output.array = true;
    output.type = view.type;
    output.entries = view.rows * view.columns;
    output.entry = [&](int64_t entry) {
      const int64_t row = entry % view.rows;
      const int64_t column = entry / view.rows;
      return io::MarketEntry{row, column,
                             read_number(view.type, view.data, view.offset(row, column))};
    };
    io::write_market(read_path(path), output, owner.pool());
  });
}
