#include "formats/validate.hpp"

#include "formats/matrix.hpp"

namespace libspla::core {
namespace {

// The element as the caller wrote it.
int64_t fetch(Backend &holder, const IndexArray &array, int64_t position, Stream stream) {
  int64_t wide = 0;
  int32_t narrow = 0;
  holder.copy(array.wide ? static_cast<void *>(&wide) : &narrow,
              static_cast<const char *>(array.data) + position * array.element_bytes(),
              array.element_bytes(), stream);
  holder.synchronize(stream);
  return array.wide ? wide : narrow;
}

void validate_offsets(Backend &holder, const SparseView &view, Stream stream) {
  const IndexArray &offsets = view.offsets;
  const int64_t lines = view.lines();
  const int64_t first = fetch(holder, offsets, 0, stream);
  if (first != offsets.base) {
    fail(SPLA_ERROR_DATA, "offsets[0] is ", first, " but must equal index_base, ", offsets.base,
         "; check index_base and offset_type");
  }
  const int64_t bad = holder.find_bad_index(offsets, lines + 1, view.entries + 1, true, stream);
  if (bad <= lines) {
    fail(SPLA_ERROR_DATA, "offsets[", bad, "] is ", fetch(holder, offsets, bad, stream),
         " but must lie between the offset before it, ", fetch(holder, offsets, bad - 1, stream),
         ", and index_base + entries, ", offsets.base + view.entries,
         "; check the offsets, entries and offset_type");
  }
  const int64_t last = fetch(holder, offsets, lines, stream);
  if (last != offsets.base + view.entries) {
    fail(SPLA_ERROR_DATA, "offsets[", lines, "] is ", last,
         " but the last offset must equal index_base + entries, ", offsets.base + view.entries,
         "; check entries and the shape");
  }
}

void validate_indices(Backend &holder, const IndexArray &indices, int64_t entries, const char *axis,
                      int64_t extent, const char *unit, Stream stream) {
  if (indices.data == nullptr) return;
  const int64_t bad = holder.find_bad_index(indices, entries, extent, false, stream);
  if (bad == entries) return;
  fail(SPLA_ERROR_DATA, axis, "_indices[", bad, "] is ", fetch(holder, indices, bad, stream),
       ", outside the matrix's ", extent, unit, axis, "s counted from ", indices.base,
       "; check the shape, index_base and index_type");
}

void validate_triangle(Context &context, SparseView view, Stream stream) {
  view.values = nullptr;
  const HostArrays host(context, view, stream);
  int64_t lower = -1;
  int64_t upper = -1;
  for_each_entry(host.view(), [&](int64_t row, int64_t column, int64_t position) {
    if (row > column && lower < 0) lower = position;
    if (row < column && upper < 0) upper = position;
  });
  if (lower >= 0 && upper >= 0) {
    fail(SPLA_ERROR_DATA, "entry ", lower, " is below the diagonal and entry ", upper,
         " is above it; pass one triangle, or use SPLA_SYMMETRY_GENERAL");
  }
}

}  // namespace

void validate(Context &context, const SparseView &view, Stream stream) {
  Backend &holder = context.holder(view.on_device);
  const SparseView pattern = view.pattern();
  const char *unit = view.is_bsr() ? " block " : " ";
  if (view.offsets.data != nullptr) validate_offsets(holder, pattern, stream);
  validate_indices(holder, view.row_indices, pattern.entries, "row", pattern.rows, unit, stream);
  validate_indices(holder, view.column_indices, pattern.entries, "column", pattern.columns, unit,
                   stream);
  if (view.symmetry != SPLA_SYMMETRY_GENERAL) validate_triangle(context, view, stream);
}

}  // namespace libspla::core
