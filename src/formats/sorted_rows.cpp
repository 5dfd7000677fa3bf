#include "formats/sorted_rows.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

#include "formats/matrix.hpp"
#include "formats/value_source.hpp"

namespace libspla::core {
namespace {

template <class Visit>
void for_each_image(const SparseView &host, bool transpose, const Visit &visit) {
  const bool mirror = host.symmetry != SPLA_SYMMETRY_GENERAL;
  for_each_entry(host, [&](int64_t row, int64_t column, int64_t position) {
    visit_images(row, column, position, transpose, mirror, visit);
  });
}

void copy_lines(const SparseView &host, ThreadPool &pool, SortedRows &result) {
  result.offsets.resize(result.rows + 1);
  result.indices.resize(host.entries);
  result.sources.resize(host.entries);
  pool.run_ranges(result.rows + 1, loop_grain, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      result.offsets[row] = host.entries == 0 ? 0 : host.offsets[row];
    }
  });
  const IndexArray indices = host.line_indices();
  pool.run_ranges(host.entries, loop_grain, [&](int64_t begin, int64_t end) {
    for (int64_t k = begin; k < end; ++k) {
      result.indices[k] = static_cast<int32_t>(indices[k]);
      result.sources[k] = k + 1;
    }
  });
}

// A counting sort. Each thread reads every entry and keeps those of its own rows, which needs no
// memory for each thread and keeps the caller's order.
template <class Renumber>
void bucket_by_row(const SparseView &host, bool transpose, const Renumber &renumber,
                   ThreadPool &pool, SortedRows &result) {
  constexpr int64_t most_readers = 16;
  const int64_t readers = std::clamp<int64_t>(host.entries / loop_grain, 1,
                                              std::min<int64_t>(pool.threads(), most_readers));
  const auto by_owner = [&](const auto &visit) {
    pool.run_ranges(result.rows, std::max<int64_t>(1, divide_up(result.rows, readers)),
                    [&](int64_t begin, int64_t end) {
                      for_each_image(host, transpose, [&](int64_t i, int64_t j, int64_t source) {
                        const int64_t row = renumber(i);
                        if (row >= begin && row < end) visit(row, j, source);
                      });
                    });
  };
  // Counted two places up, so that filling turns offsets[row + 1] from a row's start to its end.
  Array<int64_t> &offsets = result.offsets;
  offsets.assign(result.rows + 2, 0);
  by_owner([&](int64_t row, int64_t /*column*/, int64_t /*source*/) { ++offsets[row + 2]; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  result.indices.resize(offsets.back());
  result.sources.resize(offsets.back());
  offsets.pop_back();
  by_owner([&](int64_t row, int64_t column, int64_t source) {
    const int64_t place = offsets[row + 1]++;
    result.indices[place] = static_cast<int32_t>(column);
    result.sources[place] = source;
  });
}

void sort_within_rows(ThreadPool &pool, SortedRows &result) {
  const CsrView csr{
      result.rows, result.columns, result.entries(), {result.offsets.data(), true}, {}};
  pool.run_ranges(csr.rows + csr.entries, loop_grain, [&](int64_t begin, int64_t end) {
    std::vector<std::pair<int32_t, int64_t>> entries;
    const int64_t end_row = rows_done_after(csr, end);
    for (int64_t row = rows_done_after(csr, begin); row < end_row; ++row) {
      int32_t *columns = result.indices.data() + result.offsets[row];
      int64_t *sources = result.sources.data() + result.offsets[row];
      const int64_t length = result.length(row);
      if (std::is_sorted(columns, columns + length)) continue;
      entries.resize(length);
      for (int64_t k = 0; k < length; ++k) entries[k] = {columns[k], sources[k]};
      std::sort(entries.begin(), entries.end(), [](const auto &a, const auto &b) {
        return a.first != b.first ? a.first < b.first : std::abs(a.second) < std::abs(b.second);
      });
      for (int64_t k = 0; k < length; ++k) std::tie(columns[k], sources[k]) = entries[k];
    }
  });
}

}  // namespace

SortedRows sort_rows(const SparseView &host, bool transpose, ThreadPool &pool) {
  SortedRows result;
  result.rows = transpose ? host.columns : host.rows;
  result.columns = transpose ? host.rows : host.columns;
  if (host.symmetry == SPLA_SYMMETRY_GENERAL &&
      host.layout == (transpose ? SPLA_LAYOUT_CSC : SPLA_LAYOUT_CSR)) {
    copy_lines(host, pool, result);
  } else {
    bucket_by_row(host, transpose, std::identity{}, pool, result);
  }
  sort_within_rows(pool, result);
  return result;
}

SortedRows sort_some_rows(const SparseView &host, bool transpose, ThreadPool &pool,
                          Array<int32_t> &row_numbers) {
  const int64_t rows = transpose ? host.columns : host.rows;
  if (rows <= 4 * host.entries) {
    row_numbers.resize(rows);
    std::iota(row_numbers.begin(), row_numbers.end(), 0);
    return sort_rows(host, transpose, pool);
  }
  row_numbers.clear();
  for_each_image(host, transpose, [&](int64_t row, int64_t /*column*/, int64_t /*source*/) {
    row_numbers.push_back(static_cast<int32_t>(row));
  });
  std::sort(row_numbers.begin(), row_numbers.end());
  row_numbers.erase(std::unique(row_numbers.begin(), row_numbers.end()), row_numbers.end());

  SortedRows result;
  result.rows = std::ssize(row_numbers);
  result.columns = transpose ? host.rows : host.columns;
  const auto renumber = [&](int64_t row) {
    return std::lower_bound(row_numbers.begin(), row_numbers.end(), row) - row_numbers.begin();
  };
  bucket_by_row(host, transpose, renumber, pool, result);
  sort_within_rows(pool, result);
  return result;
}

}  // namespace libspla::core
