#include "packeted/tuning.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string_view>

#include "packeted/bundles/layout.hpp"
#include "support/types.hpp"

namespace libspla::core {
namespace {

template <class Choice>
bool choose(Choice &choice, std::string_view value, std::initializer_list<std::string_view> names) {
  const auto *found = std::find(names.begin(), names.end(), value);
  if (found == names.end()) return false;
  choice = static_cast<Choice>(found - names.begin());
  return true;
}

bool apply(std::string_view key, std::string_view value, Tuning &tuning) {
  if (key == "encoding")
    return choose(tuning.encoding, value, {"slices", "resident", "wide", "mixed", "auto"});
  if (key == "tiles") return choose(tuning.tiles.path, value, {"wgmma", "mma", "plain", "auto"});
  int64_t number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error != std::errc{} || end != value.data() + value.size()) return false;
  const auto set = [&]<class Field>(Field &field, int64_t least, int64_t most) {
    field = static_cast<Field>(number);
    return number >= least && number <= most;
  };
  const auto force = [&]<class Field>(std::optional<Field> &field, int64_t least, int64_t most) {
    return set(field.emplace(), least, most);
  };
  BundleOverrides &bundles = tuning.bundles;
  if (key == "bundles") return force(bundles.used, 0, 1);
  if (key == "tall") return force(bundles.tall, 0, 1);
  if (key == "clustered") return force(bundles.clustered, 0, 1);
  if (key == "panels") return force(bundles.panels, 0, 1);
  if (key == "lane_shift") return force(bundles.lane_shift, 0, widest_lane_shift);
  if (key == "warps") return force(bundles.warps, 1, 16);
  if (key == "piece_entries") return force(bundles.piece_entries, 1, 8192);
  if (key == "window") return force(bundles.window, 1, 1 << 20);
  if (key == "warp_steps") return force(bundles.warp_steps, 1, 4096);
  if (key == "merge") return force(tuning.tiles.merge, 0, 1);
  if (key == "strip_rows") return force(tuning.tiles.strip_rows, 16, 256);
  if (key == "slab") return force(tuning.tiles.slab, 32, 64) && number % 32 == 0;
  if (key == "band") return force(tuning.tiles.band, 1, 1 << 20);
  if (key == "slice_steps") return set(tuning.slices.slice_steps, 1, 4096);
  if (key == "piece_steps") return set(tuning.slices.piece_steps, 1, 4096);
  if (key == "compress") return set(tuning.compress, 0, 1);
  if (key == "shared_bytes") return set(tuning.shared_bytes, 48 << 10, tuning.shared_bytes);
  if (key == "resident_percent")
    return set(tuning.resident_percent, 30, Tuning::most_resident_percent);
  if (key == "warps_per_block") return set(tuning.warps_per_block, 1, 8);
  if (key == "latency_bound") return set(tuning.latency_bound, 0, 1);
  if (key == "start_early") return set(tuning.start_early, 0, 1);
  return false;
}

void apply_overrides(std::string_view settings, Tuning &tuning) {
  while (!settings.empty()) {
    const std::string_view setting = settings.substr(0, settings.find(','));
    settings.remove_prefix(std::min(settings.size(), setting.size() + 1));
    const size_t equals = setting.find('=');
    require(equals != std::string_view::npos &&
                apply(setting.substr(0, equals), setting.substr(equals + 1), tuning),
            "SPLA_TUNING has the unknown or out-of-range setting '", setting,
            "'; correct it, or unset the variable");
  }
}

}  // namespace

bool has_tuning_overrides() {
  const char *settings = std::getenv("SPLA_TUNING");
  return settings != nullptr && *settings != '\0';
}

Tuning tuning_for(const DeviceTraits &device, int32_t type, int64_t entries) {
  Tuning tuning;
  tuning.multiprocessors = device.multiprocessors;
  tuning.value_bytes = tuning.stored_bytes = type_bytes(type);
  tuning.sum_bytes = type_bytes(sum_type(type));
  tuning.shared_bytes = device.shared_bytes;

  tuning.latency_bound = entries / lanes / tuning.multiprocessors < 512;
  if (const char *settings = std::getenv("SPLA_TUNING")) apply_overrides(settings, tuning);
  return tuning;
}

// No slice may take long beside the whole launch, and few are bound by one warp's chain of loads.
// Against that, each slice costs its start, and each piece a fence as well.
SliceRule Tuning::rule_for(int64_t entries) const {
  const int64_t steps = entries / lanes / multiprocessors;
  const int64_t least_steps = std::clamp<int64_t>(steps / 8, value_bytes > 4 ? 4 : 8, 8);
  const int64_t slice_steps = latency_bound ? std::clamp<int64_t>(steps / 16, least_steps, 32)
                                            : std::clamp<int64_t>(steps / 64, 16, 96);
  const int64_t piece_steps = 8 * std::clamp<int64_t>(std::lround(std::sqrt(steps) / 12), 1, 8);
  return {slices.slice_steps > 0 ? slices.slice_steps : slice_steps,
          slices.piece_steps > 0 ? slices.piece_steps : piece_steps};
}

}  // namespace libspla::core
