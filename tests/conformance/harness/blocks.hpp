// Samples that come as BSR.
#pragma once

#include "samples.hpp"

namespace conformance {

enum class Edges { whole, partial };

// A block for each entry of the pattern, in its order, with NaN beyond the matrix's edge.
Sample in_blocks(const Sample &pattern, Block block, Edges edges = Edges::partial);

// Empty block rows, an empty block column, unsorted and duplicate blocks, and one in the corner.
Sample untidy_blocks(Block block, int64_t block_rows = 13, int64_t block_columns = 11);

// An entry for each of the sample's blocks.
Sample pattern_of_blocks(const Sample &sample);

}  // namespace conformance
