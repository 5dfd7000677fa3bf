// Chooses the rows' order, the bundles' height and the size of the work, and then lays them out.
//
// Most choices follow from the first-read share: how many of a block's entries are the first to
// read their part of X, and so miss L1. The thresholds come from times on an H100.
#include "packeted/bundles/planner.hpp"

#include <optional>

#include "packeted/bundles/row_order.hpp"
#include "packeted/bundles/slices.hpp"
#include "packeted/describe.hpp"

namespace libspla::core {
namespace {

constexpr int64_t line_bytes = 16 << widest_lane_shift;
constexpr int64_t warps_in_multiprocessor = 32;

class BundlePlanner {
 public:
  BundlePlanner(const Runner &runner, const OrderedRows &matrix, DenseHint hint,
                const Tuning &tuning)
      : runner_(runner), matrix_(matrix), tuning_(tuning), forced_(tuning.bundles), hint_(hint) {
    view_.start_early = tuning.start_early;
    view_.resident_warps = resident_warps();
    choose_layout();
    view_.lane_shift = forced_.lane_shift.value_or(
        hint_.column_major ? 0 : lane_shift_for(hint_.columns, tuning.value_bytes));
    choose_order();
    choose_height();
    view_.is_scattered = first_reads_ >= 0.7;
    view_.warps_per_block = forced_.warps.value_or(warps_per_block());
  }

  BundlePlan lay_out(int64_t largest_source, Storage &storage, Storage &map_storage) {
    const int64_t words = slices_->arrange(forced_.window.value_or(0));
    const int64_t slots = (words + bundle_read_ahead * int64_t{view_.streams()}) * view_.height;
    const IndexTarget map = map_storage.allocate_indices(slots, largest_source);
    slices_->fill(forced_.warp_steps.value_or(warp_steps(words)), view_, storage, map);
    view_.pass_columns = pass_columns();
    return {view_, map.view(), slots, wants_panels_, describe(words)};
  }

 private:
  double mean_length() const {
    return static_cast<double>(matrix_.entries) / static_cast<double>(matrix_.rows);
  }
  int64_t row_bytes() const {
    const int64_t columns = hint_.column_major ? 1 : std::min<int64_t>(hint_.columns, 1 << 20);
    return columns * tuning_.value_bytes;
  }
  int64_t resident_warps() const { return tuning_.multiprocessors * warps_in_multiprocessor; }

  // Copying column-major operands costs by their size, and reading them in place by the misses.
  void choose_layout() {
    if (!hint_.column_major) return;
    const double dense_rows =
        static_cast<double>(matrix_.rows + matrix_.columns) / static_cast<double>(matrix_.entries);
    const Panels panels = Panels::sized(hint_, matrix_.columns, matrix_.rows, tuning_.value_bytes);
    wants_panels_ = forced_.panels.value_or(
        panels.may_pay(hint_, matrix_.entries) &&
        0.25 + 8 * first_read_share(runner_, {matrix_}, row_bytes()) > 3 * dense_rows);
    if (wants_panels_) hint_ = {panels.columns, false, hint_.least_scratch};
  }

  // Clusters scatter the reads of X and the writes of the result, which short rows of those feel.
  void choose_order() {
    first_reads_ = first_read_share(runner_, {matrix_}, row_bytes());
    const bool has_long_rows = row_bytes() > line_bytes;
    const bool may_pay = !hint_.column_major && first_reads_ >= (has_long_rows ? 0.33 : 0.58) &&
                         matrix_.entries >= 1 << 18 &&
                         matrix_.rows + matrix_.columns <= 4 * matrix_.entries;
    if (!forced_.clustered.value_or(may_pay)) return;
    Temporary<uint32_t> order = order_by_clusters(runner_, matrix_);
    const double clustered = first_read_share(runner_, {matrix_, order.data()}, row_bytes());
    if (!forced_.clustered && clustered > first_reads_ * (has_long_rows ? 0.9 : 0.6)) return;
    order_ = std::move(order);
    first_reads_ = clustered;
    is_clustered_ = true;
  }

