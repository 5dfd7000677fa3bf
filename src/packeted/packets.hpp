// The packeted format's arrays on the host, for a range of rows or for a whole matrix.
#pragma once

#include <string>
#include <vector>

#include "packeted/layout.hpp"
#include "plan/storage.hpp"
#include "support/thread_pool.hpp"

namespace libspla::core {

struct RowRange {
  int64_t begin = 0, end = 0;
  int64_t size() const { return end - begin; }
};

struct Packets {
  PacketedShape shape;
  Array<int64_t> sources;  // for each slot; see formats/value_source.hpp

  Array<Slice> slices;
  Array<unsigned char> codes;
  Array<int32_t> row_list;
  Array<Piece> pieces;
  Array<ResidentPacket> resident;

  Array<WidePacket> wide;
  Array<uint32_t> wide_codes;
  Array<int32_t> wide_bases;
  Array<uint16_t> row_accumulators;
};

// Empties the parts. Streamed slices come before those of resident packets.
Packets join(std::vector<Packets> &parts, ThreadPool &pool);

PacketedView upload(const Packets &packets, Storage &storage);

// For people: the share of each encoding in use, and the padding.
std::string describe(const Packets &packets, int64_t entries);

}  // namespace libspla::core
