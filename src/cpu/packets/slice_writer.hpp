// Writes the slices of one packet, and the order in which they want its values.
#pragma once

#include <span>
#include <vector>

#include "cpu/packets/layout.hpp"

namespace libspla::core::cpu {

// Consecutive entries of one row. Both are counted within the packet.
struct Segment {
  static constexpr int64_t longest = 1 << 15;

  uint32_t begin;
  uint16_t row, length;
};

class SliceWriter {
 public:
  // Starts a packet whose columns begin at `columns`. Its words are added to `words`.
  void start(const int32_t *columns, int64_t entries, Array<uint16_t> &words);

  // These two write nothing, and say so, unless runs would be quicker than gathers. The first takes
  // a segment from each of 16 consecutive rows.
  bool try_runs_across(const Segment *segments);
  bool try_runs_along(Segment segment);

  // Up to 16 segments, from the longest down.
  void write_across(std::span<const Segment> segments);
  void write_along(Segment segment);

  void write_ahead(int32_t column, int64_t lines) {
    add_slice({column, 0, static_cast<uint16_t>(lines), 0, Columns::ahead, Rows::single}, 0);
  }

  int32_t slices() const { return slices_; }
  // For each place of a value, the entry that it takes.
  const uint32_t *order() const { return order_.data(); }
  int64_t entries_in_runs() const { return entries_in_runs_; }

 private:
  struct Run {
    int32_t column;
    uint32_t mask;
  };

  bool find_full_runs(const Segment *segments);
  bool find_diagonals(const Segment *segments, int64_t most_steps);
  void write_runs(Rows rows, uint16_t row);
  template <class Offset>
  uint16_t *write_step(uint16_t *words, const SliceHead &head, int count, const uint32_t *entries);
  template <class EntriesOf>
  uint16_t *write_gathers(SliceHead head, int32_t last_column, const EntriesOf &entries_of);
  uint16_t *add_slice(const SliceHead &head, int64_t body_words);

  const int32_t *columns_ = nullptr;
  Array<uint16_t> *words_ = nullptr;
  Array<uint32_t> order_;
  uint32_t *next_ = nullptr;
  int32_t slices_ = 0;
  int64_t entries_in_runs_ = 0;
  Array<Run> runs_, merged_;
};

}  // namespace libspla::core::cpu
