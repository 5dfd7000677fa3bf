// Builds a wide packet: sorts the rows' entries by column, then deals them into phases. An entry
// goes to the first phase that has room and comes after its accumulator's latest use. Entries
// arrive in column order, so every phase is sorted by column too.
#include <algorithm>
#include <array>
#include <numeric>

#include "packeted/encoders.hpp"

namespace libspla::core {
namespace {

struct WideEntry {
  int32_t column;
  uint32_t accumulator;
  int64_t source;
};

// A row's entries take its accumulators in turn, which spreads each one's uses over the phases.
Array<WideEntry> assign_accumulators(const SortedRows &matrix, RowRange rows,
                                     const AccumulatorRule &rule, Array<uint16_t> &marks) {
  Array<WideEntry> entries;
  entries.reserve(matrix.offsets[rows.end] - matrix.offsets[rows.begin]);
  uint32_t first = 0;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    marks.push_back(static_cast<uint16_t>(first));
    const auto count = static_cast<uint32_t>(rule.count(matrix.length(row)));
    uint32_t turn = 0;
    for (int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
      entries.push_back({matrix.indices[k], first + turn, matrix.sources[k]});
      turn = turn + 1 == count ? 0 : turn + 1;
    }
    first += count;
  }
  marks.push_back(static_cast<uint16_t>(first));
  return entries;
}

// A radix sort: stable, and several times quicker than comparing.
void sort_by_column(Array<WideEntry> &entries, ColumnWindow window) {
  constexpr int digit_bits = 11;
  Array<WideEntry> sorted(entries.size());
  for (int shift = 0; (window.size() >> shift) > 0; shift += digit_bits) {
    const auto digit = [&](const WideEntry &entry) {
      return ((entry.column - window.begin) >> shift) & ((1 << digit_bits) - 1);
    };
    std::array<int64_t, 1 << digit_bits> places{};
    for (const WideEntry &entry : entries) ++places[digit(entry)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), int64_t{0});
    for (const WideEntry &entry : entries) sorted[places[digit(entry)]++] = entry;
    entries.swap(sorted);
  }
}

class Dealer {
 public:
  Dealer(int64_t slots_in_a_phase, int64_t accumulators, Packets &packets)
      : phase_slots_(slots_in_a_phase), first_free_(accumulators, 0), packets_(packets) {}

  int64_t phases() const { return std::ssize(filled_); }

  void deal(const WideEntry &entry) {
    int64_t phase = std::max(first_open_, first_free_[entry.accumulator]);
    while (!try_place(entry, phase)) ++phase;
    first_free_[entry.accumulator] = phase + 1;
    while (first_open_ < phases() && filled_[first_open_] == phase_slots_) ++first_open_;
  }

 private:
  bool try_place(const WideEntry &entry, int64_t phase) {
    if (phase == phases()) add_phase();
    int64_t &filled = filled_[phase];
    const int64_t first_slot = phase * phase_slots_;
    if (filled % lanes != 0 &&
        static_cast<uint32_t>(entry.column - packets_.wide_bases[(first_slot + filled) / lanes]) >
            wide_offset_mask) {
      filled = round_up(filled, lanes);
    }
    if (filled == phase_slots_) return false;
    const int64_t slot = first_slot + filled++;
    int32_t &base = packets_.wide_bases[slot / lanes];
    if (slot % lanes == 0) base = entry.column;
    packets_.wide_codes[slot] =
        entry.accumulator << wide_offset_bits | static_cast<uint32_t>(entry.column - base);
    packets_.sources[slot] = entry.source;
    return true;
  }

  void add_phase() {
    filled_.push_back(0);
    const int64_t slots = phases() * phase_slots_;
    packets_.sources.resize(slots, 0);
    packets_.wide_codes.resize(slots, wide_padding);
    packets_.wide_bases.resize(slots / lanes, 0);
  }

  int64_t phase_slots_;
  int64_t first_open_ = 0;
  std::vector<int64_t> first_free_;  // for each accumulator, the phase after its latest use
  std::vector<int64_t> filled_;      // for each phase
  Packets &packets_;
};

}  // namespace

// An accumulator used in a third of the phases seldom has to wait for the next.
AccumulatorRule::AccumulatorRule(int64_t packet_entries, const Tuning &tuning)
    : entries_each(std::max<int64_t>(4, packet_entries / phase_slots(tuning.value_bytes) / 3)),
      capacity(std::min<int64_t>(most_accumulators, tuning.accumulator_bytes / tuning.sum_bytes)) {}

Packets encode_wide(const SortedRows &matrix, RowRange rows, const AccumulatorRule &rule,
                    const Tuning &tuning) {
  Packets packets;
  Array<WideEntry> entries = assign_accumulators(matrix, rows, rule, packets.row_accumulators);
  sort_by_column(entries, column_window(matrix, rows));
  packets.shape.largest_accumulators = packets.row_accumulators.back();
  packets.sources.reserve(entries.size() + entries.size() / 4);
  packets.wide_codes.reserve(packets.sources.capacity());
  Dealer dealer(phase_slots(tuning.value_bytes), packets.shape.largest_accumulators, packets);
  for (const WideEntry &entry : entries) dealer.deal(entry);
  packets.wide.push_back({0, 0, static_cast<uint32_t>(dealer.phases()),
                          static_cast<uint32_t>(rows.begin), static_cast<uint32_t>(rows.size()),
                          0});
  return packets;
}

}  // namespace libspla::core
