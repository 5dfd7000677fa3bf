#include "packeted/wide.hpp"

namespace libspla::core {
namespace {

std::vector<WideDraft> draft(const WideCut &cut) {
  std::vector<WideDraft> drafts(1);
  for (const WideExtent &packet : cut.packets) {
    WideDraft own = drafts.back();
    own.rows = packet.whole.rows;
    own.least_column = packet.whole.least_column;
    own.entries = packet.whole.entries;
    drafts.back() = own;
    drafts.push_back({.rows = {},
                      .least_column = 0,
                      .entries = 0,
                      .entries_before = own.entries_before + own.entries,
                      .marks_before = own.marks_before + own.rows.size() + 1,
                      .accumulators_before = own.accumulators_before + packet.accumulators});
  }
  return drafts;
}

// Long rows that lie apart in x come one at a time, and fill only a few slots of each phase. Their
// dealing, which takes quadratic time, stops well after the packet is too padded to be kept.
int64_t phase_limit(const WideCut &cut, const Tuning &tuning) {
  constexpr int64_t hopeless = 8;
  if (tuning.encoding != Encoding::automatic) return DealPhases::most_phases;
  int64_t work = 1;
  for (const WideExtent &packet : cut.packets) work = std::max(work, packet.whole.work());
  return hopeless * divide_up(work, phase_slots(tuning.value_bytes));
}

}  // namespace

WideBuilder::WideBuilder(StrippedMatrix &stripped)
    : stripped_(stripped),
      cut_(cut_wide(stripped)),
      phase_limit_(phase_limit(cut_, stripped.tuning)),
      drafts_(draft(cut_)) {
  if (cut_.packets.empty()) return;
  const std::vector<int64_t> phases = deal();
  const int64_t slots_in_a_phase = phase_slots(stripped.tuning.value_bytes);
  const std::vector<bool> kept = packets_kept(phases);
  for (size_t index = 0; index < phases.size(); ++index) {
    const WideDraft &own = drafts_[index];
    if (!kept[index]) {
      const WideExtent &extent = cut_.packets[index];
      std::fill_n(stripped.encodings.begin() + extent.first_strip, extent.strips, Encoding::slices);
      packet_of_draft_.push_back(FillWide::dropped);
      continue;
    }
    packet_of_draft_.push_back(static_cast<int32_t>(packets_.size()));
    packets_.push_back({static_cast<uint32_t>(steps_), static_cast<uint32_t>(phases[index]),
                        static_cast<uint32_t>(own.rows.begin),
                        static_cast<uint32_t>(own.rows.size()),
                        static_cast<uint32_t>(own.marks_before)});
    steps_ += phases[index] * slots_in_a_phase / lanes;
  }
}

// Within 1.15 times the bytes of CSR, were the values not compressed.
bool WideBuilder::is_compact(int64_t entries, int64_t rows, int64_t phases) const {
  const int64_t value_bytes = stripped_.tuning.value_bytes;
  const int64_t steps = phases * phase_slots(value_bytes) / lanes;
  const int64_t bytes = steps * (4 + lanes * (4 + value_bytes)) + 2 * rows;
  return bytes * 100 <= (entries * (4 + value_bytes) + 4 * rows) * 115;
}

// A padded packet is no loss if the others make up for its bytes and take as long. And too few
// packets are not worth their launch.
std::vector<bool> WideBuilder::packets_kept(const std::vector<int64_t> &phases) const {
  const Tuning &tuning = stripped_.tuning;
  std::vector<bool> kept;
  int64_t entries = 0, rows = 0, total = 0, most_of_a_compact = 0;
  for (size_t index = 0; index < phases.size(); ++index) {
    const WideDraft &own = drafts_[index];
    entries += own.entries;
    rows += own.rows.size();
    total += phases[index];
    kept.push_back(is_compact(own.entries, own.rows.size(), phases[index]));
    if (kept.back()) most_of_a_compact = std::max(most_of_a_compact, phases[index]);
  }
  const bool forced = tuning.encoding != Encoding::automatic;
  const int64_t most_phases = is_compact(entries, rows, total) ? most_of_a_compact * 5 / 4 : 0;
  for (size_t index = 0; index < phases.size(); ++index) {
    kept[index] =
        (kept[index] || forced || phases[index] <= most_phases) && phases[index] < phase_limit_;
  }
  if (!forced && 2 * std::count(kept.begin(), kept.end(), true) < tuning.multiprocessors)
    kept.assign(kept.size(), false);
  return kept;
}

std::vector<int64_t> WideBuilder::deal() {
  const Runner &runner = stripped_.runner;
  const WideDraft &totals = drafts_.back();
  uploaded_ = runner.upload(drafts_);
  const WideDrafts all = drafts_from(0, std::ssize(cut_.packets));
  marks_ = {runner, totals.marks_before};
  runner.run(all.count, MarkAccumulators{all, cut_.rule, marks_.data()});

  const Temporary<uint32_t> order(runner, totals.entries_before);
  sort_entries(order.data());
  slots_ = {runner, totals.entries_before};
  runner.run(slots_.size(), ListAccumulators{all, marks_.data(), slots_.data()});
  const auto claims = runner.zeros<uint32_t>(totals.accumulators_before);
  const Temporary<int64_t> phases(runner, all.count);
  runner.run(all.count, DealPhases{all, phase_slots(stripped_.tuning.value_bytes), phase_limit_,
                                   order.data(), claims.data(), slots_.data(), phases.data()});
  return runner.download(phases);
}

// In batches, since a sort takes four times the memory of its result.
void WideBuilder::sort_entries(uint32_t *order) const {
  constexpr int64_t most_packets = 1 << (64 - 31 - WideDraft::entry_bits);
  const Runner &runner = stripped_.runner;
  int64_t batch_entries = drafts_.back().entries_before / 4;
  for (const WideDraft &own : drafts_) batch_entries = std::max(batch_entries, own.entries);
  Temporary<uint64_t> keys(runner, batch_entries);
  Temporary<uint64_t> spare(runner, batch_entries);
  for (int64_t first = 0, end = 0; first < std::ssize(cut_.packets); first = end) {
    const int64_t start = drafts_[first].entries_before;
    int column_bits = 0;
    for (; end < std::min(std::ssize(cut_.packets), first + most_packets) &&
           drafts_[end + 1].entries_before - start <= batch_entries;
         ++end) {
      column_bits = std::max(column_bits, bits_for(cut_.packets[end].whole.column_span()));
    }
    const int64_t count = drafts_[end].entries_before - start;
    runner.run(count, KeyWideEntries{drafts_from(first, end), column_bits, keys.data()});
    runner.sort(keys, spare, count, WideDraft::entry_bits,
                WideDraft::entry_bits + column_bits + bits_for(end - first - 1));
    runner.run(count, KeepLowBits{keys.data(), (1U << WideDraft::entry_bits) - 1, order + start});
  }
}

void WideBuilder::fill(PacketedView &view, Storage &storage, IndexTarget map) const {
  if (packets_.empty()) return;
  const Runner &runner = stripped_.runner;
  view.wide = storage.copy_of(packets_);
  view.wide_packets = std::ssize(packets_);
  for (const WideExtent &packet : cut_.packets) {
    view.largest_accumulators =
        std::max(view.largest_accumulators, static_cast<int32_t>(packet.accumulators));
  }
  view.row_accumulators = static_cast<const uint16_t *>(
      storage.copy_of(marks_.data(), marks_.size() * int64_t{sizeof(uint16_t)}));
  auto *codes = storage.allocate_array<uint32_t>(steps_ * lanes);
  auto *bases = storage.allocate_array<int32_t>(steps_);
  view.wide_codes = codes;
  view.wide_bases = bases;
  runner.clear(codes, steps_ * lanes);
  runner.clear(bases, steps_);
  if (map.data != nullptr)
    runner.clear(static_cast<int32_t *>(map.data), steps_ * lanes * (map.wide ? 2 : 1));
  const auto packet_of_draft = runner.upload(packet_of_draft_);
  runner.run(slots_.size(), FillWide{drafts_from(0, packet_of_draft.size()), packet_of_draft.data(),
                                     view.wide, marks_.data(), slots_.data(), codes, bases, map});
}

}  // namespace libspla::core
