// Steps that build wide packets: give rows their accumulators, sort each packet's entries by
// column, and deal them into phases.
#pragma once

#include "packeted/steps/survey.hpp"

namespace libspla::core {

struct AccumulatorRule {
  int64_t entries_each, most_for_a_row;

  SPLA_HOST_DEVICE int64_t count(int64_t row_length) const {
    if (row_length <= entries_each) return row_length == 0 ? 0 : 1;
    return std::min(divide_up(row_length, entries_each), most_for_a_row);
  }
};

struct CountAccumulators {
  static constexpr int team_size = 64;
  struct Shared {};

  OrderedRows matrix;
  AccumulatorRule rule;
  const RowRange *strips;
  int32_t *counts;

  template <class Team>
  SPLA_TEAM void operator()(Team &team, Shared & /*shared*/, int64_t index) const {
    const RowRange rows = strips[index];
    const int64_t count =
        team.sum(rows.size(), [&](int64_t i) { return rule.count(matrix.length(rows.begin + i)); });
    team.once([&] { counts[index] = static_cast<int32_t>(count); });
  }
};

// A packet while it is built. Arrays with an element for each entry hold the packets in turn.
struct WideDraft {
  static constexpr int entry_bits = 24;

  RowRange rows;
  int32_t least_column;
  int64_t entries, entries_before, marks_before, accumulators_before;
};

struct WideDrafts {
  OrderedRows matrix;
  const WideDraft *drafts;
  int64_t count;

  // The packet of an element of such an array.
  SPLA_HOST_DEVICE int64_t packet_of(int64_t place) const {
    return first_where(1, count, [&](int64_t i) { return drafts[i].entries_before > place; }) - 1;
  }

  // A row's entries take its accumulators in turn, which spreads each one's uses over the phases.
  SPLA_HOST_DEVICE uint32_t accumulator_of(const WideDraft &draft, const uint16_t *marks,
                                           int64_t k) const {
    const int64_t row = line_of(matrix.offsets, draft.rows.begin, draft.rows.end, k);
    const uint16_t *own = marks + (row - draft.rows.begin);
    return own[0] + static_cast<uint32_t>(k - matrix.offsets[row]) % (own[1] - own[0]);
  }
};

struct MarkAccumulators {
  static constexpr int team_size = 1024;
  struct Shared {};

  WideDrafts packets;
  AccumulatorRule rule;
  uint16_t *marks;

  template <class Team>
  SPLA_TEAM void operator()(Team &team, Shared & /*shared*/, int64_t index) const {
    const WideDraft draft = packets.drafts[index];
    const auto count = [&](int64_t i) {
      return i < draft.rows.size() ? rule.count(packets.matrix.length(draft.rows.begin + i)) : 0;
    };
    team.scan(draft.rows.size() + 1, count, [&](int64_t i, int64_t before) {
      marks[draft.marks_before + i] = static_cast<uint16_t>(before);
    });
  }
};

// For a batch of packets. A key is the packet, the column, and the entry's place in the packet.
struct KeyWideEntries {
  WideDrafts batch;
  int column_bits;
  uint64_t *keys;

  SPLA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t place = batch.drafts[0].entries_before + i;
    const int64_t packet = batch.packet_of(place);
    const WideDraft &draft = batch.drafts[packet];
    const int64_t entry = place - draft.entries_before;
    const int64_t k = batch.matrix.offsets[draft.rows.begin] + entry;
    const int64_t above = packet << column_bits | (batch.matrix.column(k) - draft.least_column);
    keys[i] = static_cast<uint64_t>(above) << WideDraft::entry_bits | static_cast<uint64_t>(entry);
  }
};

struct ListAccumulators {
  WideDrafts drafts;
  const uint16_t *marks;
  uint32_t *accumulators;  // for each entry of each draft

  SPLA_HOST_DEVICE void operator()(int64_t place) const {
    const WideDraft &draft = drafts.drafts[drafts.packet_of(place)];
    const int64_t k = drafts.matrix.offsets[draft.rows.begin] + place - draft.entries_before;
    accumulators[place] = drafts.accumulator_of(draft, marks + draft.marks_before, k);
  }
};

// A team keeps a window of its packet's next entries, in column order. A phase takes the first of
// them for each accumulator, until it is full; the rest wait. A step's columns share their high
// bits, which are its base.
struct DealPhases {
  static constexpr int team_size = 1024;
  static constexpr int window_bits = 12;
  static constexpr int64_t window = 1 << window_bits;
  static constexpr int64_t most_phases = (1 << (32 - window_bits)) - 1;
  static constexpr uint16_t dealt = UINT16_MAX;

  struct Waiting {
    uint32_t entry;
    uint16_t accumulator, high_bits;
  };
  struct Shared {
    Waiting waiting[window];
    uint16_t chosen[window / 2];
  };

