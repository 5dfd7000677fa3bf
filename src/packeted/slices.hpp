// Builds the slices.
#pragma once

#include "packeted/strips.hpp"
#include "plan/storage.hpp"

namespace libspla::core {

class SliceBuilder {
 public:
  // Drafts and measures the slices of these rows.
  SliceBuilder(const Runner &runner, const OrderedRows &matrix, const Tuning &tuning,
               const std::vector<RowRange> &rows);

  int64_t steps() const { return steps_; }
  int64_t steps_with(ColumnCode code) const { return steps_by_code_[static_cast<int>(code)]; }
  int64_t code_sectors() const { return code_sectors_; }

  // Sets the view's fields for slices, and their part of the map, unless that is null. Only the
  // counts hold afterwards.
  void fill(PacketedView &view, Storage &storage, int64_t first_step, IndexTarget map);

 private:
  void draft(std::vector<Band> bands);
  void put_in_order();
  void measure();
  void choose_launch(PacketedView &view) const;
  DraftedSlices drafted() const {
    return {matrix_, row_order_.data(), drafts_.data(), keys_.data()};
  }

  const Runner &runner_;
  OrderedRows matrix_;
  Tuning tuning_;
  SliceCounts all_;
  int64_t steps_ = 0, code_sectors_ = 0;
  std::vector<int64_t> steps_by_code_;
  Temporary<uint16_t> row_order_;
  Temporary<SliceDraft> drafts_;
  Temporary<Piece> pieces_;
  Temporary<uint64_t> keys_;
  Temporary<int64_t> steps_before_, sectors_before_;
};

}  // namespace libspla::core
