// Groups rows into slices. Rows are taken a band at a time. A band of like rows stays in order,
// which keeps neighbouring lanes on neighbouring columns; any other band is sorted by length.
#include <algorithm>
#include <numeric>

#include "packeted/encoders.hpp"
#include "packeted/slice_grid.hpp"

namespace libspla::core {
namespace {

constexpr int64_t band_rows = 512;
constexpr int most_lane_shift = 5;

using Rows = std::span<const int32_t>;

class SliceEncoder {
 public:
  SliceEncoder(const SortedRows &matrix, const Tuning &tuning, Packets &packets)
      : matrix_(matrix),
        tuning_(tuning),
        packets_(packets),
        grid_(matrix),
        diagonal_grid_(matrix) {}

  void encode_band(RowRange band) {
    rows_.resize(band.size());
    std::iota(rows_.begin(), rows_.end(), band.begin);
    const auto emit = [this](Rows rows, int shift) { emit_slices(rows, shift); };
    const int shift = shift_for_length(longest(rows_));
    const int64_t in_order = count_steps(rows_, shift);
    const int64_t entries = matrix_.offsets[band.end] - matrix_.offsets[band.begin];
    if (in_order * lanes > entries + entries / 12) {
      sorted_ = rows_;
      std::stable_sort(sorted_.begin(), sorted_.end(),
                       [&](int32_t a, int32_t b) { return matrix_.length(a) > matrix_.length(b); });
      // A row list and scattered stores cost about a slot a row.
      if ((count_steps(sorted_, by_length) + band.size() / lanes) * 10 < in_order * 9) {
        for_each_slice(sorted_, by_length, emit);
        return;
      }
    }
    for_each_slice(rows_, shift_for_locality(shift), emit);
  }

 private:
  // In place of a lane shift: each slice of sorted rows takes the one that suits it.
  static constexpr int by_length = -1;

  int64_t longest(Rows rows) const {
    int64_t length = 0;
    for (const int32_t row : rows) length = std::max(length, matrix_.length(row));
    return length;
  }

  int shift_for_length(int64_t length) const {
    int shift = 0;
    while (shift < most_lane_shift && length > tuning_.slice_steps << shift) ++shift;
    return shift;
  }

  // A long row among short ones gets more lanes, rather than padding them to its length. A slice
  // itself costs about a step.
  int shift_for_sorted(Rows rows) const {
    const int64_t length = matrix_.length(rows[0]);
    const int least = shift_for_length(length);
    int best = least;
    double best_yield = 0;
    int64_t entries = 0;
    int64_t counted = 0;
    for (int shift = most_lane_shift; shift >= least; --shift) {
      for (; counted < std::min<int64_t>(std::ssize(rows), lanes >> shift); ++counted) {
        entries += matrix_.length(rows[counted]);
      }
      const double yield = static_cast<double>(entries) /
                           static_cast<double>(divide_up(length, int64_t{1} << shift) + 1);
      if (yield >= best_yield) {
        best = shift;
        best_yield = yield;
      }
    }
    return best;
  }

  template <class Visit>
  void for_each_slice(Rows rows, int shift, const Visit &visit) const {
    while (!rows.empty()) {
      const int own = shift == by_length ? shift_for_sorted(rows) : shift;
      const size_t count = std::min<size_t>(rows.size(), lanes >> own);
      visit(rows.first(count), own);
      rows = rows.subspan(count);
    }
  }

  int64_t count_steps(Rows rows, int shift) const {
    int64_t steps = 0;
    for_each_slice(rows, shift, [&](Rows slice, int own) {
      steps += divide_up(longest(slice), int64_t{1} << own);
    });
    return steps;
  }

  // A step costs the cache lines of x that it touches, or its own bytes if those take longer.
  int64_t gather_cost(int shift) const {
    constexpr int64_t sampled_steps = 4;
    constexpr int64_t lines_while_streaming = 8;
    const Rows rows = Rows(rows_).subspan(rows_.size() / 2 / lanes * lanes);
    const int64_t steps = divide_up(matrix_.length(rows[0]), int64_t{1} << shift);
    int64_t cost = 0;
    for (int64_t sample = 0; sample < sampled_steps; ++sample) {
      int64_t lines[lanes];
      int64_t count = 0;
      for (int lane = 0; lane < lanes && (lane >> shift) < std::ssize(rows); ++lane) {
        const int32_t row = rows[lane >> shift];
        const int64_t k = ((steps * sample / sampled_steps) << shift) + lane % (1 << shift);
        if (k >= matrix_.length(row)) continue;
        lines[count++] = matrix_.columns_of(row)[k] * tuning_.value_bytes / 128;
      }
      std::sort(lines, lines + count);
      cost += std::max<int64_t>(lines_while_streaming, std::unique(lines, lines + count) - lines);
    }
    return cost * count_steps(rows_, shift);
  }

