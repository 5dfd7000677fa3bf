#include "capi/dense.hpp"

#include <numeric>

#include "capi/structs.hpp"

namespace libspla::capi {
namespace {

using core::require;

// The bytes from an axis's first element to its last; negative for a negative stride.
int64_t reach(const Dense &view, int64_t count, int64_t stride) {
  int64_t elements = 0;
  const int64_t limit = largest_bytes / view.element_bytes;
  require(!__builtin_mul_overflow(count - 1, stride, &elements) && elements <= limit &&
              elements >= -limit,
          view.name, " spans more than any memory holds; check its shape and strides");
  return elements * view.element_bytes;
}

Extent extent_of(const Dense &view) {
  if (view.rows == 0 || view.columns == 0) return {};
  const int64_t down = reach(view, view.rows, view.row_stride);
  const int64_t across = reach(view, view.columns, view.column_stride);
  const Extent first =
      array_extent(view.data, 1, view.element_bytes, core::type_alignment(view.type), view.name);
  const int64_t before = std::min<int64_t>(down, 0) + std::min<int64_t>(across, 0);
  require(static_cast<uintptr_t>(-before) < reinterpret_cast<uintptr_t>(view.data), view.name,
          " reaches below address zero; check its strides");
  return {first.begin + before,
          first.end + std::max<int64_t>(down, 0) + std::max<int64_t>(across, 0)};
}

// The view lies within windows of this many bytes, which start at extent.begin and repeat every
// `period` bytes.
int64_t window_bytes(const Dense &view, int64_t period) {
  int64_t bytes = view.element_bytes;
  for (const auto &[count, stride] :
       {std::pair{view.rows, view.row_stride}, std::pair{view.columns, view.column_stride}}) {
    const int64_t step = std::abs(stride) * view.element_bytes;
    if (step % period != 0) bytes += (count - 1) * step;
  }
  return bytes;
}

}  // namespace

Dense read_dense(const spla_dense *given, int32_t default_type, const char *name) {
  const spla_dense dense = read_struct(given, name);
  require_flags(dense.flags, SPLA_DENSE_CONTIGUOUS, name);
  require_enumerator(dense.memory, SPLA_MEMORY_DEVICE, name, ".memory", "SPLA_MEMORY_*");
  require_not_negative(dense.rows, name, ".rows");
  require_not_negative(dense.columns, name, ".columns");
  const bool packed = (dense.flags & SPLA_DENSE_CONTIGUOUS) != 0;
  Dense view;
  view.name = name;
  view.data = static_cast<char *>(dense.data);
  view.type = resolve_type(dense.type, default_type, name, ".type");
  view.memory = dense.memory;
  view.rows = dense.rows;
  view.columns = dense.columns;
  if (dense.rows > 1) view.row_stride = packed ? dense.columns : dense.row_stride;
  if (dense.columns > 1) view.column_stride = packed ? 1 : dense.column_stride;
  view.element_bytes = core::type_bytes(view.type);
  view.extent = extent_of(view);
  return view;
}

Dense read_host_dense(core::Context &context, const spla_dense *given, int32_t default_type,
                      const char *name) {
  const Dense view = read_dense(given, default_type, name);
  require(view.memory != SPLA_MEMORY_DEVICE, name,
          " must be in host memory for this call; copy it with spla_copy");
  require_memory(context, view.extent, SPLA_MEMORY_HOST, name, nullptr);
  return view;
}

void require_shape(const Dense &view, int32_t type, int64_t rows, int64_t columns) {
  require(view.type == type, view.name, ".type is ", core::type_name(view.type), " but must be ",
          core::type_name(type), ", like the matrix; convert one of them");
  require(view.rows == rows && view.columns == columns, view.name, " is ", view.rows, " x ",
          view.columns, " but must be ", rows, " x ", columns,
          "; check its rows and columns (a vector has one column) and the operation");
}

void require_distinct_elements(const Dense &view) {
  if (view.extent.empty()) return;
  const int64_t down = std::abs(view.row_stride);
  const int64_t across = std::abs(view.column_stride);
  bool repeats = (view.rows > 1 && down == 0) || (view.columns > 1 && across == 0);
  if (down != 0 && across != 0) {
    const int64_t common = std::gcd(down, across);
    repeats = across / common < view.rows && down / common < view.columns;
  }
  require(!repeats, view.name,
          " is written, but its strides give two elements one address; set row_stride and "
          "column_stride, or SPLA_DENSE_CONTIGUOUS");
}

bool same_elements(const Dense &a, const Dense &b) {
  return a.data == b.data && a.row_stride == b.row_stride && a.column_stride == b.column_stride;
}

bool may_overlap(const Dense &a, const Dense &b) {
  if (!overlap(a.extent, b.extent)) return false;
  for (const int64_t a_stride : {a.row_stride, a.column_stride}) {
    for (const int64_t b_stride : {b.row_stride, b.column_stride}) {
      const int64_t period = std::gcd(a_stride * a.element_bytes, b_stride * b.element_bytes);
      if (period == 0) continue;
      const int64_t shift = ((b.extent.begin - a.extent.begin) % period + period) % period;
      if (window_bytes(a, period) <= shift && shift + window_bytes(b, period) <= period) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace libspla::capi
