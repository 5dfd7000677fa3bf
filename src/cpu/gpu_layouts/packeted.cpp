// The GPU's packets on the CPU, which is how a machine with no GPU tests them. See ../packets/ for
// the CPU's own.
//
// A task is a few slices or one packet. Pieces leave partial sums in the scratch, which a
// second pass adds in order.
#include <algorithm>
#include <array>
#include <utility>

#include "cpu/kernels.hpp"
#include "packeted/decode.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

constexpr int64_t slices_per_task = 64;

template <class T>
class PacketedProduct {
 public:
  PacketedProduct(const PacketedView &view, const Product &product)
      : view_(view),
        x_(product),
        output_(product),
        values_(product.values.values),
        partials_(reinterpret_cast<Sum<T> *>(static_cast<char *>(product.workspace) +
                                             view.counter_bytes())) {}

  void multiply_slice(const Slice &slice) const {
    std::array<Sum<T>, lanes> lane_sums{};
    StepColumns columns{};
    for (int step = 0; step < slice.steps; ++step) {
      decode_step(view_, slice, step, columns);
      for (int lane = 0; lane < lanes; ++lane) {
        if (columns[lane] != no_column)
          lane_sums[lane] += term(value_slot(view_, slice, sizeof(T), step, lane), columns[lane]);
      }
    }
    const int row_lanes = 1 << slice.lane_shift();
    for (int row = 0; row < slice.rows; ++row) {
      Sum<T> sum{};
      for (int lane = 0; lane < row_lanes; ++lane) sum += lane_sums[row * row_lanes + lane];
      if (slice.is_piece()) {
        const Piece &piece = view_.pieces[slice.row];
        partials_[piece.first_partial + int64_t{piece.ordinal} * slice.rows + row] = sum;
      } else {
        output_.store(slice.row + view_.row_offset(slice, row), sum);
      }
    }
  }

  void add_pieces(const Slice &slice) const {
    if (!slice.is_piece() || view_.pieces[slice.row].ordinal != 0) return;
    const Piece &piece = view_.pieces[slice.row];
    for (int row = 0; row < slice.rows; ++row) {
      Sum<T> sum{};
      for (int64_t ordinal = 0; ordinal < piece.count; ++ordinal) {
        sum += partials_[piece.first_partial + ordinal * slice.rows + row];
      }
      output_.store(piece.row + view_.row_offset(slice, row), sum);
    }
  }

  void multiply_resident(const ResidentPacket &packet) const {
    int64_t row = packet.first_row;
    Sum<T> sum{};
    for_each_item(view_, packet, sizeof(T), [&](int /*thread*/, const ResidentItem &item) {
      if (item.column != no_column) sum += term(item.value_slot, item.column);
      if (item.ends_row) output_.store(row++, std::exchange(sum, {}));
    });
  }

  void multiply_wide(const WidePacket &packet, int64_t accumulator_set) const {
    Sum<T> *accumulators =
        partials_ + view_.partials + accumulator_set * view_.largest_accumulators;
    const uint16_t *marks = view_.row_accumulators + packet.first_mark;
    std::fill_n(accumulators, marks[packet.rows], Sum<T>{});
    const int64_t first = int64_t{packet.first_step} * lanes;
    for (int64_t slot = first; slot < first + packet.phases * phase_slots(sizeof(T)); ++slot) {
      const uint32_t code = view_.wide_codes[slot];
      if (code == wide_padding) continue;
      accumulators[accumulator_in(code)] +=
          term(slot, view_.wide_bases[slot / lanes] + (code & wide_offset_mask));
    }
    for (int64_t row = 0; row < packet.rows; ++row) {
      Sum<T> sum{};
      for (int index = marks[row]; index < marks[row + 1]; ++index) sum += accumulators[index];
      output_.store(packet.first_row + row, sum);
    }
  }

 private:
  Sum<T> term(int64_t slot, int64_t column) const {
    return widen(decode_value<T>(view_, values_, slot)) * widen(x_[column]);
  }

  const PacketedView &view_;
  Input<T> x_;
  Output<T> output_;
  const void *values_;
  Sum<T> *partials_;
};

template <class T>
class PacketedKernel final : public Kernel {
 public:
  PacketedKernel(const PacketedView &view, ThreadPool &pool)
      : view_(view),
        pool_(pool),
        accumulator_sets_(std::min<int64_t>(pool.threads(), view.wide_packets)) {}

  Scratch scratch() const override {
    const int64_t sums = view_.partials + accumulator_sets_ * view_.largest_accumulators;
    return {view_.counter_bytes() + sums * int64_t{sizeof(Sum<T>)}};
  }

  void run(const Product &product, Stream /*stream*/) const override {
    const PacketedProduct<T> work(view_, product);
    pool_.run_ranges(view_.slice_count, slices_per_task, [&](int64_t begin, int64_t end) {
      for (int64_t index = begin; index < end; ++index) work.multiply_slice(view_.slices[index]);
    });
    pool_.run(view_.resident_packets, [&](int64_t index, int /*worker*/) {
      work.multiply_resident(view_.resident.packets[index]);
    });
    pool_.run_ranges(view_.partials == 0 ? 0 : view_.slice_count, product_grain,
                     [&](int64_t begin, int64_t end) {
                       for (int64_t index = begin; index < end; ++index)
                         work.add_pieces(view_.slices[index]);
                     });
    pool_.run(accumulator_sets_, [&](int64_t set, int /*worker*/) {
      for (int64_t index = set; index < view_.wide_packets; index += accumulator_sets_) {
        work.multiply_wide(view_.wide[index], set);
      }
    });
  }

 private:
  PacketedView view_;
  ThreadPool &pool_;
  int64_t accumulator_sets_;
};

}  // namespace

std::unique_ptr<Kernel> make_packeted_kernel(const PacketedView &packeted, int32_t type,
                                             ThreadPool &pool) {
  return make_typed<PacketedKernel>(type, packeted, pool);
}

}  // namespace libspla::core::cpu
