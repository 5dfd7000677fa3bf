// The encodings that the planner picks by itself, and what they cost in bytes.
#include "patterns.hpp"
#include "support/catch.hpp"

using namespace libspla::core;

namespace {

Packets pack_freely(const SortedRows &matrix) {
  return patterns::pack(matrix, patterns::small_gpu(matrix));
}

double per_entry(size_t count, const SortedRows &matrix) {
  return static_cast<double>(count) / static_cast<double>(matrix.entries());
}

}  // namespace

TEST_CASE("a stencil and a transport problem become slices with next to no index") {
  for (const SortedRows &matrix : {patterns::stencil(300), patterns::transport(640)}) {
    const Packets packets = pack_freely(matrix);
    CHECK(packets.shape.streamed_slices == std::ssize(packets.slices));
    CHECK(packets.wide.empty());
    // Runs take a quarter of a byte; only the band where two kinds of row meet needs offsets.
    CHECK(per_entry(packets.codes.size(), matrix) < 0.75);
    CHECK(per_entry(packets.sources.size(), matrix) < 1.02);
  }
}

TEST_CASE("scattered columns become wide packets, in full waves") {
  const SortedRows matrix = patterns::uniform(40000, 500000, 16);
  const Packets packets = pack_freely(matrix);
  CHECK(packets.slices.empty());
  CHECK(packets.shape.wide_packets % patterns::small_gpu(matrix).multiprocessors == 0);
  CHECK(per_entry(packets.sources.size(), matrix) < 1.2);
}

TEST_CASE("long rows over few columns keep x resident") {
  const SortedRows matrix = patterns::uniform(1200, 8000, 400);
  const Packets packets = pack_freely(matrix);
  CHECK(packets.shape.resident_packets == patterns::small_gpu(matrix).multiprocessors);
  CHECK(packets.shape.streamed_slices == 0);
}

TEST_CASE("one matrix mixes the three encodings") {
  const Packets packets = pack_freely(patterns::stacked(
      patterns::stacked(patterns::stencil(300), patterns::uniform(1500, 8000, 400)),
      patterns::uniform(40000, 500000, 16)));
  CHECK(packets.shape.streamed_slices > 0);
  CHECK(packets.shape.resident_packets > 0);
  CHECK(packets.shape.wide_packets > 0);
}

TEST_CASE("a long row does not pad its short neighbours") {
  const SortedRows matrix = patterns::skewed(100000, 2500);
  Tuning tuning = patterns::small_gpu(matrix);
  tuning.encoding = Encoding::slices;
  CHECK(per_entry(patterns::pack(matrix, tuning).sources.size(), matrix) < 1.2);
}
