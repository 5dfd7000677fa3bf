// Reads a packet entry by entry, for the products that have no vector kernel and for tests.
#pragma once

#include "cpu/packets/layout.hpp"
#include "cpu/widen.hpp"

namespace libspla::core::cpu {

template <class T>
Sum<T> packed_value(const PacketsView &view, const void *values, int64_t place) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto *dictionary = static_cast<const T *>(view.dictionary);
    if (view.value_code == ValueCode::single) return dictionary[0];
    if (view.value_code == ValueCode::narrow) return static_cast<const float *>(values)[place];
    if (view.value_code == ValueCode::dictionary)
      return dictionary[static_cast<const uint8_t *>(values)[place]];
  }
  return widen_inline(static_cast<const T *>(values)[place]);
}

using LaneRows = std::array<int, slice_lanes>;  // within the packet

// For each slice, calls visit(rows, lane, column, place of the value) for its entries, and then
// finish(rows, whether they are a single one).
template <class Visit, class Finish>
void for_each_slice(const PacketsView &view, const Packet &packet, const Visit &visit,
                    const Finish &finish) {
  const uint16_t *words = view.words + packet.first_word;
  int64_t place = packet.first_value;
  for (int slice = 0; slice < packet.slices; ++slice) {
    const auto head = read_at<SliceHead>(words);
    words += head_words;
    if (head.columns == Columns::ahead) continue;
    const int offset_words = head.columns == Columns::far ? 2 : 1;
    const int step_words = head.columns == Columns::runs ? run_words : slice_lanes * offset_words;
    const uint16_t *end = words + int64_t{head.steps} * step_words + (head.steps - head.full_steps);
    LaneRows rows{};
    for (int lane = 0; lane < slice_lanes; ++lane) {
      rows[lane] =
          head.rows == Rows::listed ? *end++ : head.row + (head.rows == Rows::single ? 0 : lane);
    }
    for (int step = 0; step < head.steps; ++step, words += step_words) {
      if (head.columns == Columns::runs) {
        const int64_t column = read_at<int32_t>(words);
        const int spacing = words[2] == 0 ? 0 : 1;
        for (unsigned left = words[2] == 0 ? all_lanes : words[2]; left != 0; left &= left - 1) {
          const int lane = std::countr_zero(left);
          visit(rows, lane, column + int64_t{lane} * spacing, place++);
        }
        continue;
      }
      const int count = step < head.full_steps ? slice_lanes : *words++;
      for (int64_t lane = 0; lane < count; ++lane) {
        const int64_t offset = offset_words == 1 ? words[lane] : read_at<int32_t>(words + 2 * lane);
        visit(rows, lane, head.base + offset, place++);
      }
    }
    finish(rows, head.rows == Rows::single);
    words = end;
  }
}

// Calls visit(row within the packet, column, place of the value).
template <class Visit>
void for_each_packed(const PacketsView &view, const Packet &packet, const Visit &visit) {
  for_each_slice(
      view, packet,
      [&](const LaneRows &rows, int64_t lane, int64_t column, int64_t place) {
        visit(rows[lane], column, place);
      },
      [](const LaneRows & /*rows*/, bool /*single*/) {});
}

}  // namespace libspla::core::cpu
