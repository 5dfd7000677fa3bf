#include "cpu/packets/slice_writer.hpp"

#include <algorithm>
#include <numeric>

namespace libspla::core::cpu {
namespace {

// What a step of runs costs, and adding up the lanes of a single row, in gathered entries.
constexpr int64_t run_cost = 5;
constexpr int64_t lane_sum_cost = 16;

}  // namespace

void SliceWriter::start(const int32_t *columns, int64_t entries, Array<uint16_t> &words) {
  columns_ = columns;
  words_ = &words;
  order_.resize(entries);
  next_ = order_.data();
  slices_ = 0;
  entries_in_runs_ = 0;
}

uint16_t *SliceWriter::add_slice(const SliceHead &head, int64_t body_words) {
  const size_t before = words_->size();
  words_->resize(before + head_words + body_words);
  std::memcpy(words_->data() + before, &head, sizeof head);
  ++slices_;
  return words_->data() + before + head_words;
}

void SliceWriter::write_runs(Rows rows, uint16_t row) {
  const auto steps = static_cast<uint16_t>(runs_.size());
  uint16_t *words =
      add_slice({0, row, steps, steps, Columns::runs, rows}, int64_t{steps} * run_words);
  for (const Run &run : runs_) {
    std::memcpy(words, &run.column, sizeof run.column);
    words[2] = static_cast<uint16_t>(run.mask);
    words += run_words;
  }
}

// Rows of one length, whose columns in each step are consecutive or equal.
bool SliceWriter::find_full_runs(const Segment *segments) {
  const int length = segments[0].length;
  for (int lane = 1; lane < slice_lanes; ++lane) {
    if (segments[lane].length != length) return false;
  }
  const int32_t *first = columns_ + segments[0].begin;
  const int32_t *before = first;
  const int32_t *second = columns_ + segments[1].begin;
  for (int lane = 1; lane < slice_lanes; ++lane) {
    const int32_t *own = columns_ + segments[lane].begin;
    int32_t differs = 0;
    for (int k = 0; k < length; ++k) differs |= (own[k] - before[k]) ^ ((second[k] - first[k]) & 1);
    if (differs != 0) return false;
    before = own;
  }
  runs_.resize(length);
  for (int k = 0; k < length; ++k) runs_[k] = {first[k], second[k] == first[k] ? 0 : all_lanes};
  return true;
}

// Merges the rows' diagonals. A duplicate entry gets a step of its own.
bool SliceWriter::find_diagonals(const Segment *segments, int64_t most_steps) {
  runs_.clear();
  for (int lane = 0; lane < slice_lanes; ++lane) {
    const int32_t *own = columns_ + segments[lane].begin;
    merged_.resize(runs_.size() + segments[lane].length);
    Run *out = merged_.data();
    auto known = runs_.cbegin();
    for (int k = 0; k < segments[lane].length; ++k) {
      Run run{own[k] - lane, 1U << lane};
      while (known != runs_.cend() && known->column < run.column) *out++ = *known++;
      if (known != runs_.cend() && known->column == run.column) run.mask |= known++->mask;
      *out++ = run;
    }
    while (known != runs_.cend()) *out++ = *known++;
    merged_.resize(out - merged_.data());
    std::swap(runs_, merged_);
    if (std::ssize(runs_) > most_steps) return false;
  }
  return true;
}

bool SliceWriter::try_runs_across(const Segment *segments) {
  std::array<uint32_t, slice_lanes> cursors{};
  int64_t entries = 0;
  for (int lane = 0; lane < slice_lanes; ++lane) {
    cursors[lane] = segments[lane].begin;
    entries += segments[lane].length;
  }
  if (entries == 0) return true;
  const int64_t most_steps = std::min<int64_t>(entries / run_cost, UINT16_MAX);
  if (!find_full_runs(segments) && !find_diagonals(segments, most_steps)) return false;
  write_runs(Rows::consecutive, segments[0].row);
  uint32_t *next = next_;
  for (const Run &run : runs_) {
    if (run.mask == 0 || run.mask == all_lanes) {
      for (uint32_t &cursor : cursors) *next++ = cursor++;
      continue;
    }
    for (unsigned left = run.mask; left != 0; left &= left - 1)
      *next++ = cursors[std::countr_zero(left)]++;
  }
  next_ = next;
  entries_in_runs_ += entries;
  return true;
}

bool SliceWriter::try_runs_along(Segment segment) {
  const int64_t most_steps = (segment.length - lane_sum_cost) / run_cost;
  if (most_steps * slice_lanes < segment.length) return false;
  const int32_t *own = columns_ + segment.begin;
  const auto is_dense_at = [&](int k) { return own[k + run_cost - 1] - own[k] < slice_lanes; };
  if (!is_dense_at(segment.length / 3) && !is_dense_at(2 * segment.length / 3)) return false;
  runs_.clear();
  for (int k = 0; k < segment.length;) {
    if (std::ssize(runs_) == most_steps) return false;
    Run run{own[k], 1};
    for (++k; k < segment.length && own[k] - run.column < slice_lanes && own[k] > own[k - 1]; ++k)
      run.mask |= 1U << (own[k] - run.column);
    runs_.push_back(run);
  }
  write_runs(Rows::single, segment.row);
  std::iota(next_, next_ + segment.length, segment.begin);
  next_ += segment.length;
  entries_in_runs_ += segment.length;
  return true;
}

template <class Offset>
uint16_t *SliceWriter::write_step(uint16_t *words, const SliceHead &head, int count,
                                  const uint32_t *entries) {
  std::array<Offset, slice_lanes> offsets{};
  for (int lane = 0; lane < count; ++lane)
    offsets[lane] = static_cast<Offset>(columns_[entries[lane]] - head.base);
  std::memcpy(words, offsets.data(), sizeof offsets);
  return words + sizeof offsets / sizeof *words;
}

// entries_of(step, entries) lists those of a step and returns how many they are. Returns the place
// for listed rows.
template <class EntriesOf>
uint16_t *SliceWriter::write_gathers(SliceHead head, int32_t last_column,
                                     const EntriesOf &entries_of) {
  const bool is_near = last_column - head.base <= UINT16_MAX;
  head.columns = is_near ? Columns::near : Columns::far;
  const int64_t offset_words = int64_t{head.steps} * slice_lanes * (is_near ? 1 : 2);
  uint16_t *words = add_slice(head, offset_words + (head.steps - head.full_steps) +
                                        (head.rows == Rows::listed ? slice_lanes : 0));
  for (int step = 0; step < head.steps; ++step) {
    const int count = entries_of(step, next_);
    if (step >= head.full_steps) *words++ = static_cast<uint16_t>(count);
    words = is_near ? write_step<uint16_t>(words, head, count, next_)
                    : write_step<int32_t>(words, head, count, next_);
    next_ += count;
  }
  return words;
}

void SliceWriter::write_across(std::span<const Segment> segments) {
  int count = static_cast<int>(segments.size());
  SliceHead head{INT32_MAX, 0, segments.front().length, 0, {}, Rows::listed};
  if (count == slice_lanes) head.full_steps = segments.back().length;
  int32_t last_column = 0;
  std::array<uint32_t, slice_lanes> begins{};
  for (int lane = 0; lane < count; ++lane) {
    begins[lane] = segments[lane].begin;
    head.base = std::min(head.base, columns_[begins[lane]]);
    last_column = std::max(last_column, columns_[begins[lane] + segments[lane].length - 1]);
  }
  uint16_t *rows = write_gathers(head, last_column, [&](int step, uint32_t *entries) {
    while (segments[count - 1].length <= step) --count;
    for (int lane = 0; lane < count; ++lane) entries[lane] = begins[lane] + step;
    return count;
  });
  for (size_t lane = 0; lane < slice_lanes; ++lane)
    rows[lane] = segments[std::min(lane, segments.size() - 1)].row;
}

void SliceWriter::write_along(Segment segment) {
  const int32_t *own = columns_ + segment.begin;
  const SliceHead head{own[0],
                       segment.row,
                       static_cast<uint16_t>(divide_up(segment.length, slice_lanes)),
                       static_cast<uint16_t>(segment.length / slice_lanes),
                       {},
                       Rows::single};
  write_gathers(head, own[segment.length - 1], [&](int step, uint32_t *entries) {
    const int count = std::min(slice_lanes, segment.length - step * slice_lanes);
    std::iota(entries, entries + count, segment.begin + step * slice_lanes);
    return count;
  });
}

}  // namespace libspla::core::cpu
