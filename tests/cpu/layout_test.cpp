// The packets hold each entry once, and the samples reach every kind of slice.
#include <set>

#include "cpu/packets/decode.hpp"
#include "cpu/packets/packet_builder.hpp"
#include "samples.hpp"
#include "support/catch.hpp"

namespace cpu_test {
namespace {

using namespace libspla::core;
using namespace libspla::core::cpu;

void note_kinds(const uint16_t *words, int slices, std::set<std::string> &kinds) {
  constexpr std::array columns = {"runs", "near", "far", "ahead"};
  constexpr std::array rows = {" across", " listed", " along"};
  for (int slice = 0; slice < slices; ++slice) {
    const auto head = read_at<SliceHead>(words);
    words += head_words;
    const std::string kind = columns[static_cast<size_t>(head.columns)];
    kinds.insert(head.columns == Columns::ahead ? kind
                                                : kind + rows[static_cast<size_t>(head.rows)]);
    if (head.columns == Columns::runs) {
      for (int step = 0; step < head.steps; ++step, words += run_words)
        kinds.insert(words[2] == 0 ? "shared" : words[2] == all_lanes ? "full" : "masked");
    } else if (head.columns != Columns::ahead) {
      if (head.full_steps < head.steps) kinds.insert(kind + " tail");
      words += head.steps * slice_lanes * (head.columns == Columns::far ? 2 : 1) +
               (head.steps - head.full_steps) + (head.rows == Rows::listed ? slice_lanes : 0);
    }
  }
}

bool holds_each_entry_once(const CsrView &matrix, PacketRows rows, const SliceWriter &written,
                           const uint16_t *words) {
  const int64_t first = matrix.offsets[rows.first];
  std::vector<int> uses(matrix.offsets[rows.first + rows.count] - first);
  bool agrees = true;
  for_each_packed({.words = words}, {0, 0, rows.first, rows.count, written.slices()},
                  [&](int row, int64_t column, int64_t place) {
                    const int64_t k = first + written.order()[place];
                    ++uses.at(k - first);
                    agrees = agrees && matrix.indices[k] == column &&
                             k >= matrix.offsets[rows.first + row] &&
                             k < matrix.offsets[rows.first + row + 1];
                  });
  return agrees && uses == std::vector<int>(uses.size(), 1);
}

TEST_CASE("packets hold each entry once, in every kind of slice") {
  const int64_t value_bytes = GENERATE(4, 8);
  std::set<std::string> kinds;
  for (const Sample &sample : samples()) {
    INFO(sample.name);
    const OrderedRows matrix = sample.matrix.view();
    PacketBuilder builder(matrix, value_bytes);
    int64_t next_row = 0;
    for (const PacketRows &rows : cut_packets(matrix, value_bytes)) {
      REQUIRE(rows.first == next_row);
      REQUIRE(rows.count <= (rows.has_panels ? tall_packet_rows : short_packet_rows));
      next_row += rows.count;
      Array<uint16_t> words;
      const SliceWriter &written = builder.build(rows, words);
      REQUIRE(holds_each_entry_once(matrix, rows, written, words.data()));
      note_kinds(words.data(), written.slices(), kinds);
      if (rows.has_panels) kinds.insert(rows.count > short_packet_rows ? "tall" : "short panels");
    }
    CHECK(next_row == matrix.rows);
  }
  CHECK(kinds == std::set<std::string>{"runs across", "runs along", "shared", "full", "masked",
                                       "near listed", "near along", "near tail", "far listed",
                                       "far along", "far tail", "ahead", "tall", "short panels"});
}

}  // namespace
}  // namespace cpu_test
