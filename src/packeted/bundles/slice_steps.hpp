// Steps that cut bundles into pieces and lay them side by side. See slices.cpp.
#pragma once

#include "packeted/bundles/pieces.hpp"

namespace libspla::core {

struct CountPieces {
  Bundles bundles;
  int64_t *counts;

  SPLA_HOST_DEVICE void operator()(int64_t bundle) const {
    const int64_t entries = bundles.whole(bundle).entries();
    counts[bundle] = std::max<int64_t>(1, divide_up(entries, bundles.piece_size(entries)));
  }
};

struct PieceShape {
  uint32_t steps, first_column;
};

struct MeasurePieces {
  Bundles bundles;
  PieceShape *shapes;
  int64_t *steps;  // to be summed

  SPLA_HOST_DEVICE void operator()(int64_t piece) const {
    const IndexArray &indices = bundles.rows.matrix.indices;
    EntryRanges ranges = bundles.part(bundles.bundle_of(piece), piece);
    const uint32_t first_column = ranges.next_column(indices);
    steps[piece] = bundles.height == 1 ? ranges.entries() : ranges.take_all(indices);
    shapes[piece] = {static_cast<uint32_t>(steps[piece]), first_column};
  }
};

// The keys of two stable sorts, above each piece's number.
//
// A bundle's last piece stays in its window of bundles, where it goes by its length: down in one
// window and up in the next, so that a slice across two is even too. Full pieces move to the start
// of a far larger region, where they go by their columns, and so meet others that read the same X.
struct KeyPieces {
  static constexpr int64_t region_pieces = 16384;

  Bundles bundles;
  const PieceShape *shapes;
  int64_t window;
  bool is_second;
  uint64_t *keys;

  SPLA_HOST_DEVICE void operator()(int64_t place) const {
    const auto piece = static_cast<uint32_t>(is_second ? keys[place] : place);
    const int64_t bundle = bundles.bundle_of(piece);
    const auto own_window = static_cast<uint32_t>(bundle / window);
    uint32_t key = 0;
    if (!bundles.is_last(bundle, piece)) {
      const int64_t region = bundles.bundle_of(bundles.first_pieces[bundle] & -region_pieces);
      key = is_second ? static_cast<uint32_t>(region / window / 2 * 4) : shapes[piece].first_column;
    } else if (is_second) {
      key = 2 * own_window + 1;
    } else {
      key = own_window % 2 == 0 ? ~shapes[piece].steps : shapes[piece].steps;
    }
    keys[place] = uint64_t{key} << 32 | piece;
  }
};

struct MeasureBundleSlices {
  const uint64_t *keys;
  const PieceShape *shapes;
  int64_t pieces;
  int streams;
  int64_t *steps;

  SPLA_HOST_DEVICE void operator()(int64_t slice) const {
    uint32_t longest = 0;
    for (int64_t i = 0; i < tile_length(slice, streams, pieces); ++i) {
      longest = std::max(longest, shapes[static_cast<uint32_t>(keys[slice * streams + i])].steps);
    }
    steps[slice] = longest;
  }
};

// Blocks get about equal work, in whole rounds of a slice for each warp. An index for each round.
struct MarkBlockStarts {
  static constexpr int64_t steps_for_a_slice = 4;  // what its start and end cost

  const int64_t *first_steps;
  int64_t block_steps;
  int warps;
  int64_t *marks;

  SPLA_HOST_DEVICE int64_t block_of(int64_t round) const {
    return (first_steps[round * warps] + round * warps * steps_for_a_slice) / block_steps;
  }
  SPLA_HOST_DEVICE void operator()(int64_t round) const {
    marks[round] = round == 0 || block_of(round) != block_of(round - 1);
  }
};

// From the marks' sums. The index after the last round writes the end.
struct ListBlockStarts {
  MarkBlockStarts before;
  int64_t slices;
  BlockStart *starts;

  SPLA_HOST_DEVICE void operator()(int64_t round) const {
    const int64_t slice = std::min(slices, round * before.warps);
    if (slice < slices && before.marks[round + 1] == before.marks[round]) return;
    starts[before.marks[round]] = {static_cast<uint32_t>(slice),
                                   static_cast<uint32_t>(before.first_steps[slice])};
  }
};

// Three counts for each bundle, to be summed: its partials, and its split rows of each kind.
struct CountSplitRows {
  Bundles bundles;
  int64_t *partials, *long_rows, *short_rows;

  SPLA_HOST_DEVICE void operator()(int64_t bundle) const {
    const int64_t pieces = bundles.pieces(bundle);
    const int64_t rows = pieces > 1 ? bundles.height : 0;
    partials[bundle] = pieces * rows;
    long_rows[bundle] = pieces > SplitRow::most_for_a_stream ? rows : 0;
    short_rows[bundle] = rows - long_rows[bundle];
  }
};

struct ListSplitRows {
  CountSplitRows before;
  SplitRow *long_rows, *short_rows;

  SPLA_HOST_DEVICE void operator()(int64_t bundle) const {
    const auto pieces = static_cast<int32_t>(before.bundles.pieces(bundle));
    if (pieces == 1) return;
    SplitRow *own = pieces > SplitRow::most_for_a_stream ? long_rows + before.long_rows[bundle]
                                                         : short_rows + before.short_rows[bundle];
    for (int row = 0; row < before.bundles.height; ++row) {
      own[row] = {before.bundles.row(bundle, row),
                  static_cast<int32_t>(before.partials[bundle]) + row * pieces, pieces};
    }
  }
};

// An index for each stream of each slice.
struct FillBundles {
  Bundles bundles;
  const uint64_t *keys;
  const int64_t *first_steps, *first_partials;
  StepWord *words;
  Target *targets;
  IndexTarget map;

  SPLA_HOST_DEVICE void operator()(int64_t place) const {
    const OrderedRows &matrix = bundles.rows.matrix;
    const int height = bundles.height;
    EntryRanges ranges{};
    for (int row = 0; row < height; ++row) targets[place * height + row] = Target::nowhere();
    if (place < bundles.first_pieces[bundles.count()]) {
      const auto piece = static_cast<uint32_t>(keys[place]);
      const int64_t bundle = bundles.bundle_of(piece);
      ranges = bundles.part(bundle, piece);
      for (int row = 0; row < height; ++row) {
        targets[place * height + row] = target(bundle, piece, row);
      }
    }
    const int64_t slice = place / bundles.streams;
    const int64_t stream = place % bundles.streams;
    for (int64_t step = first_steps[slice]; step < first_steps[slice + 1]; ++step) {
      const int64_t slot = step * bundles.streams + stream;
      const uint32_t column = ranges.next_column(matrix.indices);
      const uint32_t rows = ranges.take(matrix.indices, column);
      words[slot] = rows == 0 ? StepWord::padding(height) : StepWord::of(height, column, rows);
      for (int row = 0; row < tall_height; ++row) {
        if (row >= height) break;
        const bool stored = (rows >> row & 1) != 0;
        map.store(slot * height + row, stored ? matrix.source(ranges.begin[row] - 1) : 0);
      }
    }
  }

 private:
  SPLA_HOST_DEVICE Target target(int64_t bundle, int64_t piece, int row) const {
    const int64_t pieces = bundles.pieces(bundle);
    if (pieces == 1) return {bundles.row(bundle, row)};
    return Target::of_partial(first_partials[bundle] + row * pieces + piece -
                              bundles.first_pieces[bundle]);
  }
};

}  // namespace libspla::core
