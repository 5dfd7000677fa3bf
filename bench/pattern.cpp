#include "bench/pattern.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace libspla::bench {
namespace {

template <class Visit>
void for_each_listed_row(int64_t rows, const RowLister &list_row, const Visit &visit) {
  parallel_ranges(rows, [&](int64_t begin, int64_t end) {
    std::vector<int32_t> columns;
    for (int64_t row = begin; row < end; ++row) {
      columns.clear();
      list_row(row, columns);
      if (!std::ranges::is_sorted(columns)) std::ranges::sort(columns);
      columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
      visit(row, columns);
    }
  });
}

}  // namespace

Pattern pattern_from_rows(int64_t rows, int64_t columns, const RowLister &list_row) {
  Pattern pattern{rows, columns, Array<int32_t>(rows + 1), {}};
  pattern.offsets[0] = 0;
  for_each_listed_row(rows, list_row, [&](int64_t row, const std::vector<int32_t> &listed) {
    pattern.offsets[row + 1] = static_cast<int32_t>(listed.size());
  });
  std::partial_sum(pattern.offsets.begin(), pattern.offsets.end(), pattern.offsets.begin());
  pattern.column_indices.resize(pattern.offsets.back());
  for_each_listed_row(rows, list_row, [&](int64_t row, const std::vector<int32_t> &listed) {
    std::ranges::copy(listed, pattern.column_indices.begin() + pattern.offsets[row]);
  });
  return pattern;
}

Array<int32_t> row_indices(const Pattern &pattern) {
  Array<int32_t> indices(pattern.entries());
  parallel_for(pattern.rows, [&](int64_t row) {
    std::fill_n(indices.begin() + pattern.offsets[row], pattern.length(row),
                static_cast<int32_t>(row));
  });
  return indices;
}

// Deals the keys into buckets of neighbouring rows, then sorts each bucket on its own.
RowGroups group_by_row(int64_t rows, const Array<uint64_t> &keys) {
  constexpr int64_t chunks = 128;
  constexpr int64_t buckets = 1024;
  const int64_t count = std::ssize(keys);
  int row_shift = 0;
  while ((rows >> row_shift) >= buckets) ++row_shift;

  std::vector<std::vector<int64_t>> cursors(chunks, std::vector<int64_t>(buckets));
  const auto advance_cursors = [&](const auto &place) {
    parallel_for(chunks, [&](int64_t chunk) {
      const int64_t end = count * (chunk + 1) / chunks;
      for (int64_t index = count * chunk / chunks; index < end; ++index) {
        place(keys[index], cursors[chunk][keys[index] >> (32 + row_shift)]++);
      }
    });
  };
  advance_cursors([](uint64_t, int64_t) {});
  std::vector<int64_t> starts(buckets + 1);
  for (int64_t bucket = 0, total = 0; bucket < buckets; ++bucket) {
    for (auto &chunk : cursors) total += std::exchange(chunk[bucket], total);
    starts[bucket + 1] = total;
  }
  Array<uint64_t> dealt(count);
  advance_cursors([&](uint64_t key, int64_t position) { dealt[position] = key; });

  RowGroups groups{Array<int32_t>(rows + 1), Array<int32_t>(count)};
  groups.offsets[rows] = static_cast<int32_t>(count);
  parallel_for(buckets, [&](int64_t bucket) {
    int64_t position = starts[bucket];
    const int64_t end = starts[bucket + 1];
    std::sort(dealt.begin() + position, dealt.begin() + end);
    for (int64_t row = bucket << row_shift; row < std::min(rows, (bucket + 1) << row_shift);
         ++row) {
      groups.offsets[row] = static_cast<int32_t>(position);
      for (; position < end && dealt[position] < row_key(row + 1, 0); ++position) {
        groups.items[position] = static_cast<int32_t>(dealt[position] & UINT32_MAX);
      }
    }
  });
  return groups;
}

}  // namespace libspla::bench
