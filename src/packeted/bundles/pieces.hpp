// Bundles, and their pieces, as ranges of a matrix's entries.
#pragma once

#include "packeted/bundles/order_steps.hpp"

namespace libspla::core {

// A range of entries for each row. Loops over the rows have a fixed length, so that it stays in a
// GPU's registers; rows that are not there have empty ranges.
struct EntryRanges {
  int64_t begin[tall_height], end[tall_height];

  SPLA_HOST_DEVICE int64_t entries() const {
    int64_t count = 0;
    for (int row = 0; row < tall_height; ++row) count += end[row] - begin[row];
    return count;
  }

  // The least that is left, or INT32_MAX.
  SPLA_HOST_DEVICE uint32_t next_column(const IndexArray &indices) const {
    int64_t least = INT32_MAX;
    for (int row = 0; row < tall_height; ++row) {
      if (begin[row] < end[row]) least = std::min(least, indices[begin[row]]);
    }
    return static_cast<uint32_t>(least);
  }

  // Takes an entry from each row that begins with `column`, so duplicates get steps of their own.
  // Returns a bit for each of those rows.
  SPLA_HOST_DEVICE uint32_t take(const IndexArray &indices, uint32_t column) {
    uint32_t rows = 0;
    for (int row = 0; row < tall_height; ++row) {
      if (begin[row] == end[row] || indices[begin[row]] != column) continue;
      ++begin[row];
      rows |= 1U << row;
    }
    return rows;
  }

  SPLA_HOST_DEVICE int64_t take_all(const IndexArray &indices) {
    int64_t steps = 0;
    while (take(indices, next_column(indices)) != 0) ++steps;
    return steps;
  }

  // Leaves out the first `count` entries, in the order of column and then row.
  SPLA_HOST_DEVICE EntryRanges after(const IndexArray &indices, int64_t count) const {
    EntryRanges rest = *this;
    if (count == 0) return rest;
    if (end[0] - begin[0] == entries()) {
      rest.begin[0] += count;
      return rest;
    }
    const int64_t column = first_where(0, INT32_MAX, [&](int64_t c) {
      return entries() - from(indices, c + 1).entries() >= count;
    });
    rest = from(indices, column);
    const EntryRanges beyond = from(indices, column + 1);
    count -= entries() - rest.entries();
    for (int row = 0; row < tall_height; ++row) {
      const int64_t taken = std::min(count, beyond.begin[row] - rest.begin[row]);
      rest.begin[row] += taken;
      count -= taken;
    }
    return rest;
  }

 private:
  SPLA_HOST_DEVICE EntryRanges from(const IndexArray &indices, int64_t column) const {
    EntryRanges rest = *this;
    for (int row = 0; row < tall_height; ++row) {
      rest.begin[row] =
          first_where(begin[row], end[row], [&](int64_t k) { return indices[k] >= column; });
    }
    return rest;
  }
};

struct Bundles {
  RowsInOrder rows;
  int height = 1;
  int streams = 1;
  int64_t piece_entries = 0;
  const int64_t *first_pieces = nullptr;  // of each bundle, and then their count

  SPLA_HOST_DEVICE int64_t count() const { return divide_up(rows.matrix.rows, height); }

  // Negative where there is none.
  SPLA_HOST_DEVICE int32_t row(int64_t bundle, int within) const {
    const int64_t place = bundle * height + within;
    return within < height && place < rows.matrix.rows ? static_cast<int32_t>(rows.row(place)) : -1;
  }

  SPLA_HOST_DEVICE EntryRanges whole(int64_t bundle) const {
    EntryRanges ranges{};
    for (int within = 0; within < tall_height; ++within) {
      const int32_t own = row(bundle, within);
      if (own < 0) continue;
      ranges.begin[within] = rows.matrix.offsets[own];
      ranges.end[within] = rows.matrix.offsets[own + 1];
    }
    return ranges;
  }

  // A huge bundle gets longer pieces, or adding them up would take longer than one of them.
  SPLA_HOST_DEVICE int64_t piece_size(int64_t entries) const {
    int64_t size = piece_entries;
    while (size * size * streams < entries) size *= 2;
    return size;
  }

  SPLA_HOST_DEVICE int64_t pieces(int64_t bundle) const {
    return first_pieces[bundle + 1] - first_pieces[bundle];
  }
  SPLA_HOST_DEVICE int64_t bundle_of(int64_t piece) const {
    const int64_t extra = first_pieces[count()] - count();
    return first_where(std::max<int64_t>(0, piece - extra), std::min(piece, count() - 1),
                       [&](int64_t bundle) { return first_pieces[bundle + 1] > piece; });
  }
  SPLA_HOST_DEVICE bool is_last(int64_t bundle, int64_t piece) const {
    return piece + 1 == first_pieces[bundle + 1];
  }

  SPLA_HOST_DEVICE EntryRanges part(int64_t bundle, int64_t piece) const {
    const EntryRanges all = whole(bundle);
    const int64_t size = piece_size(all.entries());
    EntryRanges own = all.after(rows.matrix.indices, (piece - first_pieces[bundle]) * size);
    if (is_last(bundle, piece)) return own;
    const EntryRanges rest = own.after(rows.matrix.indices, size);
    for (int within = 0; within < tall_height; ++within) own.end[within] = rest.begin[within];
    return own;
  }
};

}  // namespace libspla::core
