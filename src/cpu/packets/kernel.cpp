// The CPU's packeted product.
//
// Layout  See cpu/packets/layout.hpp.
// Work    A task is consecutive packets. A packet's sums are gathered in `out` itself where that is
//         the whole product; else on the stack, or for a tall packet in its rows of the scratch.
// Holds   A row has one packet, and the plan fixes the order of its terms for each width.
#include "cpu/packets/kernel.hpp"

#include <algorithm>

#include "cpu/kernels.hpp"
#include "cpu/packets/columns.hpp"
#include "cpu/result_rows.hpp"
#include "cpu/vectors/vector_kernels.hpp"
#include "cpu/widen.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

template <class T>
class PacketsKernel final : public Kernel {
 public:
  PacketsKernel(const PacketsView &view, InstructionSet instructions, ThreadPool &pool)
      : view_(view), instructions_(instructions), pool_(pool) {}

  Scratch scratch() const override {
    return {view_.any_tall ? view_.rows * int64_t{sizeof(Sum<T>)} : 0};
  }

  void run(const Product &product, Stream /*stream*/) const override {
    for_each_packet(1, [&](const Packet &packet) {
      std::array<Sum<T>, short_packet_rows> on_stack;
      const ResultRows<T> result(product, packet.first_row, packet.rows,
                                 packet.rows <= short_packet_rows
                                     ? on_stack.data()
                                     : static_cast<Sum<T> *>(product.workspace) + packet.first_row);
      std::fill_n(result.sums(), packet.rows, Sum<T>{});
      add_products(packet, product, result.sums());
      result.store();
    });
  }

  void run_block(const ColumnBlock &block, Stream stream) const override {
    if constexpr (std::is_floating_point_v<T>) {
      if (suits_vector_kernels<T>(block)) {
        for_each_packet(block.columns, [&](const Packet &packet) {
          multiply_lanes<T>(view_, packet, block, instructions_);
        });
        return;
      }
    }
    if (view_.any_tall || block.strides.x != 1) {
      Kernel::run_block(block, stream);
      return;
    }
    for_each_packet(block.columns,
                    [&](const Packet &packet) { multiply_few_at_a_time<T>(view_, packet, block); });
  }

 private:
  template <class Body>
  void for_each_packet(int64_t columns, const Body &body) const {
    // Long tasks keep a thread on one stream of memory.
    constexpr int64_t tasks_for_a_thread = 16, least_task = product_grain / 4;
    const int64_t tasks = std::clamp<int64_t>((view_.rows + view_.entries) * columns / least_task,
                                              1, tasks_for_a_thread * pool_.threads());
    pool_.run_ranges(view_.count, std::max<int64_t>(1, divide_up(view_.count, tasks)),
                     [&](int64_t begin, int64_t end) {
                       for (int64_t index = begin; index < end; ++index) body(view_.packets[index]);
                     });
  }

  void add_products(const Packet &packet, const Product &product, Sum<T> *sums) const {
    const void *values = product.values.values;
    if constexpr (std::is_floating_point_v<T>) {
      if (product.x_stride == 1) {
        vector_kernels<T>(instructions_)
            .add_packet(view_, packet, values, static_cast<const T *>(product.x), sums);
        return;
      }
    }
    // In the order of the vector kernels, so that x's stride changes no bit.
    const Input<T> x(product);
    std::array<Sum<T>, slice_lanes> lanes{};
    for_each_slice(
        view_, packet,
        [&](const LaneRows & /*rows*/, int64_t lane, int64_t column, int64_t place) {
          lanes[lane] += packed_value<T>(view_, values, place) * widen_inline(x[column]);
        },
        [&](const LaneRows &rows, bool single) {
          if (single) {
            sums[rows[0]] += add_by_halves(lanes);
          } else {
            for (int lane = 0; lane < slice_lanes; ++lane) sums[rows[lane]] += lanes[lane];
          }
          lanes = {};
        });
  }

  PacketsView view_;
  InstructionSet instructions_;
  ThreadPool &pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_packets_kernel(const PacketsView &view, int32_t type,
                                            InstructionSet instructions, ThreadPool &pool) {
  return make_typed<PacketsKernel>(type, view, instructions, pool);
}

}  // namespace libspla::core::cpu
