// A checked dense view.
#pragma once

#include "capi/memory.hpp"

namespace libspla::capi {

struct Dense {
  const char *name = "";
  char *data = nullptr;
  int32_t type = SPLA_TYPE_F64;
  int32_t memory = SPLA_MEMORY_DEFAULT;
  int64_t rows = 0, columns = 0;
  int64_t row_stride = 0, column_stride = 0;  // 0 along an axis of one element
  int64_t element_bytes = 0;
  Extent extent;

  // In elements from `data`.
  int64_t offset(int64_t row, int64_t column) const {
    return row * row_stride + column * column_stride;
  }
  char *column(int64_t index) const {
    return extent.empty() ? nullptr : data + offset(0, index) * element_bytes;
  }
};

// Checks all but where the data is.
Dense read_dense(const spla_dense *given, int32_t default_type, const char *name);

// For calls that take host memory alone, where the default means the host.
Dense read_host_dense(core::Context &context, const spla_dense *given, int32_t default_type,
                      const char *name);

void require_shape(const Dense &view, int32_t type, int64_t rows, int64_t columns);

// Refuses an output in which two elements share an address.
void require_distinct_elements(const Dense &view);

bool same_elements(const Dense &a, const Dense &b);

// False for views that interleave without touching, such as two columns of one array. Where that
// is not plain from the strides, true.
bool may_overlap(const Dense &a, const Dense &b);

}  // namespace libspla::capi
