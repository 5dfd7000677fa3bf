// Classifies regions of rows, cuts each encoding's rows into packets that load the multiprocessors
// evenly, encodes them in parallel and joins the results.
#include "packeted/planner.hpp"

#include <utility>

#include "packeted/regions.hpp"

namespace libspla::core {
namespace {

using Ranges = std::vector<RowRange>;

// What a packet's rows take of shared memory, row by row.
class SharedLoad {
 public:
  SharedLoad(const SortedRows &matrix, Encoding encoding, int64_t share, const Tuning &tuning)
      : matrix_(&matrix),
        wide_(encoding == Encoding::wide),
        rule_(share, tuning),
        most_columns_(tuning.shared_bytes / tuning.value_bytes) {}

  // False if the row does not fit as well. One row alone always fits.
  bool add(int64_t row) {
    if (wide_) {
      accumulators_ += rule_.count(matrix_->length(row));
      return accumulators_ <= rule_.capacity;
    }
    window_.include(*matrix_, row);
    return window_.size() <= most_columns_;
  }

 private:
  const SortedRows *matrix_;
  bool wide_;
  AccumulatorRule rule_;
  int64_t most_columns_;
  int64_t accumulators_ = 0;
  ColumnWindow window_;
};

Ranges cut_greedily(const SortedRows &matrix, const Ranges &runs, int64_t most_work,
                    const SharedLoad &empty) {
  Ranges packets;
  for (const RowRange &run : runs) {
    for (int64_t begin = run.begin; begin < run.end; begin = packets.back().end) {
      SharedLoad load = empty;
      load.add(begin);
      int64_t end = begin + 1;
      while (end < run.end &&
             matrix.offsets[end + 1] - matrix.offsets[begin] + end + 1 - begin <= most_work &&
             load.add(end)) {
        ++end;
      }
      packets.push_back({begin, end});
    }
  }
  return packets;
}

struct Cut {
  Ranges packets;
  int64_t share = 0;  // the work, in entries and rows, that a packet was meant to have
};

// A multiprocessor runs one packet at a time, so the packets should come in full, even waves:
// the fewest waves that fit shared memory, and then the tightest limit on a packet's work.
Cut cut_evenly(const SortedRows &matrix, const Ranges &runs, Encoding encoding,
               const Tuning &tuning) {
  constexpr int64_t least_share = 8192;
  int64_t work = 0;
  for (const RowRange &run : runs) {
    work += matrix.offsets[run.end] - matrix.offsets[run.begin] + run.size();
  }
  for (int64_t waves = 1;; waves += 1 + waves / 4) {
    const int64_t count = waves * tuning.multiprocessors;
    const int64_t share = std::max(least_share, divide_up(work, count));
    const SharedLoad empty(matrix, encoding, share, tuning);
    Ranges packets = cut_greedily(matrix, runs, share + share / 2, empty);
    if (std::ssize(packets) > count && share > least_share) continue;
    int64_t too_tight = share;
    for (int64_t enough = share + share / 2; enough - too_tight > share / 256;) {
      const int64_t limit = (too_tight + enough) / 2;
      Ranges tighter = cut_greedily(matrix, runs, limit, empty);
      if (std::ssize(tighter) <= count) {
        packets = std::move(tighter);
        enough = limit;
      } else {
        too_tight = limit;
      }
    }
    return {std::move(packets), share};
  }
}

Ranges runs_of(const std::vector<Region> &regions, Encoding encoding) {
  Ranges runs;
  for (const Region &region : regions) {
    if (region.encoding != encoding) continue;
    if (runs.empty() || runs.back().end != region.rows.begin) runs.push_back(region.rows);
    runs.back().end = region.rows.end;
  }
  return runs;
}

Packets encode(const SortedRows &matrix, const Region &region, const AccumulatorRule &rule,
               const Tuning &tuning) {
  const RowRange rows = region.rows;
  if (region.encoding == Encoding::resident) return encode_resident(matrix, rows, tuning);
  if (region.encoding == Encoding::wide) {
    Packets packet = encode_wide(matrix, rows, rule, tuning);
    const int64_t entries = matrix.offsets[rows.end] - matrix.offsets[rows.begin];
    const bool compact =
        std::ssize(packet.sources) <= entries + entries / 2 + 4 * phase_slots(tuning.value_bytes);
    if (compact || tuning.encoding != Encoding::automatic) return packet;
  }
  return encode_slices(matrix, rows, tuning);
}

// A warp with a short slice has too few bytes in flight to keep memory busy, so those are fetched
// into L2 ahead of time. For long slices that would only push x out.
void choose_launch(Packets &packets, const Tuning &tuning) {
  constexpr int64_t short_slice_bytes = 2048;
  constexpr int64_t prefetch_bytes = 2 << 20;
  PacketedShape &shape = packets.shape;
  shape.latency_bound = tuning.latency_bound;
  shape.start_early = tuning.start_early;
  shape.warps_per_block = static_cast<int32_t>(tuning.warps_per_block);
  if (tuning.latency_bound || shape.streamed_slices == 0) return;
  int64_t steps = 0;
  for (int64_t index = 0; index < shape.streamed_slices; ++index)
    steps += packets.slices[index].steps;
  const int64_t slice_bytes =
      sizeof(Slice) + steps * lanes * tuning.value_bytes / shape.streamed_slices;
  if (slice_bytes <= short_slice_bytes)
    shape.prefetch_slices = static_cast<int32_t>(prefetch_bytes / slice_bytes);
}

}  // namespace

Packets plan_packets(const SortedRows &matrix, const Tuning &tuning, ThreadPool &pool) {
  std::vector<Region> regions = classify_regions(matrix, tuning, pool);
  const Cut resident =
      cut_evenly(matrix, runs_of(regions, Encoding::resident), Encoding::resident, tuning);
  const Cut wide = cut_evenly(matrix, runs_of(regions, Encoding::wide), Encoding::wide, tuning);
  std::erase_if(regions, [](const Region &region) { return region.encoding != Encoding::slices; });
  for (const RowRange &rows : resident.packets) regions.push_back({rows, Encoding::resident});
  for (const RowRange &rows : wide.packets) regions.push_back({rows, Encoding::wide});

  const AccumulatorRule rule(wide.share, tuning);
  std::vector<Packets> parts(regions.size());
  pool.run(std::ssize(regions), [&](int64_t index, int /*worker*/) {
    parts[index] = encode(matrix, regions[index], rule, tuning);
  });
  Packets packets = join(parts, pool);
  choose_launch(packets, tuning);
  return packets;
}

}  // namespace libspla::core