  // Tall bundles save reads of X, and cost values for the rows that lack a step's column.
  void choose_height() {
    const int64_t streams = divide_up(matrix_.rows, tall_height);
    const bool fills_gpu = streams >= resident_warps() * view_.streams();
    const bool may_pay =
        !hint_.column_major && first_reads_ <= 0.35 && mean_length() >= 12 && fills_gpu;
    if (matrix_.columns <= tall_column_limit && forced_.tall.value_or(may_pay)) {
      constexpr double most_steps[] = {0.36, 0.42, 0.42, 0.55};  // for an entry, by lane shift
      Temporary<uint32_t> order = order_by_bundles(runner_, {matrix_, order_.data()});
      cut(tall_height, order.data());
      if (forced_.tall || static_cast<double>(slices_->used_words()) <=
                              most_steps[view_.lane_shift] * static_cast<double>(matrix_.entries)) {
        order_ = std::move(order);
        return;
      }
    }
    cut(1, order_.data());
  }

  void cut(int height, const uint32_t *order) {
    view_.height = height;
    const int64_t piece = forced_.piece_entries.value_or(piece_entries() * height);
    slices_.emplace(runner_, Bundles{{matrix_, order}, height, view_.streams(), piece});
  }

  // All pieces in flight must find their X in L2, and none may take long beside the whole product.
  // Against that, each leaves partial sums.
  int64_t piece_entries() const {
    constexpr int64_t cached_bytes = 16 << 20;
    const bool is_local = first_reads_ < 0.3 && mean_length() > 32;
    const bool x_is_cached =
        matrix_.columns * std::min(row_bytes(), 2 * line_bytes) <= cached_bytes;
    const bool may_be_long =
        is_local || view_.lane_shift == 0 || (x_is_cached && mean_length() > 256);
    const int64_t fair = matrix_.entries / (resident_warps() * view_.streams());
    const int64_t usual = view_.lane_shift > 1 && mean_length() > 48 ? 96 : 48;
    const int64_t wanted = std::max(fair / 2, std::clamp<int64_t>(6 * fair, 24, usual));
    return std::min<int64_t>(wanted, may_be_long ? 256 : 64);
  }

  // A small block waits less for its slowest warp. Long rows meet in X only in a large one.
  int32_t warps_per_block() const {
    if (slices_->pieces() < resident_warps() * view_.streams()) return 4;
    if (view_.height == 1 && view_.lane_shift > 0 && mean_length() >= 128) return 16;
    return view_.lane_shift == widest_lane_shift && !view_.is_scattered ? 4 : 8;
  }

  // Short blocks keep neighbours near in time, and long ones repay their start.
  int64_t warp_steps(int64_t words) const {
    const int64_t fair = words / view_.streams() / (2 * resident_warps());
    return std::clamp<int64_t>(fair, 1, view_.lane_shift == 0 ? 24 : 40);
  }

  // Whole tiles, as many as are expected. Unless the partials are few, that is at most four lines,
  // or two where those would outweigh the matrix.
  int64_t pass_columns() const {
    const int64_t tile = (int64_t{16} << view_.lane_shift) / tuning_.sum_bytes;
    if (hint_.least_scratch) return tile;
    const int64_t matrix_bytes = matrix_.entries * (4 + tuning_.value_bytes);
    const int64_t lines = view_.partials * 4 * line_bytes <= matrix_bytes ? 4 : 2;
    const int64_t most_bytes = std::max(lines * line_bytes, (4 << 20) / (view_.partials + 1));
    const int64_t columns = std::min(hint_.columns, most_bytes / tuning_.sum_bytes);
    return columns <= tile ? tile : round_up(columns, 2 * tile);
  }

  std::string describe(int64_t words) const {
    const int64_t used = slices_->used_words();
    std::string result = view_.height == 1 ? "bundles of one row"
                                           : text("bundles of four rows, in ",
                                                  percent(used, matrix_.entries), " of the steps");
    if (is_clustered_) result += ", rows in clusters";
    if (view_.partials > 0) result += text(", ", view_.partials, " partial sums");
    return text(result, ", padding ", percent(words - used, used));
  }

  const Runner &runner_;
  const OrderedRows &matrix_;
  const Tuning &tuning_;
  const BundleOverrides &forced_;
  DenseHint hint_;  // what the kernel will get
  BundleView view_;
  Temporary<uint32_t> order_;
  std::optional<BundleSlices> slices_;
  double first_reads_ = 1;
  bool is_clustered_ = false, wants_panels_ = false;
};

}  // namespace

BundlePlan plan_bundles(const Runner &runner, const OrderedRows &matrix, DenseHint hint,
                        const Tuning &tuning, int64_t largest_source, Storage &storage,
                        Storage &map_storage) {
  return BundlePlanner(runner, matrix, hint, tuning).lay_out(largest_source, storage, map_storage);
}

}  // namespace libspla::core
