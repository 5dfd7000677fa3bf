#include "formats/export.hpp"

#include <algorithm>

#include "formats/sorted_rows.hpp"
#include "formats/value_source.hpp"
#include "support/types.hpp"

namespace libspla::core {
namespace {

template <class T>
void merge_duplicates(const SortedRows &sorted, const Array<int32_t> &line_numbers,
                      const ValueSource &source, SummedEntries &result) {
  result.rows.resize(sorted.entries());
  result.columns.resize(sorted.entries());
  result.values.resize(sorted.entries() * sizeof(T));
  T *values = reinterpret_cast<T *>(result.values.data());
  int64_t count = 0;
  for (int64_t line = 0; line < sorted.rows; ++line) {
    const int64_t end = sorted.offsets[line + 1];
    for (int64_t k = sorted.offsets[line]; k < end; ++count) {
      const int32_t index = sorted.indices[k];
      Sum<T> sum = widen(source.at<T>(sorted.sources[k++]));
      while (k < end && sorted.indices[k] == index) sum += widen(source.at<T>(sorted.sources[k++]));
      result.rows[count] = line_numbers[line];
      result.columns[count] = index;
      values[count] = narrow<T>(sum);
    }
  }
  result.rows.resize(count);
  result.columns.resize(count);
  result.values.resize(count * sizeof(T));
}

// Writes element(0), element(1) and so on, in order, through a small host array.
template <class Index, class Element>
void write_indices(Backend &holder, void *destination, int64_t count, int32_t base,
                   Element &element, Stream stream) {
  constexpr int64_t batch = 1 << 20;
  Array<Index> staged(std::min(count, batch));
  for (int64_t begin = 0; begin < count; begin += batch) {
    const int64_t size = std::min(batch, count - begin);
    for (int64_t k = 0; k < size; ++k) staged[k] = static_cast<Index>(element(begin + k)) + base;
    holder.copy(static_cast<Index *>(destination) + begin, staged.data(),
                size * int64_t{sizeof(Index)}, stream);
    holder.synchronize(stream);
  }
}

}  // namespace

SummedEntries sum_entries(const Matrix &matrix, bool by_column, Stream stream) {
  Context &context = *matrix.context();
  const HostArrays host(context, matrix.view(), stream);
  Array<int32_t> line_numbers;
  const SortedRows sorted = sort_some_rows(host.view(), by_column, context.pool(), line_numbers);
  const ValueSource source{host.view().values, 1, host.view().symmetry, false};
  SummedEntries result;
  visit_type(host.view().type,
             [&]<class T>(T) { merge_duplicates<T>(sorted, line_numbers, source, result); });
  if (by_column) result.rows.swap(result.columns);
  return result;
}

void require_room(const ExportTarget &target, int64_t count) {
  const bool of_blocks = target.layout == SPLA_LAYOUT_BSR;
  const char *unit = of_blocks ? " blocks" : " entries";
  const bool takes_entries =
      target.row_indices != nullptr || target.column_indices != nullptr || target.values != nullptr;
  require(!takes_entries || count <= target.capacity, "capacity is ", target.capacity,
          " but the export has ", count, unit, "; size the arrays by ",
          of_blocks ? "spla_matrix_count_blocks" : "spla_matrix_count_exported");
  require(target.offsets == nullptr || target.wide_offsets || count + target.base <= INT32_MAX,
          "the offsets of ", count, unit, " need offset_type SPLA_INDEX_64");
}

void write_arrays(Context &context, const SummedEntries &summed, int64_t line_count,
                  const ExportTarget &target, Stream stream) {
  const int64_t count = summed.count();
  Backend &holder = context.holder(target.on_device);
  const auto write = [&](void *destination, bool wide, int64_t size, auto element) {
    if (destination == nullptr) return;
    if (wide) {
      write_indices<int64_t>(holder, destination, size, target.base, element, stream);
    } else {
      write_indices<int32_t>(holder, destination, size, target.base, element, stream);
    }
  };
  const Array<int32_t> &lines = target.layout == SPLA_LAYOUT_CSC ? summed.columns : summed.rows;
  write(target.offsets, target.wide_offsets, line_count + 1,
        [&, offset = int64_t{0}](int64_t line) mutable {
          while (offset < count && lines[offset] < line) ++offset;
          return offset;
        });
  write(target.row_indices, target.wide_indices, count, [&](int64_t k) { return summed.rows[k]; });
  write(target.column_indices, target.wide_indices, count,
        [&](int64_t k) { return summed.columns[k]; });
  if (target.values != nullptr) {
    holder.copy(target.values, summed.values.data(), std::ssize(summed.values), stream);
    holder.synchronize(stream);
  }
}

void export_arrays(const Matrix &matrix, const ExportTarget &target, Stream stream) {
  const bool by_column = target.layout == SPLA_LAYOUT_CSC;
  const SummedEntries summed = sum_entries(matrix, by_column, stream);
  require_room(target, summed.count());
  write_arrays(*matrix.context(), summed, by_column ? matrix.view().columns : matrix.view().rows,
               target, stream);
}

}  // namespace libspla::core