  WideDrafts packets;
  int64_t slots_in_a_phase;
  int64_t phase_limit;  // at most most_phases
  const uint32_t *order;
  uint32_t *claims;  // for each accumulator; zero at first
  uint32_t *slots;   // for each entry; its accumulator until it is dealt
  int64_t *phases;   // for each packet; phase_limit if it was given up

  template <class Team>
  SPLA_TEAM void operator()(Team &team, Shared &shared, int64_t index) const {
    const WideDraft draft = packets.drafts[index];
    const int64_t first = packets.matrix.offsets[draft.rows.begin];
    int64_t phase = 0;
    for (int64_t read = 0, held = 0; (read < draft.entries || held > 0) && phase < phase_limit;) {
      const int64_t fresh = std::min(window - held, draft.entries - read);
      team.for_each(fresh, [&](int64_t i) {
        const uint32_t entry = order[draft.entries_before + read + i];
        const int32_t high_bits = packets.matrix.column(first + entry) >> wide_offset_bits;
        shared.waiting[held + i] = {entry,
                                    static_cast<uint16_t>(slots[draft.entries_before + entry]),
                                    static_cast<uint16_t>(high_bits)};
      });
      read += fresh;
      held += fresh;
      const int64_t count = choose(team, shared, held, claims + draft.accumulators_before, phase);
      place(team, shared, count, slots + draft.entries_before, phase++);
      held = team.keep_if(shared.waiting, held,
                          [](const Waiting &own) { return own.accumulator != dealt; });
    }
    team.once([&] { phases[index] = phase; });
  }

 private:
  template <class Team>
  SPLA_TEAM int64_t choose(Team &team, Shared &shared, int64_t held, uint32_t *own_claims,
                           int64_t phase) const {
    // A later phase outbids an earlier one, so the claims are never cleared.
    const auto bid = [&](int64_t i) {
      return static_cast<uint32_t>((phase + 1) << window_bits | (window - 1 - i));
    };
    const auto claim = [&](int64_t i) { return own_claims + shared.waiting[i].accumulator; };
    team.for_each(held, [&](int64_t i) { raise_within_team(claim(i), bid(i)); });
    bool won = false;
    const int64_t winners = team.scan(
        held, [&](int64_t i) { return won = load_latest(claim(i)) == bid(i); },
        [&](int64_t i, int64_t rank) {
          if (won && rank < slots_in_a_phase) shared.chosen[rank] = static_cast<uint16_t>(i);
        });
    return std::min(winners, slots_in_a_phase);
  }

  template <class Team>
  SPLA_TEAM void place(Team &team, Shared &shared, int64_t count, uint32_t *own_slots,
                       int64_t phase) const {
    const auto high_bits = [&](int64_t i) { return shared.waiting[shared.chosen[i]].high_bits; };
    const auto slots_taken = [&](int64_t i) -> int64_t {
      if (i + 1 == count || high_bits(i + 1) == high_bits(i)) return 1;
      const int64_t alike =
          i + 1 - first_where(0, i, [&](int64_t j) { return high_bits(j) == high_bits(i); });
      return 1 + round_up(alike, lanes) - alike;
    };
    team.scan(count, slots_taken, [&](int64_t i, int64_t slot) {
      if (slot >= slots_in_a_phase) return;
      Waiting &own = shared.waiting[shared.chosen[i]];
      own_slots[own.entry] = static_cast<uint32_t>(phase * slots_in_a_phase + slot);
      own.accumulator = dealt;
    });
  }
};

// For each entry of each draft. The arrays start as zeros, which are padding.
struct FillWide {
  static constexpr int32_t dropped = -1;

  WideDrafts drafts;
  const int32_t *packet_of_draft;
  const WidePacket *packets;
  const uint16_t *marks;
  const uint32_t *slots;
  uint32_t *codes;
  int32_t *bases;
  IndexTarget map;  // may be null

  SPLA_HOST_DEVICE void operator()(int64_t place) const {
    const int64_t index = drafts.packet_of(place);
    if (packet_of_draft[index] == dropped) return;
    const WideDraft &draft = drafts.drafts[index];
    const WidePacket &packet = packets[packet_of_draft[index]];
    const int64_t k = drafts.matrix.offsets[draft.rows.begin] + place - draft.entries_before;
    const int64_t slot = int64_t{packet.first_step} * lanes + slots[place];
    const auto column = static_cast<uint32_t>(drafts.matrix.column(k));
    const uint32_t accumulator = drafts.accumulator_of(draft, marks + packet.first_mark, k);
    codes[slot] = (accumulator + 1) << wide_offset_bits | (column & wide_offset_mask);
    if (slot % lanes == 0) bases[slot / lanes] = static_cast<int32_t>(column & ~wide_offset_mask);
    if (map.data != nullptr) map.store(slot, drafts.matrix.source(k));
  }
};

}  // namespace libspla::core
