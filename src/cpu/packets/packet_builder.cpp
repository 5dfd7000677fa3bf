#include "cpu/packets/packet_builder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "packeted/size_limit.hpp"

namespace libspla::core::cpu {

const SliceWriter &PacketBuilder::build(PacketRows rows, Array<uint16_t> &words) {
  const int64_t first = matrix_.offsets[rows.first];
  const int64_t entries = matrix_.offsets[rows.first + rows.count] - first;
  require_32_bits(entries);
  columns_ = static_cast<const int32_t *>(matrix_.indices.data) + first;
  writer_.start(columns_, entries, words);
  if (rows.has_panels) {
    write_panels(rows, entries);
    return writer_;
  }
  segments_.resize(rows.count + entries / Segment::longest);
  Segment *next = segments_.data();
  for (int row = 0; row < rows.count; ++row) {
    int64_t begin = matrix_.offsets[rows.first + row] - first;
    const int64_t end = matrix_.offsets[rows.first + row + 1] - first;
    do {  // An empty row gets one too, to keep its lane among its neighbours'.
      const int64_t length = std::min(end - begin, Segment::longest);
      *next++ = {static_cast<uint32_t>(begin), static_cast<uint16_t>(row),
                 static_cast<uint16_t>(length)};
      begin += length;
    } while (begin < end);
  }
  write_segments({segments_.data(), next});
  return writer_;
}

// Calls visit(panel, segment).
template <class Visit>
void PacketBuilder::for_each_segment(PacketRows rows, int panel_bits, const Visit &visit) const {
  const auto *columns = static_cast<const int32_t *>(matrix_.indices.data);
  const int64_t first = matrix_.offsets[rows.first];
  for (int row = 0; row < rows.count; ++row) {
    const int64_t row_end = matrix_.offsets[rows.first + row + 1];
    for (int64_t begin = matrix_.offsets[rows.first + row], end = 0; begin < row_end; begin = end) {
      const int32_t panel = columns[begin] >> panel_bits;
      const int64_t limit = std::min(row_end, begin + Segment::longest);
      for (end = begin + 1; end < limit && columns[end] >> panel_bits == panel;) ++end;
      visit(panel, Segment{static_cast<uint32_t>(begin - first), static_cast<uint16_t>(row),
                           static_cast<uint16_t>(end - begin)});
    }
  }
}

void PacketBuilder::write_panels(PacketRows rows, int64_t entries) {
  // Where the packet uses a line of x only a few times, panels save no more than misses of pages.
  const bool reuses_lines = entries * line_bytes >= 4 * matrix_.columns * value_bytes_;
  const int64_t panel_bytes = reuses_lines ? cached_bytes : 8 * cached_bytes;
  constexpr int64_t least_entries = 256;  // in a panel, on average, to fill its slices
  const int64_t width = std::max(panel_bytes / value_bytes_,
                                 matrix_.columns / std::max<int64_t>(1, entries / least_entries));
  const int bits = bits_for(width - 1);
  panel_ends_.assign((matrix_.columns >> bits) + 2, 0);
  for_each_segment(rows, bits, [&](int32_t panel, Segment) { ++panel_ends_[panel + 1]; });
  std::partial_sum(panel_ends_.begin(), panel_ends_.end(), panel_ends_.begin());
  segments_.resize(panel_ends_.back());
  for_each_segment(rows, bits,
                   [&](int32_t panel, Segment own) { segments_[panel_ends_[panel]++] = own; });
  int64_t begin = 0;
  for (const int64_t end : panel_ends_) {
    if (end > begin) write_segments({segments_.data() + begin, segments_.data() + end});
    begin = end;
  }
}

// The segments are in the order of their rows.
void PacketBuilder::write_segments(std::span<const Segment> segments) {
  gathered_.resize(segments.size());
  Segment *gathered = gathered_.data();
  // Looking for diagonals takes time, so after each failure more groups go without.
  for (int failures = 0, skipped = 0; !segments.empty();) {
    const auto group = segments.first(std::min<size_t>(slice_lanes, segments.size()));
    segments = segments.subspan(group.size());
    const auto skips_a_row = [](Segment a, Segment b) { return b.row != a.row + 1; };
    if (skipped++ >= failures / 2 && group.size() == slice_lanes &&
        std::adjacent_find(group.begin(), group.end(), skips_a_row) == group.end()) {
      skipped = 0;
      failures = writer_.try_runs_across(group.data()) ? 0 : failures + 1;
      if (failures == 0) continue;
    }
    for (const Segment &own : group) {
      if (own.length > slice_lanes && writer_.try_runs_along(own)) continue;
      *gathered = own;
      gathered += own.length > 0 ? 1 : 0;
    }
  }
  gathered_.resize(gathered - gathered_.data());
  write_ahead();
  write_gathers();
}

void PacketBuilder::write_gathers() {
  sort_by_length();
  // A row that would leave the other lanes idle takes them all instead.
  constexpr int64_t least_along = 24;
  for (std::span<const Segment> left = sorted_; !left.empty();) {
    const auto group = left.first(std::min<size_t>(slice_lanes, left.size()));
    const int64_t longest = group.front().length;
    const auto add = [](int64_t sum, Segment own) { return sum + own.length; };
    if (longest >= least_along && 4 * std::accumulate(group.begin(), group.end(), int64_t{0}, add) <
                                      3 * longest * slice_lanes) {
      writer_.write_along(group.front());
      left = left.subspan(1);
    } else {
      writer_.write_across(group);
      left = left.subspan(group.size());
    }
  }
}

// The columns past those that the gathers before reached, if these will use most of their lines.
void PacketBuilder::write_ahead() {
  if (gathered_.empty() || matrix_.columns * value_bytes_ <= 2 * cached_bytes) return;
  int64_t least = INT32_MAX, greatest = 0, entries = 0;
  for (const Segment &own : gathered_) {
    least = std::min<int64_t>(least, columns_[own.begin]);
    greatest = std::max<int64_t>(greatest, columns_[own.begin + own.length - 1]);
    entries += own.length;
  }
  const int64_t reached = std::exchange(reached_, greatest);
  const bool starts_over = (reached - greatest) * value_bytes_ > cached_bytes;
  const int64_t first = starts_over ? least : std::max(least, reached);
  const int64_t lines = divide_up((greatest - first) * value_bytes_, line_bytes);
  if (lines > 0 && lines <= std::min(cached_bytes / line_bytes, entries))
    writer_.write_ahead(static_cast<int32_t>(first), lines);
}

// Stable, and from the longest down.
void PacketBuilder::sort_by_length() {
  static constexpr int counted = 64;
  const auto bucket = [](Segment own) { return counted - std::min<int>(own.length, counted); };
  std::array<uint32_t, counted + 1> places{};
  for (const Segment &own : gathered_) ++places[bucket(own)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  sorted_.resize(gathered_.size());
  for (const Segment &own : gathered_) sorted_[places[bucket(own)]++] = own;
  std::sort(sorted_.begin(), sorted_.begin() + places[0], [](Segment a, Segment b) {
    return a.length != b.length ? a.length > b.length : a.begin < b.begin;
  });
}

}  // namespace libspla::core::cpu
