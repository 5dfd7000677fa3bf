// Each block's values times its gate.
//
// Layout  The result is packed, in the caller's order of blocks.
// Work    A task takes consecutive blocks.
// Holds   A block whose gate is zero is not read.
#include <algorithm>

#include "cpu/kernels.hpp"
#include "cpu/widen.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {

void gate_blocks(void *destination, int32_t type, ValueSource values, RowVector gate,
                 int64_t block_size, int64_t blocks, ThreadPool &pool) {
  visit_type(type, [&]<class T>(T) {
    T *gated = static_cast<T *>(destination);
    const RowInput<Sum<T>> factors(gate);
    pool.run_ranges(blocks, divide_up(loop_grain, block_size), [&](int64_t begin, int64_t end) {
      for (int64_t block = begin; block < end; ++block) {
        const Sum<T> factor = factors[block];
        if (is_zero(factor)) {
          std::fill_n(gated + block * block_size, block_size, T{});
          continue;
        }
        for (int64_t k = block * block_size; k < (block + 1) * block_size; ++k)
          gated[k] = narrow<T>(scaled(factor, widen_inline(values.entry<T>(k))));
      }
    });
  });
}

}  // namespace libspla::core::cpu
