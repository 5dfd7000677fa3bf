// A matrix of any layout as BSR, sorted and summed.
#pragma once

#include "formats/export.hpp"

namespace libspla::core {

// The blocks that hold an entry. Blocks.
int64_t count_blocks(const Matrix &matrix, BlockShape shape, Stream stream);

// Writes nothing unless all of it fits. Blocks.
void export_blocks(const Matrix &matrix, const ExportTarget &target, Stream stream);

}  // namespace libspla::core
