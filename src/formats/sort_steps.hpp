// Steps that sort a matrix's entries into the rows of op(A); see ordered_copy.hpp.
#pragma once

#include "formats/row_steps.hpp"

namespace libspla::core {

// Counts the columns that are less than the one before, other than at the start of a row.
struct CountDisorder {
  static constexpr int team_size = 256;
  static constexpr int64_t tile = 4096;
  struct Shared {};

  CsrView matrix;
  int64_t *disorder;

  template <class Team>
  SPLA_TEAM void operator()(Team &team, Shared & /*shared*/, int64_t index) const {
    const auto descends = [&](int64_t k) {
      return k > 0 && matrix.indices[k] < matrix.indices[k - 1];
    };
    const int64_t first = index * tile;
    const int64_t anywhere = team.sum(tile_length(index, tile, matrix.entries),
                                      [&](int64_t i) { return descends(first + i); });
    const int64_t at_starts = team.sum(tile_length(index, tile, matrix.rows), [&](int64_t i) {
      const int64_t start = matrix.offsets[first + i];
      return start < matrix.offsets[first + i + 1] && descends(start);
    });
    team.once([&] { add_atomically(disorder, anywhere - at_starts); });
  }
};

// Lists each entry of a stored triangle and then, off the diagonal, its mirror image. A first run,
// with no array for the sources, leaves each tile's count in `starts`.
struct ListMirrored {
  static constexpr int team_size = 256;
  static constexpr int64_t tile = 2048;
  struct Shared {};

  EntryIndices rows, columns;
  int64_t entries;
  int64_t *starts;
  IndexTarget sources;

  template <class Team>
  SPLA_TEAM void operator()(Team &team, Shared & /*shared*/, int64_t index) const {
    const int64_t first = index * tile;
    bool is_mirrored = false;
    const int64_t images = team.scan(
        tile_length(index, tile, entries),
        [&](int64_t i) {
          is_mirrored = rows[first + i] != columns[first + i];
          return is_mirrored ? 2 : 1;
        },
        [&](int64_t i, int64_t before) {
          if (sources.data == nullptr) return;
          sources.store(starts[index] + before, first + i + 1);
          if (is_mirrored) sources.store(starts[index] + before + 1, -(first + i + 1));
        });
    if (sources.data == nullptr) team.once([&] { starts[index] = images; });
  }
};

// A key is the index of its source's entry, for the mirror images or else for the others.
struct KeySources {
  EntryIndices indices;
  IndexTarget sources;
  bool mirrored;
  bool lists_sources;  // first, as the caller's entries in their order
  int64_t count;
  int32_t *keys;

  SPLA_HOST_DEVICE void operator()(int64_t batch) const {
    int64_t entries[Batch::size] = {};
    int32_t found[Batch::size] = {};
    Batch::for_each(batch, count, [&](int item, int64_t k) {
      const int64_t source = lists_sources ? k + 1 : sources.view().raw(k);
      entries[item] = (mirrored ? -source : source) - 1;
    });
    Batch::for_each(batch, count, [&](int item, int64_t /*k*/) {
      found[item] = indices[std::max<int64_t>(entries[item], 0)];
    });
    Batch::for_each(batch, count, [&](int item, int64_t k) {
      if (lists_sources) sources.store(k, k + 1);
      if (entries[item] >= 0) keys[k] = found[item];
    });
  }
};

// Keys in two sorted runs, the first of which ends at `middle`. Either may be empty.
struct SortedRuns {
  IndexArray keys;
  int64_t middle, count;

  SPLA_HOST_DEVICE int64_t below_in_first(int64_t key) const {
    return first_where(0, middle, [&](int64_t k) { return keys[k] >= key; });
  }
  SPLA_HOST_DEVICE int64_t below_in_second(int64_t key) const {
    return first_where(middle, count, [&](int64_t k) { return keys[k] >= key; }) - middle;
  }
};

struct MergeRuns {
  SortedRuns runs;
  IndexArray sources;
  IndexTarget merged;

  SPLA_HOST_DEVICE void operator()(int64_t k) const {
    const int64_t key = runs.keys[k];
    merged.store(k < runs.middle ? k + runs.below_in_second(key)
                                 : k - runs.middle + runs.below_in_first(key + 1),
                 sources.raw(k));
  }
};

struct FindRowStarts {
  SortedRuns rows;
  IndexTarget offsets;

  SPLA_HOST_DEVICE void operator()(int64_t row) const {
    offsets.store(row, rows.below_in_first(row) + rows.below_in_second(row));
  }
};

}  // namespace libspla::core
