#include "formats/given_indices.hpp"

namespace libspla::core {
namespace {

int64_t marks_for(int64_t entries) {
  return divide_up(entries, 1 << EntryIndices::spacing_bits) + 1;
}

}  // namespace

MarkedLines::MarkedLines(const Runner &runner, const CsrView &lines)
    : offsets_(lines.offsets), marks_(runner, marks_for(lines.entries)) {
  runner.run(marks_.size(), MarkLines{lines, marks_.data()});
}

void expand_rows(const Runner &runner, const CsrView &matrix, int32_t *rows) {
  if (matrix.entries == 0) return;
  const MarkedLines lines(runner, matrix);
  runner.run(matrix.entries, ExpandRows{lines.view(), rows});
}

bool is_ordered(const Runner &runner, const CsrView &matrix) {
  const auto disorder = runner.zeros<int64_t>(1);
  runner.run(divide_up(std::max(matrix.rows, matrix.entries), CountDisorder::tile),
             CountDisorder{matrix, disorder.data()});
  return runner.download(disorder)[0] == 0;
}

GivenIndices::GivenIndices(const Runner &runner, Backend &host, const SparseView &given,
                           bool transpose)
    : runner_(runner), host_(host), given_(given), transpose_(transpose) {
  if (!must_upload() || given.layout == SPLA_LAYOUT_COO || given.lines() <= given.entries) return;
  // With most lines empty, an index for each entry is less to upload than the offsets.
  expanded_.resize(given.entries);
  expand_rows(Runner(host, nullptr), lines_as_rows(given), expanded_.data());
  IndexArray &lines = given.layout == SPLA_LAYOUT_CSR ? given_.row_indices : given_.column_indices;
  lines = IndexArray{expanded_.data()};
}

bool GivenIndices::ascends(Side side) const {
  if (has_offsets(side)) return true;
  const CsrView without_rows{.entries = given_.entries, .offsets = {}, .indices = indices_of(side)};
  return must_upload() ? is_ordered(Runner(host_, nullptr), without_rows)
                       : is_ordered(runner_, without_rows);
}

IndexArray GivenIndices::array(Side side) {
  const bool offsets = has_offsets(side);
  IndexArray source = offsets ? given_.offsets : indices_of(side);
  if (!must_upload()) return source;
  Held &own = held(side);
  if (own.array.data != nullptr) return own.array;

  const int64_t count = offsets ? given_.lines() + 1 : given_.entries;
  own.upload = {runner_, count, offsets ? given_.entries : 0};
  const IndexTarget target = own.upload.target();
  Array<char> resized(source.wide == target.wide ? 0 : count * target.view().element_bytes());
  if (!resized.empty()) {
    host_.copy_indices(resized.data(), target.wide, source, count, nullptr);
    source = {resized.data(), target.wide};
  }
  runner_.copy(static_cast<char *>(target.data), static_cast<const char *>(source.data),
               count * source.element_bytes());
  own.array = {target.data, target.wide, source.base};
  return own.array;
}

EntryIndices GivenIndices::entries(Side side) {
  if (!has_offsets(side)) return {array(side), {}};
  std::optional<MarkedLines> &lines = held(side).lines;
  if (!lines) lines.emplace(runner_, CsrView{given_.lines(), 0, given_.entries, array(side), {}});
  return lines->view();
}

int64_t GivenIndices::bytes() const {
  int64_t words = 0;
  for (const Side side : {Side::row, Side::column}) {
    if (has_offsets(side)) words += marks_for(given_.entries);
    if (must_upload()) words += has_offsets(side) ? given_.lines() + 1 : given_.entries;
  }
  return words * int64_t{sizeof(int32_t)};
}

}  // namespace libspla::core
