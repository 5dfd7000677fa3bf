#include "capi/dense.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "capi/structs.hpp"

namespace libspla::capi {
namespace {

using core::require;

struct Axis {
  int64_t count, stride;
};

std::array<Axis, 3> axes_of(const Dense &view) {
  return {{{view.rows, view.row_stride},
           {view.columns, view.column_stride},
           {view.batches, view.batch_stride}}};
}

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
  int64_t before = 0, after = 0;
  const auto add = [&](int64_t count, int64_t stride) {
    if (stride > 0) after += reach(view, count, stride);
    if (stride < 0) before += reach(view, count, stride);
  };
  add(view.rows, view.row_stride);
  add(view.columns, view.column_stride);
  add(view.batches, view.batch_stride);
  const Extent first =
      array_extent(view.data, 1, view.element_bytes, core::type_alignment(view.type), view.name);
  require(static_cast<uintptr_t>(-before) < reinterpret_cast<uintptr_t>(view.data), view.name,
          " reaches below address zero; check its strides");
  return {first.begin + before, first.end + after};
}

// Whether two elements of a plane share an address. The strides are not negative.
bool repeats(Axis down, Axis across) {
  if (down.stride == 0 || across.stride == 0) {
    return (down.count > 1 && down.stride == 0) || (across.count > 1 && across.stride == 0);
  }
  const int64_t common = std::gcd(down.stride, across.stride);
  return across.stride / common < down.count && down.stride / common < across.count;
}

// With three axes an exact answer needs a search, so the outermost must step over the other two.
bool batches_may_repeat(const Dense &view) {
  std::array<Axis, 3> axes = axes_of(view);
  for (Axis &axis : axes) axis.stride = std::abs(axis.stride);
  std::ranges::sort(axes, {}, [](Axis axis) { return axis.count == 1 ? -1 : axis.stride; });
  const auto [inner, middle, outer] = axes;
  if (inner.count == 1) return repeats(middle, outer);
  return repeats(inner, middle) ||
         outer.stride <= (inner.count - 1) * inner.stride + (middle.count - 1) * middle.stride;
}

// The view lies within windows of this many bytes, which start at extent.begin and repeat every
// `period` bytes.
int64_t window_bytes(const Dense &view, int64_t period) {
  int64_t bytes = view.element_bytes;
  for (const auto &[count, stride] : axes_of(view)) {
    const int64_t step = std::abs(stride) * view.element_bytes;
    if (step % period != 0) bytes += (count - 1) * step;
  }
  return bytes;
}

}  // namespace

int32_t first_named_type(std::initializer_list<NamedView> views) {
  for (const auto &[view, name] : views) {
    const int32_t type = read_optional_struct(view, name).type;
    if (type == SPLA_TYPE_DEFAULT) continue;
    require(core::sum_type(resolve_type(type, type, name, ".type")) == type, name, ".type is ",
            core::type_name(type), " but must be f32, f64 or a complex type; convert it");
    return type;
  }
  return SPLA_TYPE_F64;
}

Dense read_batches(const spla_dense *given, int32_t default_type, const char *name) {
  const spla_dense dense = read_struct(given, name);
  require_flags(dense.flags, SPLA_DENSE_CONTIGUOUS, name);
  require_enumerator(dense.memory, SPLA_MEMORY_DEVICE, name, ".memory", "SPLA_MEMORY_*");
  require_not_negative(dense.rows, name, ".rows");
  require_not_negative(dense.columns, name, ".columns");
  require_not_negative(dense.batches, name, ".batches");
  const bool packed = (dense.flags & SPLA_DENSE_CONTIGUOUS) != 0;
  Dense view;
  view.name = name;
  view.data = static_cast<char *>(dense.data);
  view.type = resolve_type(dense.type, default_type, name, ".type");
  view.memory = dense.memory;
  view.rows = dense.rows;
  view.columns = dense.columns;
  view.batches = std::max<int64_t>(dense.batches, 1);
  view.element_bytes = core::type_bytes(view.type);
  if (dense.rows == 0 || dense.columns == 0) return view;
  if (dense.rows > 1) view.row_stride = packed ? dense.columns : dense.row_stride;
  if (dense.columns > 1) view.column_stride = packed ? 1 : dense.column_stride;
  if (dense.batches > 1) {
    view.batch_stride = dense.batch_stride;
    // An overflow here is refused by the extent, for the rows.
    if (packed)
      static_cast<void>(__builtin_mul_overflow(dense.rows, dense.columns, &view.batch_stride));
  }
  view.extent = extent_of(view);
  return view;
}

Dense read_dense(const spla_dense *given, int32_t default_type, const char *name) {
  const Dense view = read_batches(given, default_type, name);
  require(view.batches == 1, name, ".batches is ", view.batches,
          " but this call takes no batches; pass one batch");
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
  require(!repeats({view.rows, std::abs(view.row_stride)},
                   {view.columns, std::abs(view.column_stride)}),
          view.name,
          " is written, but its strides give two elements one address; set row_stride and "
          "column_stride, or SPLA_DENSE_CONTIGUOUS");
  require(view.batches == 1 || !batches_may_repeat(view), view.name,
          " is written, but its batches may overlap; set batch_stride so that the largest stride "
          "steps over the other two axes, or SPLA_DENSE_CONTIGUOUS");
}

bool same_elements(const Dense &a, const Dense &b) {
  return a.data == b.data && a.row_stride == b.row_stride && a.column_stride == b.column_stride &&
         a.batch_stride == b.batch_stride;
}

bool may_overlap(const Dense &a, const Dense &b) {
  if (!overlap(a.extent, b.extent)) return false;
  for (const int64_t a_stride : {a.row_stride, a.column_stride, a.batch_stride}) {
    for (const int64_t b_stride : {b.row_stride, b.column_stride, b.batch_stride}) {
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
