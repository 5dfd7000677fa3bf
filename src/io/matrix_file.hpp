// Between Matrix Market files and the library's matrices.
#pragma once

#include <memory>
#include <string>

#include "formats/matrix.hpp"

namespace libspla::core::io {

// SPLA_TYPE_DEFAULT gives complex128 for a complex file, else f64.
std::shared_ptr<Matrix> read_matrix(const std::shared_ptr<Context> &context,
                                    const std::string &path, int32_t type);

// Blocks.
void write_matrix(const Matrix &matrix, const std::string &path, Stream stream);

}  // namespace libspla::core::io
