#include "packeted/bundles/slices.hpp"

#include "packeted/size_limit.hpp"

namespace libspla::core {

BundleSlices::BundleSlices(const Runner &runner, const Bundles &bundles)
    : runner_(runner), bundles_(bundles), first_pieces_(runner, bundles.count() + 1) {
  runner.run(bundles.count(), CountPieces{bundles, first_pieces_.data()});
  pieces_ = runner.scan(first_pieces_);
  require_32_bits(2 * (pieces_ * bundles.height + 1));  // a Target is signed
  bundles_.first_pieces = first_pieces_.data();
  slices_ = divide_up(pieces_, bundles.streams);
  shapes_ = {runner, pieces_};
  const Temporary<int64_t> steps(runner, pieces_ + 1);
  runner.run(pieces_, MeasurePieces{bundles_, shapes_.data(), steps.data()});
  used_words_ = runner.scan(steps);
}

int64_t BundleSlices::arrange(int64_t window) {
  keys_ = {runner_, pieces_};
  first_steps_ = {runner_, slices_ + 1};
  const int64_t streams = bundles_.streams;
  // Small windows keep neighbours together.
  for (const int64_t slices_in_window : {1, 4, 16, 64, 256}) {
    sort_pieces(window > 0 ? window : slices_in_window == 1 ? 1 : slices_in_window * streams);
    if (window > 0 || steps_ * streams <= used_words_ + used_words_ / 8) break;
  }
  require_32_bits(steps_ + bundle_read_ahead);
  return steps_ * streams;
}

void BundleSlices::sort_pieces(int64_t window) {
  Temporary<uint64_t> spare(runner_, pieces_);
  for (const bool is_second : {false, true}) {
    runner_.run(pieces_, KeyPieces{bundles_, shapes_.data(), window, is_second, keys_.data()});
    runner_.sort(keys_, spare, pieces_, 32, 64);
  }
  runner_.run(slices_, MeasureBundleSlices{keys_.data(), shapes_.data(), pieces_, bundles_.streams,
                                           first_steps_.data()});
  steps_ = runner_.scan(first_steps_);
}

// Returns each bundle's first partial.
Temporary<int64_t> BundleSlices::list_split_rows(BundleView &view, Storage &storage) const {
  const int64_t count = bundles_.count();
  if (pieces_ == count) return {};
  Temporary<int64_t> partials(runner_, count + 1);
  const Temporary<int64_t> long_rows(runner_, count + 1);
  const Temporary<int64_t> short_rows(runner_, count + 1);
  const CountSplitRows counts{bundles_, partials.data(), long_rows.data(), short_rows.data()};
  runner_.run(count, counts);
  view.partials = runner_.scan(partials);
  view.long_split_count = runner_.scan(long_rows);
  view.split_count = view.long_split_count + runner_.scan(short_rows);
  auto *rows = storage.allocate_array<SplitRow>(view.split_count);
  runner_.run(count, ListSplitRows{counts, rows, rows + view.long_split_count});
  view.split_rows = rows;
  return partials;
}

void BundleSlices::cut_blocks(int64_t warp_steps, BundleView &view, Storage &storage) const {
  const int warps = view.warps_per_block;
  const int64_t rounds = divide_up(slices_, warps);
  const Temporary<int64_t> marks(runner_, rounds + 1);
  const MarkBlockStarts mark{first_steps_.data(), warp_steps * warps, warps, marks.data()};
  runner_.run(rounds, mark);
  view.blocks = runner_.scan(marks);
  auto *starts = storage.allocate_array<BlockStart>(view.blocks + 1);
  runner_.run(rounds + 1, ListBlockStarts{mark, slices_, starts});
  view.block_starts = starts;
}

void BundleSlices::fill(int64_t warp_steps, BundleView &view, Storage &storage,
                        IndexTarget map) const {
  const int64_t streams = bundles_.streams;
  const Temporary<int64_t> first_partials = list_split_rows(view, storage);
  auto *words = storage.allocate_array<StepWord>((steps_ + bundle_read_ahead) * streams);
  runner_.clear(words + steps_ * streams, bundle_read_ahead * streams);
  const int64_t step_map_bytes = streams * bundles_.height * map.view().element_bytes();
  runner_.clear(static_cast<char *>(map.data) + steps_ * step_map_bytes,
                bundle_read_ahead * step_map_bytes);
  auto *targets = storage.allocate_array<Target>(slices_ * streams * bundles_.height);
  runner_.run(slices_ * streams, FillBundles{bundles_, keys_.data(), first_steps_.data(),
                                             first_partials.data(), words, targets, map});
  auto *first_steps = storage.allocate_array<uint32_t>(slices_ + 1);
  runner_.run(slices_ + 1, KeepLowBits{reinterpret_cast<const uint64_t *>(first_steps_.data()),
                                       UINT32_MAX, first_steps});
  cut_blocks(warp_steps, view, storage);
  view.slices = slices_;
  view.words = words;
  view.targets = targets;
  view.first_steps = first_steps;
}

}  // namespace libspla::core
