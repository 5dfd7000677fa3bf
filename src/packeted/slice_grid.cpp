#include "packeted/slice_grid.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

namespace libspla::core {
namespace {

std::optional<Run> as_run(const int32_t *columns) {
  uint32_t used = 0;
  bool consecutive = true;
  bool repeated = true;
  int first = 0;
  for (int lane = 0; lane < lanes && (consecutive || repeated); ++lane) {
    if (columns[lane] == no_column) continue;
    if (used == 0) first = lane;
    used |= 1U << lane;
    consecutive &= columns[lane] - columns[first] == lane - first;
    repeated &= columns[lane] == columns[first];
  }
  if (used == 0) return Run{0, 0};
  if ((!consecutive && !repeated) || columns[first] >= Run::column_limit) return std::nullopt;
  return Run{repeated ? 2 * columns[first] : 2 * (columns[first] - first) + 1, used};
}

// Compared without sign, padding is the largest.
int32_t least_column(const int32_t *columns) {
  uint32_t least = INT32_MAX;
  for (int lane = 0; lane < lanes; ++lane)
    least = std::min(least, static_cast<uint32_t>(columns[lane]));
  return static_cast<int32_t>(least);
}

template <class Offset>
void write_offsets(const int32_t *columns, int64_t steps, unsigned char *codes) {
  unsigned char *offsets = codes + base_bytes(steps);
  for (int64_t step = 0; step < steps; ++step, columns += lanes) {
    const int32_t base = least_column(columns);
    std::array<Offset, lanes> row{};
    for (int lane = 0; lane < lanes; ++lane) {
      row[lane] = columns[lane] == no_column ? no_offset<Offset>
                                             : static_cast<Offset>(columns[lane] - base);
    }
    std::memcpy(codes + step * sizeof base, &base, sizeof base);
    std::memcpy(offsets + step * sizeof row, row.data(), sizeof row);
  }
}

}  // namespace

int64_t step_code_bytes(ColumnCode code) {
  constexpr int64_t bytes[] = {sizeof(Run), 4 + lanes, 4 + 2 * lanes, int64_t{4} * lanes};
  return bytes[static_cast<int>(code)];
}

void SliceGrid::place(int64_t slot, int64_t entry) {
  entries_[slot] = entry;
  columns_[slot] = matrix_->indices[entry];
}

void SliceGrid::fill_in_order(std::span<const int32_t> rows, int lane_shift) {
  const int64_t row_lanes = int64_t{1} << lane_shift;
  int64_t longest = 0;
  for (const int32_t row : rows) longest = std::max(longest, matrix_->length(row));
  entries_.assign(divide_up(longest, row_lanes) * lanes, -1);
  columns_.assign(entries_.size(), no_column);
  for (int64_t index = 0; index < std::ssize(rows); ++index) {
    const int64_t first = matrix_->offsets[rows[index]];
    const int64_t length = matrix_->length(rows[index]);
    for (int64_t k = 0; k < length; ++k) {
      place((k >> lane_shift) * lanes + index * row_lanes + (k & (row_lanes - 1)), first + k);
    }
  }
}

bool SliceGrid::fill_by_diagonal(std::span<const int32_t> rows, int64_t most_steps) {
  constexpr int32_t finished = INT32_MAX;
  std::array<int64_t, lanes> next{};
  std::array<int32_t, lanes> diagonal{};
  diagonal.fill(finished);
  const auto move_to = [&](int lane, int64_t entry) {
    next[lane] = entry;
    diagonal[lane] =
        entry < matrix_->offsets[rows[lane] + 1] ? matrix_->indices[entry] - lane : finished;
  };
  for (int lane = 0; lane < std::ssize(rows); ++lane) move_to(lane, matrix_->offsets[rows[lane]]);
  entries_.clear();
  columns_.clear();
  for (int64_t step = 0;; ++step) {
    const int32_t least = *std::min_element(diagonal.begin(), diagonal.end());
    if (least == finished) return true;
    if (step == most_steps) return false;
    entries_.resize(entries_.size() + lanes, -1);
    columns_.resize(entries_.size(), no_column);
    for (int lane = 0; lane < lanes; ++lane) {
      if (diagonal[lane] != least) continue;
      place(step * lanes + lane, next[lane]);
      move_to(lane, next[lane] + 1);
    }
  }
}

ColumnCode SliceGrid::shortest_code(int64_t begin, int64_t end) const {
  bool all_runs = true;
  int32_t widest = 0;
  for (int64_t step = begin; step < end; ++step) {
    const int32_t *columns = step_columns(step);
    all_runs = all_runs && as_run(columns).has_value();
    int32_t greatest = 0;
    for (int lane = 0; lane < lanes; ++lane) greatest = std::max(greatest, columns[lane]);
    widest = std::max(widest, greatest - least_column(columns));
  }
  if (all_runs) return ColumnCode::run;
  if (widest < UINT8_MAX) return ColumnCode::offset8;
  return widest < UINT16_MAX ? ColumnCode::offset16 : ColumnCode::full;
}

void SliceGrid::append_codes(ColumnCode code, int64_t begin, int64_t end,
                             Array<unsigned char> &codes) const {
  const int64_t steps = end - begin;
  const size_t start = codes.size();
  codes.resize(start + round_up(steps * step_code_bytes(code), code_unit), 0);
  unsigned char *own = codes.data() + start;
  switch (code) {
    case ColumnCode::run:
      for (int64_t step = 0; step < steps; ++step) {
        const Run run = as_run(step_columns(begin + step)).value_or(Run{});
        std::memcpy(own + step * sizeof run, &run, sizeof run);
      }
      break;
    case ColumnCode::offset8: write_offsets<uint8_t>(step_columns(begin), steps, own); break;
    case ColumnCode::offset16: write_offsets<uint16_t>(step_columns(begin), steps, own); break;
    case ColumnCode::full:
      std::memcpy(own, step_columns(begin), steps * step_code_bytes(code));
      break;
  }
}

void SliceGrid::append_sources(int64_t begin, int64_t end, Array<int64_t> &sources) const {
  const size_t start = sources.size();
  sources.resize(start + (end - begin) * lanes);
  std::transform(entries_.begin() + begin * lanes, entries_.begin() + end * lanes,
                 sources.data() + start,
                 [&](int64_t entry) { return entry < 0 ? 0 : matrix_->sources[entry]; });
}

}  // namespace libspla::core