  // Long rows without gaps need no index if each has a whole warp.
  bool has_whole_runs(int usual) const {
    const auto gapless = [&](int32_t row) {
      const int64_t length = matrix_.length(row);
      const int32_t *columns = matrix_.columns_of(row);
      return length == 0 || columns[length - 1] - columns[0] == length - 1;
    };
    return usual > 0 && std::all_of(rows_.begin(), rows_.end(), gapless) &&
           count_steps(rows_, most_lane_shift) * 10 <= count_steps(rows_, usual) * 11;
  }

  // Neighbouring columns may lie across the rows, as in a transport problem, or along them.
  int shift_for_locality(int usual) const {
    constexpr int64_t bandwidth_bound_steps = 16;
    if (tuning_.slice_steps < bandwidth_bound_steps || longest(rows_) < 8) return usual;
    if (has_whole_runs(usual)) return most_lane_shift;
    int best = usual;
    int64_t best_cost = gather_cost(usual) * 6 / 10;
    for (int shift = 0; shift <= most_lane_shift; ++shift) {
      const int64_t cost = shift == usual ? best_cost : gather_cost(shift);
      if (cost < best_cost) {
        best = shift;
        best_cost = cost;
      }
    }
    return best;
  }

  const SliceGrid &smallest_grid(Rows rows, int shift) {
    grid_.fill_in_order(rows, shift);
    if (shift != 0) return grid_;
    const ColumnCode code = grid_.shortest_code(0, grid_.steps());
    if (code == ColumnCode::run) return grid_;
    const int64_t value_bytes = tuning_.value_bytes * lanes;
    const int64_t break_even = grid_.steps() * (value_bytes + step_code_bytes(code)) /
                               (value_bytes + step_code_bytes(ColumnCode::run));
    const int64_t most_steps = std::min(break_even, std::max(grid_.steps(), tuning_.longest_slice));
    return diagonal_grid_.fill_by_diagonal(rows, most_steps) ? diagonal_grid_ : grid_;
  }

  void emit_slices(Rows rows, int shift) {
    const SliceGrid &grid = smallest_grid(rows, shift);
    const bool listed = std::adjacent_find(rows.begin(), rows.end(), [](int32_t a, int32_t b) {
                          return b != a + 1;
                        }) != rows.end();
    const auto row = static_cast<uint32_t>(listed ? packets_.row_list.size() : rows[0]);
    if (listed) packets_.row_list.insert(packets_.row_list.end(), rows.begin(), rows.end());

    const int64_t steps = grid.steps();
    const bool split = steps > tuning_.longest_slice;
    const int64_t count = split ? divide_up(steps, tuning_.piece_steps) : 1;
    PacketedShape &shape = packets_.shape;
    for (int64_t ordinal = 0; ordinal < count; ++ordinal) {
      const int64_t begin = split ? ordinal * tuning_.piece_steps : 0;
      const int64_t end = split ? std::min(steps, begin + tuning_.piece_steps) : steps;
      const ColumnCode code = grid.shortest_code(begin, end);
      packets_.slices.push_back({static_cast<uint32_t>(packets_.sources.size() / lanes),
                                 static_cast<uint32_t>(packets_.codes.size() / code_unit),
                                 split ? static_cast<uint32_t>(packets_.pieces.size()) : row,
                                 static_cast<uint16_t>(end - begin),
                                 static_cast<uint8_t>(rows.size()),
                                 Slice::form_of(code, listed, split, shift)});
      grid.append_codes(code, begin, end, packets_.codes);
      grid.append_sources(begin, end, packets_.sources);
      if (split) {
        packets_.pieces.push_back({row, static_cast<uint32_t>(shape.counters),
                                   static_cast<uint32_t>(shape.partials),
                                   static_cast<uint32_t>(ordinal), static_cast<uint32_t>(count)});
      }
    }
    if (split) {
      ++shape.counters;
      shape.partials += count * std::ssize(rows);
    }
  }

  const SortedRows &matrix_;
  const Tuning &tuning_;
  Packets &packets_;
  SliceGrid grid_, diagonal_grid_;
  std::vector<int32_t> rows_, sorted_;
};

}  // namespace

Packets encode_slices(const SortedRows &matrix, RowRange rows, const Tuning &tuning) {
  Packets packets;
  const int64_t entries = matrix.offsets[rows.end] - matrix.offsets[rows.begin];
  packets.sources.reserve(entries + entries / 4);
  SliceEncoder encoder(matrix, tuning, packets);
  for (int64_t begin = rows.begin; begin < rows.end; begin += band_rows) {
    encoder.encode_band({begin, std::min(rows.end, begin + band_rows)});
  }
  return packets;
}

Packets encode_resident(const SortedRows &matrix, RowRange rows, const Tuning &tuning) {
  Packets packets = encode_slices(matrix, rows, tuning);
  const ColumnWindow window = column_window(matrix, rows);
  const auto columns = static_cast<int32_t>(window.size());
  packets.resident.push_back(
      {0, static_cast<uint32_t>(packets.slices.size()), columns == 0 ? 0 : window.begin, columns});
  packets.shape.largest_window = columns;
  return packets;
}

}  // namespace libspla::core
