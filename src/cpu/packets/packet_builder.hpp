// Chooses the slices of a packet. One builder serves many packets in turn.
#pragma once

#include "cpu/packets/cut.hpp"
#include "cpu/packets/slice_writer.hpp"

namespace libspla::core::cpu {

class PacketBuilder {
 public:
  PacketBuilder(const CsrView &matrix, int64_t value_bytes)
      : matrix_(matrix), value_bytes_(value_bytes) {}

  // Adds the packet's words. The result holds until the next call.
  const SliceWriter &build(PacketRows rows, Array<uint16_t> &words);

  // For a packet that does not follow the one built before.
  void forget_columns() { reached_ = 0; }

 private:
  template <class Visit>
  void for_each_segment(PacketRows rows, int panel_bits, const Visit &visit) const;
  void write_panels(PacketRows rows, int64_t entries);
  void write_segments(std::span<const Segment> segments);
  void write_gathers();
  void sort_by_length();
  void write_ahead();

  CsrView matrix_;
  int64_t value_bytes_;
  const int32_t *columns_ = nullptr;  // of the packet
  int64_t reached_ = 0;               // the last column of the latest gathers
  SliceWriter writer_;
  Array<Segment> segments_, gathered_, sorted_;
  std::vector<int64_t> panel_ends_;
};

}  // namespace libspla::core::cpu
