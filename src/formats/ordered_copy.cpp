#include "formats/ordered_copy.hpp"

#include "support/types.hpp"

namespace libspla::core {
namespace {

Side other(Side side) { return side == Side::row ? Side::column : Side::row; }

Pairs from(int64_t first, Pairs pairs) {
  const int64_t skipped = first * pairs.numbers.view().element_bytes();
  return {pairs.keys + first,
          {static_cast<char *>(pairs.numbers.data) + skipped, pairs.numbers.wide}};
}

}  // namespace

OrderedCopy::OrderedCopy(const Runner &runner, Backend &host, const SparseView &given,
                         bool transpose, Storage *csr_storage)
    : runner_(runner), given_(given), indices_(runner, host, given, transpose) {
  rows_.rows = transpose ? given.columns : given.rows;
  rows_.columns = transpose ? given.rows : given.columns;
  rows_.entries = given.entries;
  if (given.entries == 0) {
    find_offsets({});
  } else if (is_mirrored()) {
    list_mirrored();
    // A triangle that is sorted, by rows or by columns, needs no more than the sort by row.
    sort(false, csr_storage);
  } else if (!use_in_place()) {
    sort(!indices_.ascends(Side::column), csr_storage);
  }
}

bool OrderedCopy::use_in_place() {
  if (indices_.has_offsets(Side::column) || !indices_.ascends(Side::row)) return false;
  if (indices_.has_offsets(Side::row)) {
    rows_.offsets = indices_.array(Side::row);
  } else {
    find_offsets({indices_.array(Side::row), rows_.entries, rows_.entries});
    indices_.release(Side::row);
  }
  rows_.indices = indices_.array(Side::column);
  return is_ordered(runner_, rows_);
}

void OrderedCopy::sort(bool columns_first, Storage *csr_storage) {
  const int64_t count = rows_.entries;
  if (!sources_are_listed_) sources_ = make_sources(count);
  if (csr_storage == nullptr) own_keys_ = {runner_, count};
  keys_ = csr_storage == nullptr ? own_keys_.data() : csr_storage->allocate_array<int32_t>(count);

  const int64_t csr_bytes = count * (4 + type_bytes(given_.type)) + rows_.rows * 4;
  const int64_t room = (csr_storage == nullptr ? 2 : 3) * csr_bytes;
  const int64_t pair_bytes = count * (4 + sources_.target().view().element_bytes());
  const int64_t offset_bytes = rows_.rows * 4;
  const bool uploads = !given_.on_device;
  keeps_indices_ = !uploads || pair_bytes * 3 / 2 + offset_bytes + indices_.bytes() <= room;
  const int64_t kept_bytes = uploads && keeps_indices_ ? indices_.bytes() : 0;
  sorts_halves_ = 2 * pair_bytes + offset_bytes + kept_bytes > room;

  const auto sort_rows = [&](bool by_columns_too) {
    if (by_columns_too) sort_by(Side::column);
    sort_by(Side::row);
    write_keys(Side::column);
    rows_.indices = {keys_};
    rows_.sources = sources_.target().view();
  };
  sort_rows(columns_first);
  if (is_mirrored() && !is_ordered(runner_, rows_)) sort_rows(true);
  for (const Side side : {Side::row, Side::column}) indices_.release(side);
}

void OrderedCopy::list_mirrored() {
  const int64_t tiles = divide_up(given_.entries, ListMirrored::tile);
  const Temporary<int64_t> starts(runner_, tiles + 1);
  ListMirrored list{indices_.entries(Side::row),
                    indices_.entries(Side::column),
                    given_.entries,
                    starts.data(),
                    {}};
  runner_.run(tiles, list);
  rows_.entries = runner_.scan(starts);
  sources_ = make_sources(rows_.entries);
  list.sources = sources_.target();
  runner_.run(tiles, list);
  sources_are_listed_ = true;
}

void OrderedCopy::write_keys(Side side) {
  for (const bool mirrored : {false, true}) {
    if (mirrored && !is_mirrored()) break;
    const Side wanted = mirrored ? other(side) : side;
    if (!keeps_indices_) indices_.release(other(wanted));
    runner_.run(Batch::count_for(rows_.entries),
                KeySources{indices_.entries(wanted), sources_.target(), mirrored,
                           !sources_are_listed_, rows_.entries, keys_});
    sources_are_listed_ = true;
    if (!keeps_indices_) indices_.release(wanted);
  }
}

void OrderedCopy::sort_by(Side side) {
  offsets_ = {};
  write_keys(side);
  const int bits = std::max(1, bits_for((side == Side::row ? rows_.rows : rows_.columns) - 1));
  if (sorts_halves_ && rows_.entries > 1) {
    sort_halves(side, bits);
  } else {
    sort_whole(side, bits);
  }
}

void OrderedCopy::sort_whole(Side side, int bits) {
  const int64_t count = rows_.entries;
  const Temporary<int32_t> spare_keys(runner_, count);
  TemporaryIndices spare_sources = make_sources(count);
  const Pairs sorted = runner_.backend().sort_pairs({keys_, sources_.target()},
                                                    {spare_keys.data(), spare_sources.target()},
                                                    count, bits, runner_.stream());
  if (sorted.keys != keys_) std::swap(sources_, spare_sources);
  if (side == Side::row) find_offsets({{sorted.keys}, count, count});
}

void OrderedCopy::sort_halves(Side side, int bits) {
  const int64_t count = rows_.entries;
  const SortedRuns runs{{keys_}, divide_up(count, 2), count};
  {
    Backend &backend = runner_.backend();
    const Temporary<int32_t> spare_keys(runner_, runs.middle);
    const TemporaryIndices spare_sources = make_sources(runs.middle);
    const Pairs spare{spare_keys.data(), spare_sources.target()};
    for (const int64_t first : {int64_t{0}, runs.middle}) {
      const Pairs half = from(first, {keys_, sources_.target()});
      const int64_t length = std::min(runs.middle, count - first);
      if (backend.sort_pairs(half, spare, length, bits, runner_.stream()).keys == half.keys)
        continue;
      runner_.copy(half.keys, spare.keys, length);
      backend.copy_indices(half.numbers.data, half.numbers.wide, spare.numbers.view(), length,
                           runner_.stream());
    }
  }
  TemporaryIndices merged = make_sources(count);
  runner_.run(count, MergeRuns{runs, sources_.target().view(), merged.target()});
  sources_ = std::move(merged);
  if (side == Side::row) find_offsets(runs);
}

void OrderedCopy::find_offsets(const SortedRuns &row_numbers) {
  offsets_ = {runner_, rows_.rows + 1, rows_.entries};
  runner_.run(rows_.rows + 1, FindRowStarts{row_numbers, offsets_.target()});
  rows_.offsets = offsets_.target().view();
}

}  // namespace libspla::core
