#include "packeted/slices.hpp"

#include "packeted/size_limit.hpp"

namespace libspla::core {

SliceBuilder::SliceBuilder(const Runner &runner, const OrderedRows &matrix, const Tuning &tuning,
                           const std::vector<RowRange> &rows)
    : runner_(runner), matrix_(matrix), tuning_(tuning), steps_by_code_(column_codes) {
  // Bands begin at multiples of their size, so that a slice's stores share cache lines.
  std::vector<Band> bands;
  for (const RowRange &range : rows) {
    for (int32_t begin = range.begin; begin < range.end; begin = bands.back().rows.end) {
      const int64_t end = std::min<int64_t>(range.end, round_up(begin + 1, band_rows));
      bands.push_back({{begin, static_cast<int32_t>(end)}});
    }
  }
  if (bands.empty()) return;
  draft(std::move(bands));
  put_in_order();
  measure();
}

void SliceBuilder::draft(std::vector<Band> bands) {
  row_order_ = {runner_, matrix_.rows};
  const auto shared = runner_.upload(bands);
  runner_.run(shared.size(), ArrangeBands{matrix_, tuning_.slices, tuning_.value_bytes,
                                          shared.data(), row_order_.data()});
  runner_.copy(bands.data(), shared.data(), shared.size());
  for (Band &band : bands) {
    const SliceCounts own = std::exchange(band.counts, all_);
    all_ = {all_.slices + own.slices, all_.pieces + own.pieces, all_.counters + own.counters,
            all_.partials + own.partials};
  }
  require_32_bits(std::max(2 * all_.slices, all_.partials));
  runner_.copy(shared.data(), bands.data(), shared.size());
  drafts_ = {runner_, all_.slices};
  pieces_ = {runner_, all_.pieces};
  runner_.run(shared.size(), DraftSlices{matrix_, tuning_.slices, shared.data(), row_order_.data(),
                                         drafts_.data(), pieces_.data()});
}

// Where nearly all rows are very long, their pieces run in the order of their columns. All rows
// then cross x together, and it is read from memory once.
void SliceBuilder::put_in_order() {
  if (tuning_.latency_bound || all_.pieces * 10 <= all_.slices * 9) return;
  Temporary<uint64_t> keys(runner_, all_.slices);
  Temporary<uint64_t> spare(runner_, all_.slices);
  runner_.run(all_.slices, KeySlices{drafted(), keys.data()});
  runner_.sort(keys, spare, all_.slices, 32, 64 - KeySlices::dropped_bits);
  keys_ = std::move(keys);
}

void SliceBuilder::measure() {
  steps_before_ = {runner_, all_.slices + 1};
  sectors_before_ = {runner_, all_.slices + 1};
  const auto by_code = runner_.zeros<int64_t>(column_codes);
  runner_.run(all_.slices, MeasureSlices{drafted(), tuning_, steps_before_.data(),
                                         sectors_before_.data(), by_code.data()});
  steps_ = runner_.scan(steps_before_);
  code_sectors_ = runner_.scan(sectors_before_);
  steps_by_code_ = runner_.download(by_code);
}

void SliceBuilder::fill(PacketedView &view, Storage &storage, int64_t first_step, IndexTarget map) {
  auto *slices = storage.allocate_array<Slice>(all_.slices);
  auto *codes = storage.allocate_array<unsigned char>(code_sectors_ * sector_bytes);
  view.slices = slices;
  view.codes = codes;
  view.pieces = static_cast<const Piece *>(
      storage.copy_of(pieces_.data(), all_.pieces * int64_t{sizeof(Piece)}));
  view.counters = all_.counters;
  view.partials = all_.partials;
  view.slice_count = all_.slices;
  choose_launch(view);
  runner_.clear(codes, code_sectors_ * sector_bytes);
  runner_.run(all_.slices, FillSlices{drafted(), tuning_, first_step, steps_before_.data(),
                                      sectors_before_.data(), slices, codes, map});
  row_order_ = {};
}

// A warp with a short slice has too few bytes in flight to keep memory busy, so those are fetched
// into L2 ahead of time. For long slices that would only push x out.
void SliceBuilder::choose_launch(PacketedView &view) const {
  constexpr int64_t short_slice_bytes = 2048;
  constexpr int64_t bytes_ahead = 2 << 20;
  view.latency_bound = tuning_.latency_bound;
  view.warps_per_block = static_cast<int32_t>(tuning_.warps_per_block);
  if (tuning_.latency_bound || all_.slices == 0) return;
  const int64_t slot_bytes = std::max<int64_t>(tuning_.stored_bytes, 4);
  const int64_t slice_bytes = sizeof(Slice) + steps_ * lanes * slot_bytes / all_.slices;
  if (slice_bytes <= short_slice_bytes)
    view.prefetch_slices = static_cast<int32_t>(bytes_ahead / slice_bytes);
}

}  // namespace libspla::core
