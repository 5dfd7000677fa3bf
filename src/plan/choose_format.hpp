// What `auto` means: a pure function, so that the same request always gives the same bits.
#pragma once

#include <cstdint>

namespace libspla::core {

struct FormatQuestion {
  bool on_gpu = false;
  bool csr_in_place = false;  // the csr format could use the matrix's arrays as they are
  bool external_values = false;
  bool cpu_has_vector_kernels = true;  // for the type
  int64_t dense_columns = 0;           // 0: one
  int64_t rows = 0, entries = 0, value_bytes = 8;
  int64_t expected_calls = 0;  // 0: many
  int64_t max_bytes = 0;       // 0: no cap
  int64_t block_size = 0;      // the elements of a BSR matrix's block; 0 for other layouts
};

struct FormatChoice {
  int32_t format;
  const char *why;
};

FormatChoice choose_format(const FormatQuestion &question);

// Packets that take more, through padding, give way to csr. A few kilobytes do not count.
int64_t most_packeted_bytes(int64_t rows, int64_t entries, int64_t value_bytes);

}  // namespace libspla::core
