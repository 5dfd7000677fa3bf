// Chooses encodings, sizes each encoding's arrays, and then fills them. Wide packets go first,
// since they may hand rows back to the slices.
#include "packeted/planner.hpp"

#include <array>

#include "packeted/describe.hpp"
#include "packeted/regions.hpp"
#include "packeted/resident.hpp"
#include "packeted/size_limit.hpp"
#include "packeted/slices.hpp"
#include "packeted/wide.hpp"

namespace libspla::core {
namespace {

constexpr std::array encoding_names = {"slices", "resident x", "wide"};

std::vector<PlanPart> parts_of(const StrippedMatrix &stripped) {
  std::vector<PlanPart> parts;
  for (size_t number = 0; number < stripped.strips.size(); ++number) {
    const RowRange rows = stripped.strips[number].rows;
    const char *name = encoding_names[static_cast<size_t>(stripped.encodings[number])];
    if (parts.empty() || parts.back().encoding != name) parts.push_back({rows.begin, 0, name});
    parts.back().rows += rows.size();
  }
  return parts;
}

std::vector<RowRange> rows_in_slices(const std::vector<PlanPart> &parts) {
  std::vector<RowRange> rows;
  for (const PlanPart &part : parts) {
    if (part.encoding != encoding_names[static_cast<size_t>(Encoding::slices)]) continue;
    rows.push_back(
        {static_cast<int32_t>(part.first_row), static_cast<int32_t>(part.first_row + part.rows)});
  }
  return rows;
}

std::string describe_codes(const SliceBuilder &slices) {
  constexpr std::array names = {"runs",         "8-bit",         "16-bit",        "32-bit",
                                "16-bit pairs", "8-bit triples", "16-bit triples"};
  std::string codes;
  for (size_t code = 0; code < names.size(); ++code) {
    const int64_t steps = slices.steps_with(static_cast<ColumnCode>(code));
    if (steps == 0) continue;
    codes += text(codes.empty() ? " (" : ", ", names[code], " ", percent(steps, slices.steps()));
  }
  return codes.empty() ? codes : codes + ")";
}

std::string describe(const Packets &packets, const SliceBuilder &slices, int64_t resident_steps,
                     int64_t entries) {
  const PacketedView &view = packets.view;
  const int64_t steps = packets.slots / lanes;
  std::string result;
  if (view.slice_count > 0)
    result += text("slices ", percent(slices.steps(), steps), describe_codes(slices), ", ");
  if (view.resident_packets > 0) {
    result += text("resident x ", percent(resident_steps, steps), " in ", view.resident_packets,
                   " packets, ");
  }
  if (view.wide_packets > 0) {
    result += text("wide ", percent(steps - slices.steps() - resident_steps, steps), " in ",
                   view.wide_packets, " packets, ");
  }
  return text(result, "padding ", percent(packets.slots - entries, entries));
}

}  // namespace

Packets plan_packets(const Runner &runner, const OrderedRows &matrix, const Tuning &tuning,
                     int64_t largest_source, Storage &storage, Storage &map_storage) {
  Packets packets;
  StrippedMatrix stripped(runner, matrix, tuning);
  if (may_need_packets(matrix.entries, tuning)) choose_encodings(stripped);
  const WideBuilder wide(stripped);
  packets.parts = parts_of(stripped);
  const ResidentCut resident = ResidentCut::for_blocks(stripped);
  Tuning for_slices = tuning;
  for_slices.slices = tuning.rule_for(stripped.entries_with(Encoding::slices));
  SliceBuilder slices(runner, matrix, for_slices, rows_in_slices(packets.parts));

  const int64_t steps = wide.steps() + slices.steps() + resident.steps();
  require_32_bits(std::max({steps, slices.code_sectors(), resident.sectors()}));
  packets.slots = steps * lanes;
  IndexTarget map;
  if (tuning.stored_bytes > 0) map = map_storage.allocate_indices(packets.slots, largest_source);
  packets.map = map.view();
  packets.view.columns = matrix.columns;
  packets.view.start_early = tuning.start_early;
  slices.fill(packets.view, storage, wide.steps(), map);
  resident.fill(packets.view, storage, wide.steps() + slices.steps(), map);
  wide.fill(packets.view, storage, map);
  packets.description = describe(packets, slices, resident.steps(), matrix.entries);
  return packets;
}

}  // namespace libspla::core
