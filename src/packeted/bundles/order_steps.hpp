// Steps that put rows with common columns next to each other. See row_order.cpp.
#pragma once

#include "formats/views.hpp"
#include "packeted/bundles/layout.hpp"
#include "steps/step.hpp"

namespace libspla::core {

// A matrix whose rows are taken in another order.
struct RowsInOrder {
  static constexpr int64_t telling_entries = 256;  // a longer row is judged by its first

  OrderedRows matrix;
  const uint32_t *order = nullptr;

  SPLA_HOST_DEVICE int64_t row(int64_t place) const {
    return order == nullptr ? place : order[place];
  }
  SPLA_HOST_DEVICE int64_t telling_length(int64_t place) const {
    const int64_t length = matrix.length(row(place));
    return length < telling_entries ? length : telling_entries;
  }
  template <class Visit>
  SPLA_HOST_DEVICE void visit_telling_columns(int64_t place, const Visit &visit) const {
    const int64_t first = matrix.offsets[row(place)];
    const int64_t end = first + telling_length(place);
    for (int64_t k = first; k < end; ++k) visit(static_cast<uint32_t>(matrix.indices[k]));
  }
};

// One to one, so that different columns never tie.
SPLA_HOST_DEVICE uint32_t shuffled(uint32_t bits) {
  bits = (bits + 1) * 0x85EBCA6BU;
  bits = (bits ^ bits >> 15) * 0xC2B2AE35U;
  return bits ^ bits >> 16;
}

// Each row and each column bears the name of the highest column within some distance of it.
struct Names {
  uint32_t *of_rows, *of_columns;
};

struct NameColumns {
  Names names;

  SPLA_HOST_DEVICE void operator()(int64_t column) const {
    names.of_columns[column] = shuffled(static_cast<uint32_t>(column));
  }
};

struct NamesToRows {
  RowsInOrder rows;
  Names names;

  SPLA_HOST_DEVICE void operator()(int64_t row) const {
    uint32_t name = 0;
    rows.visit_telling_columns(
        row, [&](uint32_t column) { name = std::max(name, names.of_columns[column]); });
    names.of_rows[row] = name;
  }
};

struct NamesToColumns {
  RowsInOrder rows;
  Names names;

  SPLA_HOST_DEVICE void operator()(int64_t row) const {
    const uint32_t name = names.of_rows[row];
    rows.visit_telling_columns(row, [&](uint32_t column) {
      uint32_t *own = names.of_columns + column;
      if (load_latest(own) < name) raise_atomically(own, name);
    });
  }
};

// Puts each row's name above its number, which the key has unless it is the first.
struct KeyRowsByName {
  Names names;
  bool is_first;
  uint64_t *keys;

  SPLA_HOST_DEVICE void operator()(int64_t place) const {
    const auto row = static_cast<uint32_t>(is_first ? place : keys[place]);
    keys[place] = uint64_t{names.of_rows[row]} << 32 | row;
  }
};

// Renames each row after the row with which its cluster begins.
struct NameAfterFirstRow {
  const uint64_t *keys;
  Names names;

  SPLA_HOST_DEVICE void operator()(int64_t place) const {
    const uint64_t key = keys[place];
    const int64_t first =
        first_where(0, place, [&](int64_t at) { return keys[at] >> 32 == key >> 32; });
    names.of_rows[static_cast<uint32_t>(key)] = static_cast<uint32_t>(keys[first]);
  }
};

// Reorders a window of rows into bundles. Each begins with the first row that is left, and takes
// the rows that add least to its columns. Sets of columns are hashed to bits.
struct GatherBundles {
  static constexpr int window = 128;
  static constexpr int team_size = window;
  static constexpr int words = 32;
  struct Shared {
    uint32_t columns[window][words + 1];  // the odd length spreads the rows over the banks
    uint32_t of_bundle[words];
    int32_t bit_counts[window];  // negative once the row is taken
  };

  RowsInOrder rows;
  uint32_t *order;

  template <class Team>
  SPLA_TEAM void operator()(Team &team, Shared &shared, int64_t index) const {
    const int64_t first = index * window;
    const int64_t count = tile_length(index, window, rows.matrix.rows);
    team.for_each(count, [&](int64_t i) {
      uint32_t *own = shared.columns[i];
      for (int word = 0; word < words; ++word) own[word] = 0;
      rows.visit_telling_columns(first + i, [&](uint32_t column) {
        const uint32_t bit = shuffled(column) % (words * 32);
        own[bit / 32] |= 1U << bit % 32;
      });
      shared.bit_counts[i] = common_bits(own, own);
    });
    for (int64_t next = 0; next < count; ++next) {
      const bool begins = next % tall_height == 0;
      const int64_t ranked = team.min(count, [&](int64_t i) {
        if (shared.bit_counts[i] < 0) return INT64_MAX;
        if (begins) return i;
        // New columns count against a row, and common ones for it.
        const int common = common_bits(shared.columns[i], shared.of_bundle);
        return (words * 32 + shared.bit_counts[i] - 2 * common) * window + i;
      });
      const int64_t best = ranked % window;
      team.for_each(words, [&](int64_t word) {
        shared.of_bundle[word] = (begins ? 0 : shared.of_bundle[word]) | shared.columns[best][word];
        if (word != 0) return;
        shared.bit_counts[best] = -1;
        order[first + next] = static_cast<uint32_t>(rows.row(first + best));
      });
    }
  }

 private:
  SPLA_HOST_DEVICE static int common_bits(const uint32_t *one, const uint32_t *other) {
    int count = 0;
    for (int word = 0; word < words; ++word) count += count_bits(one[word] & other[word]);
    return count;
  }
};

// What stretches of rows, each about a block's work, read of X.
struct Reuse {
  int64_t entries, distinct;
};

struct SampleReuse {
  static constexpr int team_size = 256;
  static constexpr int most_rows = 1024;
  static constexpr int most_entries = 4096;
  struct Shared {
    uint32_t columns[most_entries];
  };

  RowsInOrder rows;
  int64_t samples;
  int column_shift;  // columns that differ only below it share a sector
  Reuse *total;

  template <class Team>
  SPLA_TEAM void operator()(Team &team, Shared &shared, int64_t sample) const {
    const int64_t first = rows.matrix.rows * sample / samples;
    const int64_t count = tile_length(0, most_rows, rows.matrix.rows - first);
    const int64_t listed = team.scan(
        count, [&](int64_t i) { return rows.telling_length(first + i); },
        [&](int64_t i, int64_t at) {
          if (at >= most_entries) return;
          rows.visit_telling_columns(first + i, [&](uint32_t column) {
            if (at < most_entries) shared.columns[at++] = column >> column_shift;
          });
        });
    const int64_t entries = tile_length(0, most_entries, listed);
    team.sort(shared.columns, entries);
    const int64_t distinct = team.sum(
        entries, [&](int64_t i) { return i == 0 || shared.columns[i] != shared.columns[i - 1]; });
    team.once([&] {
      add_atomically(&total->entries, entries);
      add_atomically(&total->distinct, distinct);
    });
  }
};

}  // namespace libspla::core
