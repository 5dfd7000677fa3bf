// A packet's product; see packets/layout.hpp, and vector_kernels.hpp for where this may be
// included.
//
// Work    The 16 lanes of a slice are one vector register or several, its "parts".
// Holds   A lane with no entry adds zero, whatever the value and x that lie beside it.
#pragma once

#include "cpu/vectors/plain_ops.hpp"

namespace libspla::core::cpu {
namespace {

template <class Ops, ValueCode Code>
class PacketLoop {
  using T = typename Ops::Value;
  using Vector = typename Ops::Vector;
  using Stored = std::conditional_t<Code == ValueCode::plain, T,
                                    std::conditional_t<Code == ValueCode::narrow, float, uint8_t>>;
  static constexpr int width = Ops::width;
  static constexpr int parts = slice_lanes / width;
  static constexpr unsigned part_lanes = (1U << width) - 1;
  static constexpr int bytes_ahead = 2048;

 public:
  [[gnu::noinline, gnu::flatten]] static void run(const PacketsView &view, const Packet &packet,
                                                  const void *values, const T *x, T *sums) {
    PacketLoop loop(view, packet, values);
    for (int left = packet.slices; left > 0; --left) loop.add_slice(x, sums);
  }

 private:
  struct Lanes {
    Vector part[parts];
  };

  PacketLoop(const PacketsView &view, const Packet &packet, const void *values)
      : words_(view.words + packet.first_word),
        dictionary_(static_cast<const T *>(view.dictionary)) {
    if constexpr (Code == ValueCode::single) {
      single_ = Ops::broadcast(dictionary_[0]);
    } else {
      values_ = static_cast<const Stored *>(values) + packet.first_value;
    }
  }

  void add_slice(const T *x, T *sums) {
    const auto head = read_at<SliceHead>(words_);
    words_ += head_words;
    if (head.columns == Columns::ahead) {
      for (int64_t line = 0; line < head.steps; ++line)
        __builtin_prefetch(reinterpret_cast<const char *>(x + head.base) + line_bytes * line, 0, 2);
      return;
    }
    Lanes lanes;
    unrolled<parts>([&](auto part) { lanes.part[part] = Vector{}; });
    if (head.columns == Columns::runs) {
      for (int step = 0; step < head.steps; ++step) add_run(x, lanes);
    } else if (head.columns == Columns::near) {
      add_gathers<uint16_t>(head, x + head.base, lanes);
    } else {
      add_gathers<uint32_t>(head, x + head.base, lanes);
    }
    add_to_rows(head, lanes, sums);
  }

  // The next values, after which `count` of them are used up.
  Vector take_values(int count) {
    if constexpr (Code == ValueCode::single) {
      return single_;
    } else {
      const Stored *own = values_;
      values_ += count;
      if constexpr (Code == ValueCode::plain) return Ops::load(own);
      if constexpr (Code == ValueCode::narrow) return Ops::widen(own);
      if constexpr (Code == ValueCode::dictionary) return Ops::look_up(dictionary_, own);
    }
  }

  // One core's hardware prefetcher does not keep enough loads in flight to fill its bandwidth.
  void prefetch() const {
    __builtin_prefetch(reinterpret_cast<const char *>(words_) + bytes_ahead / 2);
    if constexpr (Code == ValueCode::single) return;
    unrolled<divide_up(slice_lanes * sizeof(Stored), line_bytes)>([&](auto line) {
      __builtin_prefetch(reinterpret_cast<const char *>(values_) + bytes_ahead + line_bytes * line);
    });
  }

  void add_run(const T *x, Lanes &lanes) {
    const T *first = x + read_at<int32_t>(words_);
    const unsigned mask = words_[2];
    words_ += run_words;
    prefetch();
    if (mask == 0) {
      const Vector shared = Ops::broadcast(*first);
      unrolled<parts>([&](auto part) { lanes.part[part] += take_values(width) * shared; });
    } else if (!Ops::masks_are_free && mask == all_lanes) {
      unrolled<parts>([&](auto part) {
        lanes.part[part] += take_values(width) * Ops::load(first + part * width);
      });
    } else {
      unrolled<parts>([&](auto part) {
        const unsigned bits = mask >> part * width & part_lanes;
        lanes.part[part] += Ops::expand(take_values(Ops::count(bits)), bits) *
                            Ops::load_some(first + part * width, bits);
      });
    }
  }

  template <class Offset>
  Vector take_x(const T *base) {
    const uint16_t *offsets = words_;
    words_ += width * sizeof(Offset) / sizeof(uint16_t);
    return Ops::template gather<Offset>(base, offsets);
  }

  template <class Offset>
  void add_gathers(const SliceHead &head, const T *base, Lanes &lanes) {
    asm("" : "+r"(base));  // or the compiler adds the slice's base to every offset
    for (int step = 0; step < head.full_steps; ++step) {
      prefetch();
      unrolled<parts>(
          [&](auto part) { lanes.part[part] += take_values(width) * take_x<Offset>(base); });
    }
    for (int step = head.full_steps; step < head.steps; ++step) {
      prefetch();
      const unsigned mask = (1U << *words_++) - 1;
      unrolled<parts>([&](auto part) {
        const unsigned bits = mask >> part * width & part_lanes;
        lanes.part[part] += Ops::keep(take_values(Ops::count(bits)) * take_x<Offset>(base), bits);
      });
    }
  }

  void add_to_rows(const SliceHead &head, const Lanes &lanes, T *sums) {
    if (head.rows == Rows::consecutive) {
      unrolled<parts>([&](auto part) {
        T *own = sums + head.row + part * width;
        Ops::store(own, Ops::load(own) + lanes.part[part]);
      });
      return;
    }
    alignas(Vector) T each[slice_lanes];
    unrolled<parts>([&](auto part) { Ops::store(each + part * width, lanes.part[part]); });
    if (head.rows == Rows::single) {
      sums[head.row] += sum_of<T, slice_lanes>(each);
      return;
    }
    asm("" : "+m"(each));  // loading a lane is cheaper than taking it out of a register
    unrolled<slice_lanes>([&](auto lane) { sums[words_[lane]] += each[lane]; });
    words_ += slice_lanes;
  }

  const uint16_t *words_;
  const Stored *values_ = nullptr;
  const T *dictionary_;
  Vector single_{};
};

template <class Ops, class T>
void add_packet(const PacketsView &view, const Packet &packet, const void *values, const T *x,
                T *sums) {
  using enum ValueCode;
  constexpr ValueCode narrowed = sizeof(T) > sizeof(float) ? narrow : plain;
  switch (view.value_code) {
    case plain: return PacketLoop<Ops, plain>::run(view, packet, values, x, sums);
    case narrow: return PacketLoop<Ops, narrowed>::run(view, packet, values, x, sums);
    case dictionary: return PacketLoop<Ops, dictionary>::run(view, packet, values, x, sums);
    case single: return PacketLoop<Ops, single>::run(view, packet, values, x, sums);
  }
}

}  // namespace
}  // namespace libspla::core::cpu
