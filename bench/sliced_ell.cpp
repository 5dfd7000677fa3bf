#include "bench/sliced_ell.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "tools/support/messages.hpp"

namespace libspla::bench {

SlicedEll to_sliced_ell(const TypedMatrix &matrix) {
  constexpr int64_t height = SlicedEll::slice_rows;
  const Pattern &pattern = matrix.pattern;
  const int64_t slices = (pattern.rows + height - 1) / height;
  const auto length = [&](int64_t row) { return row < pattern.rows ? pattern.length(row) : 0; };

  Array<int64_t> starts = tabulate<int64_t>(slices + 1, [&](int64_t slice) {
    int32_t width = 0;
    for (int64_t lane = 0; lane < height; ++lane) {
      width = std::max(width, length(slice * height + lane));
    }
    return width * height;
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), int64_t{0});
  const int64_t slots = starts.back();
  const double growth = static_cast<double>(slots) / static_cast<double>(pattern.entries());
  if (growth >= 2.5 || slots > INT32_MAX) {
    throw Error(SPLA_ERROR_UNSUPPORTED, command::formatted("it would pad to %.1fx", growth));
  }

  const int64_t bytes = matrix.type.bytes;
  SlicedEll ell{tabulate<int32_t>(slices + 1, [&](int64_t slice) { return starts[slice]; }),
                Array<int32_t>(slots), Values(slots * bytes)};
  parallel_for(slices, [&](int64_t slice) {
    for (int64_t slot = starts[slice]; slot < starts[slice + 1]; ++slot) {
      const int64_t row = slice * height + slot % height;
      const int64_t step = (slot - starts[slice]) / height;
      if (step < length(row)) {
        const int64_t entry = pattern.offsets[row] + step;
        ell.column_indices[slot] = pattern.column_indices[entry];
        std::memcpy(&ell.values[slot * bytes], &matrix.values[entry * bytes], bytes);
      } else {
        ell.column_indices[slot] = -1;
        std::memset(&ell.values[slot * bytes], 0, bytes);
      }
    }
  });
  return ell;
}

}  // namespace libspla::bench
