// What the GPU kernels take for granted, and a product on the CPU would not notice.
#include <algorithm>
#include <set>
#include <utility>

#include "packeted/decode.hpp"
#include "patterns.hpp"
#include "support/catch.hpp"

using namespace libspla::core;

namespace {

// Walks the packets as the kernels do, and collects the rules that they break.
class LayoutCheck {
 public:
  LayoutCheck(const SortedRows &matrix, const Tuning &tuning)
      : matrix_(matrix),
        tuning_(tuning),
        packets_(patterns::pack(matrix, tuning)),
        entry_uses_(matrix.entries()),
        row_stores_(matrix.rows),
        partial_stores_(packets_.shape.partials),
        arrivals_(packets_.shape.counters) {
    int64_t next = 0;
    for (; next < packets_.shape.streamed_slices; ++next)
      check_slice(packets_.slices.at(next), 0, matrix.columns);
    for (const ResidentPacket &packet : packets_.resident) {
      expect(packet.first_slice == next && packet.slices > 0, "resident packets tile the slices");
      expect(packet.columns <= packets_.shape.largest_window, "a window fits its launch");
      const int64_t end = int64_t{packet.first_column} + packet.columns;
      expect(packet.first_column >= 0 && end <= matrix.columns, "a window lies within x");
      for (uint32_t k = 0; k < packet.slices; ++k)
        check_slice(packets_.slices.at(next++), packet.first_column, end);
    }
    for (const WidePacket &packet : packets_.wide) check_wide(packet);
    check_totals();
  }

  const std::set<std::string> &broken() const { return broken_; }

 private:
  void expect(bool holds, const char *rule) {
    if (!holds) broken_.insert(rule);
  }

  void check_slot(int64_t slot, int64_t row, int64_t column) {
    const int64_t entry = packets_.sources.at(slot) - 1;
    expect((entry < 0) == (column == no_column), "exactly the padding has no column");
    if (entry < 0) return;
    ++entry_uses_.at(entry);
    expect(matrix_.indices[entry] == column, "a slot has its entry's column");
    expect(row >= 0 && entry >= matrix_.offsets[row] && entry < matrix_.offsets[row + 1],
           "a slot adds to its entry's row");
  }

  void check_slice(const Slice &slice, int64_t first_column, int64_t end_column) {
    const Piece piece =
        slice.is_piece() ? packets_.pieces.at(slice.row) : Piece{slice.row, 0, 0, 0, 1};
    const auto row_of = [&](int within) -> int64_t {
      if (within >= slice.rows) return -1;
      return slice.listed() ? packets_.row_list.at(piece.row + within)
                            : int64_t{piece.row} + within;
    };
    expect(slice.rows > 0 && slice.rows << slice.lane_shift() <= lanes, "rows fit the warp");
    StepColumns columns{};
    for (int64_t step = 0; step < slice.steps; ++step) {
      decode_step(slice, packets_.codes.data(), step, columns);
      for (int lane = 0; lane < lanes; ++lane) {
        const int32_t column = columns[lane];
        expect(column == no_column || (column >= first_column && column < end_column),
               "a column lies within the window");
        check_slot((slice.first_step + step) * lanes + lane, row_of(lane >> slice.lane_shift()),
                   column);
      }
    }
    if (slice.code() == ColumnCode::run && slice.steps % 2 == 1) {
      decode_step(slice, packets_.codes.data(), slice.steps, columns);
      expect(std::count(columns.begin(), columns.end(), no_column) == lanes,
             "runs are read in pairs, so an odd one is followed by an empty one");
    }
    for (int within = 0; within < slice.rows; ++within) {
      if (piece.ordinal == 0) ++row_stores_.at(row_of(within));
      if (slice.is_piece())
        ++partial_stores_.at(piece.first_partial + piece.ordinal * slice.rows + within);
    }
    if (slice.is_piece()) ++arrivals_.at(piece.counter);
  }

