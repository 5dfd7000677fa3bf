#include "bundled.hpp"

#include <span>

namespace planning {
namespace {

using ColumnsAndSources = std::vector<std::pair<int64_t, int64_t>>;

BundlePlan plan_on(SmallGpu &gpu, const OrderedRows &matrix, DenseHint hint,
                   const BundleOverrides &forced, Storage &storage) {
  Tuning tuning = gpu.tuning(matrix, SPLA_TYPE_F32);
  tuning.bundles = forced;
  return plan_bundles(Runner(gpu.backend(), nullptr), matrix, hint, tuning, matrix.entries, storage,
                      storage);
}

class BundleRules {
 public:
  explicit BundleRules(const Bundled &bundled)
      : bundled_(bundled),
        view_(bundled.view),
        rows_(bundled.matrix.rows),
        partials_(view_.partials) {
    check_blocks();
    check_slots();
    for (int64_t slice = 0; slice < view_.slices; ++slice) {
      for (int stream = 0; stream < view_.streams(); ++stream) {
        for (int row = 0; row < view_.height; ++row) read_piece(slice, stream, row);
      }
    }
    join_split_rows();
    check_rows();
  }

  std::set<std::string> broken;

 private:
  using Sums = std::vector<std::optional<ColumnsAndSources>>;

  bool rule(bool holds, const char *name) {
    if (!holds) broken.insert(name);
    return holds;
  }

  void store(Sums &sums, int64_t index, const ColumnsAndSources &entries) {
    if (rule(index < std::ssize(sums) && !sums[index], "each sum is stored once, within its array"))
      sums[index] = entries;
  }

  void check_blocks() {
    const std::span starts(view_.block_starts, view_.blocks + 1);
    if (!rule(starts.front().slice == 0 && starts.back().slice == view_.slices &&
                  std::ranges::is_sorted(starts, {}, &BlockStart::slice),
              "blocks cover the slices"))
      return;
    for (const BlockStart &start : starts)
      rule(start.step == view_.first_steps[start.slice], "a block knows its first step");
    const int64_t tile = int64_t{4} << view_.lane_shift;
    rule(view_.pass_columns == tile ||
             (view_.pass_columns > 0 && view_.pass_columns % (2 * tile) == 0),
         "a pass has whole tiles");
  }

  // Those that are read ahead too.
  void check_slots() {
    const int64_t words = (bundled_.steps() + bundle_read_ahead) * view_.streams();
    if (!rule(bundled_.gpu.bytes_at(view_.words) >= words * int64_t{sizeof(StepWord)} &&
                  bundled_.plan.slots == words * view_.height,
              "reading ahead stays within the arrays"))
      return;
    for (const StepWord word : std::span(view_.words, words))
      rule(word.column(view_.height) < bundled_.matrix.columns, "every word names a row of X");
    int64_t filled = 0;
    for (int64_t slot = 0; slot < bundled_.plan.slots; ++slot)
      filled += bundled_.plan.map.raw(slot) != 0;
    rule(filled == bundled_.matrix.entries(), "only entries have values");
  }

  void read_piece(int64_t slice, int stream, int row) {
    ColumnsAndSources entries;
    for (int64_t step = view_.first_steps[slice]; step < view_.first_steps[slice + 1]; ++step) {
      const int64_t place = step * view_.streams() + stream;
      const StepWord word = view_.words[place];
      if (!word.has_row(view_.height, row)) continue;
      entries.emplace_back(word.column(view_.height),
                           bundled_.plan.map.raw(place * view_.height + row));
    }
    const Target target = view_.targets[(slice * view_.streams() + stream) * view_.height + row];
    if (target.is_row()) store(rows_, target.code, entries);
    if (target.is_partial()) store(partials_, target.partial(), entries);
  }

  void join_split_rows() {
    for (int64_t index = 0; index < view_.split_count; ++index) {
      const SplitRow &split = view_.split_rows[index];
      rule((split.partials > SplitRow::most_for_a_stream) == (index < view_.long_split_count),
           "long split rows come first");
      ColumnsAndSources entries;
      for (int piece = 0; piece < split.partials; ++piece) {
        const auto &partial = partials_.at(split.first_partial + piece);
        if (rule(partial.has_value(), "a partial that is read was stored"))
          entries.insert(entries.end(), partial->begin(), partial->end());
      }
      if (split.row >= 0) store(rows_, split.row, entries);
    }
  }

  void check_rows() {
    const SortedRows &matrix = bundled_.matrix;
    for (int64_t row = 0; row < matrix.rows; ++row) {
      ColumnsAndSources entries;
      for (int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k)
        entries.emplace_back(matrix.indices[k], matrix.sources[k]);
      rule(rows_[row] == entries, "each row is stored, and sums its entries in order");
    }
  }

  const Bundled &bundled_;
  const BundleView &view_;
  Sums rows_, partials_;
};

}  // namespace

Bundled::Bundled(SmallGpu &gpu, const SortedRows &matrix, DenseHint hint,
                 const BundleOverrides &forced)
    : gpu(gpu),
      matrix(matrix),
      storage(gpu.backend(), nullptr),
      plan(plan_on(gpu, matrix.view(), hint, forced, storage)) {}

std::set<std::string> Bundled::broken() const { return BundleRules(*this).broken; }

}  // namespace planning
