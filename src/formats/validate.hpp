#pragma once

#include "formats/views.hpp"
#include "plan/context.hpp"

namespace libspla::core {

// Throws SPLA_ERROR_DATA, naming the first bad entry. Blocks; on host arrays it allocates nothing.
void validate(Context &context, const SparseView &view, Stream stream);

}  // namespace libspla::core