  void check_wide(const WidePacket &packet) {
    const uint16_t *marks = &packets_.row_accumulators.at(packet.first_mark);
    expect(marks[0] == 0 && std::is_sorted(marks, marks + packet.rows + 1), "marks ascend");
    expect(marks[packet.rows] <= packets_.shape.largest_accumulators,
           "accumulators fit the launch");
    expect(packet.first_code_step % phase_slots_per_thread(tuning_.value_bytes) == 0,
           "a thread's bases are aligned");
    for (int64_t row = 0; row < packet.rows; ++row) ++row_stores_.at(packet.first_row + row);
    const int64_t slots = phase_slots(tuning_.value_bytes);
    std::vector<int64_t> latest_phase(marks[packet.rows], -1);
    for (int64_t slot = 0; slot < packet.phases * slots; ++slot) {
      const int64_t value_slot = int64_t{packet.first_step} * lanes + slot;
      const uint32_t code = packets_.wide_codes.at(int64_t{packet.first_code_step} * lanes + slot);
      if (code == wide_padding) {
        check_slot(value_slot, -1, no_column);
        continue;
      }
      const uint32_t accumulator = code >> wide_offset_bits;
      expect(std::exchange(latest_phase.at(accumulator), slot / slots) != slot / slots,
             "no accumulator repeats within a phase");
      const int64_t row = std::upper_bound(marks, marks + packet.rows, accumulator) - marks - 1;
      check_slot(value_slot, packet.first_row + row,
                 int64_t{packets_.wide_bases.at(packet.first_code_step + slot / lanes)} +
                     (code & wide_offset_mask));
    }
  }

  void check_totals() {
    const auto all_once = [](const std::vector<uint32_t> &counts) {
      return std::count(counts.begin(), counts.end(), 1) == std::ssize(counts);
    };
    expect(all_once(entry_uses_), "each entry has one slot");
    expect(all_once(row_stores_), "each row is stored once");
    expect(all_once(partial_stores_), "each partial is stored once");
    for (const Piece &piece : packets_.pieces) {
      expect(arrivals_.at(piece.counter) == piece.count, "a counter expects its own pieces");
    }
    const PacketedShape &shape = packets_.shape;
    expect(shape.largest_window * tuning_.value_bytes <= tuning_.shared_bytes &&
               shape.largest_accumulators * tuning_.sum_bytes <= tuning_.shared_bytes,
           "a block fits shared memory");
  }

  const SortedRows &matrix_;
  Tuning tuning_;
  Packets packets_;
  std::vector<uint32_t> entry_uses_, row_stores_, partial_stores_, arrivals_;
  std::set<std::string> broken_;
};

}  // namespace

TEST_CASE("packets keep the rules that the GPU kernels rely on") {
  const std::pair<const char *, SortedRows> matrices[] = {
      {"stencil", patterns::stencil(150)},
      {"transport", patterns::transport(330)},
      {"narrow", patterns::uniform(700, 3000, 150)},
      {"scattered", patterns::uniform(30000, 400000, 5)},
      {"every column that there can be", patterns::uniform(3000, INT32_MAX, 7)},
      {"skewed", patterns::skewed(9000, 2500)},
      {"one row", patterns::uniform(1, 1000, 90000)},
      {"no entries", patterns::uniform(70, 70, 0)}};
  for (const auto &[name, matrix] : matrices) {
    for (const int32_t type : {SPLA_TYPE_F16, SPLA_TYPE_F64, SPLA_TYPE_COMPLEX128}) {
      for (const Encoding encoding : {Encoding::automatic, Encoding::slices, Encoding::resident,
                                      Encoding::wide, Encoding::mixed}) {
        INFO(name << ", type " << type << ", encoding " << static_cast<int>(encoding));
        Tuning tuning = patterns::small_gpu(matrix, type);
        tuning.encoding = encoding;
        CHECK(LayoutCheck(matrix, tuning).broken() == std::set<std::string>{});
      }
    }
  }
}

TEST_CASE("packets do not depend on the planner's threads") {
  const SortedRows matrix = patterns::skewed(40000, 5000);
  Tuning tuning = patterns::small_gpu(matrix);
  tuning.encoding = Encoding::mixed;
  const Packets alone = patterns::pack(matrix, tuning, 1);
  const Packets together = patterns::pack(matrix, tuning, 5);
  CHECK((alone.sources == together.sources));
  CHECK((alone.codes == together.codes));
  CHECK((alone.wide_codes == together.wide_codes));
}
