#include "bench/host_matrix.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "bench/random.hpp"
#include "tools/support/messages.hpp"

namespace libspla::bench {
namespace {

// Gives each entry of `pattern` the value of `source`'s entry origin(entry).
template <class Origin>
HostMatrix with_values_from(Pattern pattern, const HostMatrix &source, const Origin &origin) {
  const int64_t entries = pattern.entries();
  const auto gather = [&](const Array<double> &part) {
    return tabulate<double>(part.empty() ? 0 : entries,
                            [&](int64_t entry) { return part[origin(entry)]; });
  };
  return {std::move(pattern), gather(source.real), gather(source.imaginary)};
}

bool has_few_distinct_values(const HostMatrix &matrix) {
  std::set<std::pair<uint64_t, uint64_t>> seen;
  for (int64_t entry = 0; entry < matrix.pattern.entries(); ++entry) {
    const std::complex<double> value = matrix.value(entry);
    seen.emplace(std::bit_cast<uint64_t>(value.real()), std::bit_cast<uint64_t>(value.imag()));
    if (seen.size() > 256) return false;
  }
  return true;
}

}  // namespace

HostMatrix with_normal_values(Pattern pattern, bool is_complex) {
  const int64_t entries = pattern.entries();
  const auto draw = [](Purpose purpose, int64_t count) {
    return tabulate<double>(count, [&](int64_t entry) { return Random(purpose, entry).normal(); });
  };
  return {std::move(pattern), draw(Purpose::real_part, entries),
          draw(Purpose::imaginary_part, is_complex ? entries : 0)};
}

HostMatrix exported(const Matrix &matrix) {
  const spla_matrix_info info = matrix.info();
  const int64_t entries = matrix.count_exported();
  if (entries > INT32_MAX) throw command::BadInput("bench takes at most 2^31 - 1 entries");
  const bool is_complex = info.type == SPLA_TYPE_COMPLEX128;

  Pattern pattern{info.rows, info.columns, Array<int32_t>(info.rows + 1), Array<int32_t>(entries)};
  Array<double> values(is_complex ? 2 * entries : entries);
  auto buffers = sized<spla_sparse_buffers>();
  buffers.capacity = entries;
  buffers.offsets = pattern.offsets.data();
  buffers.column_indices = pattern.column_indices.data();
  buffers.values = values.data();
  buffers.memory = SPLA_MEMORY_HOST;
  matrix.to_csr(buffers);

  if (!is_complex) return {std::move(pattern), std::move(values), {}};
  return {std::move(pattern),
          tabulate<double>(entries, [&](int64_t entry) { return values[2 * entry]; }),
          tabulate<double>(entries, [&](int64_t entry) { return values[2 * entry + 1]; })};
}

HostMatrix transposed(const HostMatrix &matrix) {
  const Pattern &pattern = matrix.pattern;
  RowGroups origins =
      group_by_row(pattern.columns, tabulate<uint64_t>(pattern.entries(), [&](int64_t entry) {
                     return row_key(pattern.column_indices[entry], entry);
                   }));
  const auto origin = [&](int64_t entry) { return origins.items[entry]; };
  const Array<int32_t> rows = row_indices(pattern);
  return with_values_from(
      {pattern.columns, pattern.rows, std::move(origins.offsets),
       tabulate<int32_t>(pattern.entries(), [&](int64_t entry) { return rows[origin(entry)]; })},
      matrix, origin);
}

HostMatrix tiled(const HostMatrix &tile, int64_t entries) {
  const Pattern &one = tile.pattern;
  const int64_t each = one.entries();
  const int64_t most_copies = INT32_MAX / std::max({one.rows, one.columns, each});
  const int64_t copies = std::clamp<int64_t>((entries + each / 2) / each, 1, most_copies);

  Pattern pattern{copies * one.rows, copies * one.columns,
                  tabulate<int32_t>(copies * one.rows + 1,
                                    [&](int64_t row) {
                                      return row / one.rows * each + one.offsets[row % one.rows];
                                    }),
                  tabulate<int32_t>(copies * each, [&](int64_t entry) {
                    return entry / each * one.columns + one.column_indices[entry % each];
                  })};
  if (!has_few_distinct_values(tile))
    return with_normal_values(std::move(pattern), tile.is_complex());
  return with_values_from(std::move(pattern), tile, [&](int64_t entry) { return entry % each; });
}

}  // namespace libspla::bench
