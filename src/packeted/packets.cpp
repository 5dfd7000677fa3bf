#include "packeted/packets.hpp"

#include <algorithm>
#include <array>

namespace libspla::core {
namespace {

// Where a part's arrays begin within the whole.
struct Starts {
  int64_t slots = 0, slices = 0, codes = 0, row_list = 0, pieces = 0, counters = 0, partials = 0;
  int64_t resident = 0, wide = 0, wide_slots = 0, marks = 0;

  void pass(const Packets &part) {
    slots += std::ssize(part.sources);
    slices += std::ssize(part.slices);
    codes += std::ssize(part.codes);
    row_list += std::ssize(part.row_list);
    pieces += std::ssize(part.pieces);
    counters += part.shape.counters;
    partials += part.shape.partials;
    resident += std::ssize(part.resident);
    wide += std::ssize(part.wide);
    wide_slots += std::ssize(part.wide_codes);
    marks += std::ssize(part.row_accumulators);
  }
};

void advance(uint32_t &place, int64_t by) { place += static_cast<uint32_t>(by); }

void rebase(Packets &part, const Starts &starts) {
  for (Slice &slice : part.slices) {
    advance(slice.first_step, starts.slots / lanes);
    advance(slice.codes, starts.codes / code_unit);
    if (slice.listed())
      advance(slice.is_piece() ? part.pieces[slice.row].row : slice.row, starts.row_list);
    if (slice.is_piece()) advance(slice.row, starts.pieces);
  }
  for (Piece &piece : part.pieces) {
    advance(piece.counter, starts.counters);
    advance(piece.first_partial, starts.partials);
  }
  for (ResidentPacket &packet : part.resident) advance(packet.first_slice, starts.slices);
  for (WidePacket &packet : part.wide) {
    advance(packet.first_step, starts.slots / lanes);
    advance(packet.first_code_step, starts.wide_slots / lanes);
    advance(packet.first_mark, starts.marks);
  }
}

// Calls visit(member, where the part's share of it starts) for each array.
template <class Visit>
void for_each_array(const Starts &starts, const Visit &visit) {
  visit(&Packets::sources, starts.slots);
  visit(&Packets::slices, starts.slices);
  visit(&Packets::codes, starts.codes);
  visit(&Packets::row_list, starts.row_list);
  visit(&Packets::pieces, starts.pieces);
  visit(&Packets::resident, starts.resident);
  visit(&Packets::wide, starts.wide);
  visit(&Packets::wide_codes, starts.wide_slots);
  visit(&Packets::wide_bases, starts.wide_slots / lanes);
  visit(&Packets::row_accumulators, starts.marks);
}

std::string percent(int64_t part, int64_t whole) {
  return text((200 * part + whole) / std::max<int64_t>(2 * whole, 1), "%");
}

std::string describe_slices(const Packets &packets, int64_t begin, int64_t end) {
  constexpr std::array names = {"runs", "8-bit", "16-bit", "32-bit"};
  std::array<int64_t, names.size()> steps{};
  int64_t total = 0;
  for (int64_t index = begin; index < end; ++index) {
    const Slice &slice = packets.slices[index];
    steps[static_cast<size_t>(slice.code())] += slice.steps;
    total += slice.steps;
  }
  std::string codes;
  for (size_t code = 0; code < names.size(); ++code) {
    if (steps[code] == 0) continue;
    codes += text(codes.empty() ? " (" : ", ", names[code], " ", percent(steps[code], total));
  }
  return text(percent(total * lanes, std::ssize(packets.sources)), codes, codes.empty() ? "" : ")");
}

}  // namespace

Packets join(std::vector<Packets> &parts, ThreadPool &pool) {
  std::stable_partition(parts.begin(), parts.end(),
                        [](const Packets &part) { return part.resident.empty(); });
  Packets whole;
  PacketedShape &shape = whole.shape;
  std::vector<Starts> starts;
  Starts total;
  for (const Packets &part : parts) {
    starts.push_back(total);
    total.pass(part);
    if (part.resident.empty()) shape.streamed_slices = total.slices;
    shape.largest_window = std::max(shape.largest_window, part.shape.largest_window);
    shape.largest_accumulators =
        std::max(shape.largest_accumulators, part.shape.largest_accumulators);
  }
  if (std::max({total.slots / lanes, total.codes / code_unit, total.partials, total.marks}) >
      UINT32_MAX) {
    fail(SPLA_ERROR_UNSUPPORTED, "the matrix is too large for packets; use SPLA_FORMAT_CSR");
  }
  shape.resident_packets = total.resident;
  shape.wide_packets = total.wide;
  shape.counters = total.counters;
  shape.partials = total.partials;

  for_each_array(total, [&](auto array, int64_t size) { (whole.*array).resize(size); });
  pool.run(std::ssize(parts), [&](int64_t index, int /*worker*/) {
    Packets part = std::move(parts[index]);
    rebase(part, starts[index]);
    for_each_array(starts[index], [&](auto array, int64_t start) {
      std::copy((part.*array).begin(), (part.*array).end(), (whole.*array).begin() + start);
    });
  });
  return whole;
}

PacketedView upload(const Packets &packets, Storage &storage) {
  return {packets.shape,
          storage.copy_of(packets.slices),
          storage.copy_of(packets.codes),
          storage.copy_of(packets.row_list),
          storage.copy_of(packets.pieces),
          storage.copy_of(packets.resident),
          storage.copy_of(packets.wide),
          storage.copy_of(packets.wide_codes),
          storage.copy_of(packets.wide_bases),
          storage.copy_of(packets.row_accumulators)};
}

std::string describe(const Packets &packets, int64_t entries) {
  const int64_t slots = std::ssize(packets.sources);
  const int64_t streamed = packets.shape.streamed_slices;
  std::string result;
  if (streamed > 0) result += text("slices ", describe_slices(packets, 0, streamed), ", ");
  if (!packets.resident.empty()) {
    result += text("resident x ", describe_slices(packets, streamed, std::ssize(packets.slices)),
                   " in ", packets.resident.size(), " packets, ");
  }
  if (!packets.wide.empty()) {
    result += text("wide ", percent(std::ssize(packets.wide_codes), slots), " in ",
                   packets.wide.size(), " packets, ");
  }
  return text(result, "padding ", percent(slots - entries, entries));
}

}  // namespace libspla::core
