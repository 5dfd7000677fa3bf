#include "packeted/tuning.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string_view>

#include "packeted/layout.hpp"
#include "support/types.hpp"

namespace libspla::core {
namespace {

bool apply_encoding(std::string_view value, Tuning &tuning) {
  constexpr std::string_view names[] = {"slices", "resident", "wide", "mixed", "auto"};
  const auto *found = std::find(std::begin(names), std::end(names), value);
  if (found == std::end(names)) return false;
  tuning.encoding = static_cast<Encoding>(found - names);
  return true;
}

bool apply(std::string_view key, std::string_view value, Tuning &tuning) {
  if (key == "encoding") return apply_encoding(value, tuning);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error != std::errc{} || end != value.data() + value.size()) return false;
  const auto set = [&]<class Field>(Field &field, int64_t least, int64_t most) {
    field = static_cast<Field>(number);
    return number >= least && number <= most;
  };
  if (key == "slice_steps") return set(tuning.slice_steps, 1, 4096);
  if (key == "piece_steps") return set(tuning.piece_steps, 1, 4096);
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

Tuning tuning_for(const DeviceTraits &device, int32_t type, int64_t entries) {
  Tuning tuning;
  tuning.multiprocessors = device.multiprocessors;
  tuning.value_bytes = type_bytes(type);
  tuning.sum_bytes = type_bytes(sum_type(type));
  tuning.shared_bytes = device.shared_bytes;
  tuning.accumulator_bytes = tuning.shared_bytes * 7 / 10;

  // A small matrix is bound by one warp's chain of loads, so its slices are short.
  const int64_t steps_per_processor = entries / lanes / tuning.multiprocessors;
  tuning.latency_bound = steps_per_processor < 512;
  tuning.warps_per_block = tuning.latency_bound ? 4 : 8;
  tuning.slice_steps = tuning.latency_bound ? std::clamp<int64_t>(steps_per_processor / 12, 4, 8)
                                            : std::min<int64_t>(steps_per_processor / 64, 96);
  tuning.piece_steps = std::clamp<int64_t>(steps_per_processor / 256, 8, 64);
  if (const char *settings = std::getenv("SPLA_TUNING")) apply_overrides(settings, tuning);
  tuning.longest_slice = std::max(tuning.slice_steps, 2 * tuning.piece_steps);
  return tuning;
}

}  // namespace libspla::core
