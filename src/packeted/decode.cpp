#include "packeted/decode.hpp"

#include <cstring>

namespace libspla::core {
namespace {

template <class Element>
Element load(const unsigned char *bytes, int64_t index) {
  Element element;
  std::memcpy(&element, bytes + index * sizeof element, sizeof element);
  return element;
}

}  // namespace

void decode_step(const Slice &slice, const unsigned char *all_codes, int64_t step,
                 StepColumns &columns) {
  const unsigned char *codes = all_codes + int64_t{slice.codes} * code_unit;
  const auto decode_offsets = [&]<class Offset>(Offset) {
    const auto base = load<int32_t>(codes, step);
    const unsigned char *offsets = codes + base_bytes(slice.steps);
    for (int lane = 0; lane < lanes; ++lane) {
      const auto offset = load<Offset>(offsets, step * lanes + lane);
      columns[lane] = offset == no_offset<Offset> ? no_column : base + offset;
    }
  };
  switch (slice.code()) {
    case ColumnCode::run:
      for (int lane = 0; lane < lanes; ++lane) {
        const auto run = load<Run>(codes, step);
        columns[lane] = run.uses(lane) ? run.column(lane) : no_column;
      }
      break;
    case ColumnCode::offset8: decode_offsets(uint8_t{}); break;
    case ColumnCode::offset16: decode_offsets(uint16_t{}); break;
    case ColumnCode::full: columns = load<StepColumns>(codes, step); break;
  }
}

}  // namespace libspla::core
