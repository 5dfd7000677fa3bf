#include "packeted/regions.hpp"

namespace libspla::core {
namespace {

constexpr int64_t sector_bytes = 32;
constexpr int64_t line_bytes = 128;

// Each encoding is a launch of its own that has to fill the GPU. Below this many entries for each
// multiprocessor, that costs more than it gains.
constexpr int64_t least_packet_entries = 16384;

int64_t entries_in(const SortedRows &matrix, RowRange rows) {
  return matrix.offsets[rows.end] - matrix.offsets[rows.begin];
}

// A multiprocessor's share of the work each, in whole slices.
std::vector<Region> cut_regions(const SortedRows &matrix, const Tuning &tuning) {
  const CsrView csr{
      matrix.rows, matrix.columns, matrix.entries(), {matrix.offsets.data(), true}, {}};
  const int64_t work = csr.rows + csr.entries;
  constexpr int64_t mixed_regions = 6;
  const bool mixed = tuning.encoding == Encoding::mixed;
  const int64_t share = mixed ? divide_up(work, mixed_regions)
                              : std::max(loop_grain, divide_up(work, tuning.multiprocessors));
  std::vector<Region> regions;
  for (int64_t begin = 0; begin < csr.rows;) {
    const int64_t reach = rows_done_after(csr, begin + matrix.offsets[begin] + share);
    const int64_t end = std::min(csr.rows, round_up(std::max(reach, begin + 1), mixed ? 1 : lanes));
    regions.push_back({{begin, end}});
    begin = end;
  }
  return regions;
}

int64_t count_distinct(std::vector<int64_t> &numbers) {
  std::sort(numbers.begin(), numbers.end());
  return std::unique(numbers.begin(), numbers.end()) - numbers.begin();
}

// The share of a slice kernel's gathers that miss the cache: distinct sectors of x among about as
// many entries as one multiprocessor has in flight.
double sampled_misses(const SortedRows &matrix, RowRange rows, const Tuning &tuning) {
  constexpr size_t sample_size = 8192;
  constexpr int64_t most_from_a_row = 256;
  std::vector<int64_t> sectors;
  for (int64_t row = rows.begin; row < rows.end && sectors.size() < sample_size; ++row) {
    const int32_t *columns = matrix.columns_of(row);
    for (int64_t k = 0; k < std::min(matrix.length(row), most_from_a_row); ++k) {
      sectors.push_back(columns[k] * tuning.value_bytes / sector_bytes);
    }
  }
  const auto sampled = static_cast<double>(std::max<size_t>(1, sectors.size()));
  return static_cast<double>(count_distinct(sectors)) / sampled;
}

// The cache lines of x that one step touches, with the lanes across the rows or along one,
// whichever is fewer. The cache serves a line a cycle.
int64_t sampled_lines_per_step(const SortedRows &matrix, RowRange rows, const Tuning &tuning) {
  constexpr int64_t samples = 16;
  int64_t across = 0;
  int64_t along = 0;
  std::vector<int64_t> lines;
  const auto add = [&](int64_t row, int64_t k) {
    if (row < rows.end && k < matrix.length(row)) {
      lines.push_back(matrix.columns_of(row)[k] * tuning.value_bytes / line_bytes);
    }
  };
  const auto scaled_to_a_step = [&] {
    const int64_t used = std::ssize(lines);
    const int64_t distinct = count_distinct(lines);
    lines.clear();
    return used == 0 ? 0 : distinct * lanes / used;
  };
  for (int64_t sample = 0; sample < samples; ++sample) {
    const int64_t row = rows.begin + rows.size() * sample / samples;
    for (int lane = 0; lane < lanes; ++lane) add(row + lane, matrix.length(row) / 2);
    across += scaled_to_a_step();
    for (int lane = 0; lane < lanes; ++lane) add(row, lane);
    along += scaled_to_a_step();
  }
  return std::min(across, along) / samples;
}

Encoding best_encoding(const SortedRows &matrix, RowRange rows, int64_t window,
                       const Tuning &tuning) {
  const int64_t entries = entries_in(matrix, rows);
  const int64_t window_bytes = window * tuning.value_bytes;
  // The copy must be reused, and one block's few warps need long rows to keep memory busy.
  if (window_bytes <= tuning.shared_bytes) {
    const bool pays = entries >= 4 * window && entries >= 32 * rows.size() &&
                      sampled_lines_per_step(matrix, rows, tuning) > 6;
    return pays ? Encoding::resident : Encoding::slices;
  }
  // Sorting by column only helps if entries then share lines, and one block cannot share a row.
  int64_t longest = 0;
  for (int64_t row = rows.begin; row < rows.end; ++row)
    longest = std::max(longest, matrix.length(row));
  const bool pays = window_bytes / line_bytes <= 2 * entries &&
                    longest <= matrix.entries() / tuning.multiprocessors &&
                    sampled_misses(matrix, rows, tuning) > 0.6;
  return pays ? Encoding::wide : Encoding::slices;
}

Encoding choose_encoding(const SortedRows &matrix, RowRange rows, int64_t ordinal,
                         const Tuning &tuning) {
  const int64_t window = column_window(matrix, rows).size();
  if (tuning.encoding == Encoding::automatic) return best_encoding(matrix, rows, window, tuning);
  const Encoding forced =
      tuning.encoding == Encoding::mixed ? static_cast<Encoding>(ordinal % 3) : tuning.encoding;
  const bool fits =
      forced != Encoding::resident || window * tuning.value_bytes <= tuning.shared_bytes;
  return fits ? forced : Encoding::slices;
}

}  // namespace

std::vector<Region> classify_regions(const SortedRows &matrix, const Tuning &tuning,
                                     ThreadPool &pool) {
  std::vector<Region> regions = cut_regions(matrix, tuning);
  const bool automatic = tuning.encoding == Encoding::automatic;
  const int64_t least_entries = least_packet_entries * tuning.multiprocessors;
  if (automatic && matrix.entries() < least_entries) return regions;
  pool.run(std::ssize(regions), [&](int64_t index, int /*worker*/) {
    regions[index].encoding = choose_encoding(matrix, regions[index].rows, index, tuning);
  });
  for (const Encoding encoding : {Encoding::resident, Encoding::wide}) {
    int64_t entries = 0;
    for (const Region &region : regions) {
      if (region.encoding == encoding) entries += entries_in(matrix, region.rows);
    }
    if (!automatic || entries >= least_entries) continue;
    for (Region &region : regions) {
      if (region.encoding == encoding) region.encoding = Encoding::slices;
    }
  }
  return regions;
}

}  // namespace libspla::core
