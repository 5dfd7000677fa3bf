#include "blocks.hpp"

#include <limits>

namespace conformance {

Sample in_blocks(const Sample &pattern, Block block, Edges edges) {
  const auto extent = [&](int64_t blocks, int64_t side) {
    return blocks * side - (edges == Edges::partial && blocks > 0 ? side / 2 : 0);
  };
  Sample sample{pattern.name + " in blocks of " + std::to_string(block.rows) + "x" +
                    std::to_string(block.columns) + (block.by_column ? " by column" : ""),
                extent(pattern.rows, block.rows), extent(pattern.columns, block.columns)};
  sample.block = block;
  const Scalars values = coarse_values(pattern.entries() * block.size(), block.size());
  for (int64_t k = 0; k < std::ssize(values); ++k) {
    const int64_t number = k / block.size(), within = k % block.size();
    const int64_t i = block.by_column ? within % block.rows : within / block.columns;
    const int64_t j = block.by_column ? within / block.rows : within % block.columns;
    sample.add(pattern.row_indices[number] * block.rows + i,
               pattern.column_indices[number] * block.columns + j, values[k]);
    if (sample.is_beyond_edge(k)) sample.values[k] = std::numeric_limits<double>::quiet_NaN();
  }
  return sample;
}

Sample untidy_blocks(Block block, int64_t block_rows, int64_t block_columns) {
  Sample pattern =
      with_repeats("untidy", block_rows, block_columns, [](int64_t row) { return row % 6; });
  for (int twice = 0; twice < 2; ++twice) pattern.add(block_rows - 1, block_columns - 1, 1);
  pattern.add(block_rows - 1, 1, 1);
  return in_blocks(arranged(pattern, SPLA_LAYOUT_CSR), block);
}

Sample pattern_of_blocks(const Sample &sample) {
  const Block block = sample.block;
  Sample pattern{sample.name, (sample.rows + block.rows - 1) / block.rows,
                 (sample.columns + block.columns - 1) / block.columns};
  for (int64_t k = 0; k < sample.entries(); k += block.size())
    pattern.add(sample.row_indices[k] / block.rows, sample.column_indices[k] / block.columns, 1);
  return pattern;
}

}  // namespace conformance
