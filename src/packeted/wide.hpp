// Builds the wide packets.
#pragma once

#include "packeted/wide_cut.hpp"
#include "plan/storage.hpp"

namespace libspla::core {

// A packet names its entries in few bits, and one block cannot share a row with another.
inline constexpr int64_t longest_wide_strip = int64_t{1} << (WideDraft::entry_bits - 2);

class WideBuilder {
 public:
  // Deals the wide strips' entries. Those of a packet with too much padding become slices.
  explicit WideBuilder(StrippedMatrix &stripped);

  int64_t steps() const { return steps_; }

  // Sets the view's fields for wide packets, and their part of the map, unless that is null.
  void fill(PacketedView &view, Storage &storage, IndexTarget map) const;

 private:
  std::vector<int64_t> deal();
  bool is_compact(int64_t entries, int64_t rows, int64_t phases) const;
  std::vector<bool> packets_kept(const std::vector<int64_t> &phases) const;
  void sort_entries(uint32_t *order) const;
  WideDrafts drafts_from(int64_t first, int64_t end) const {
    return {stripped_.matrix, uploaded_.data() + first, end - first};
  }

  StrippedMatrix &stripped_;
  WideCut cut_;
  int64_t phase_limit_;
  std::vector<WideDraft> drafts_;  // and then one that holds only the totals
  std::vector<int32_t> packet_of_draft_;
  std::vector<WidePacket> packets_;
  int64_t steps_ = 0;
  Temporary<WideDraft> uploaded_;
  Temporary<uint16_t> marks_;
  Temporary<uint32_t> slots_;
};

}  // namespace libspla::core
