#include "plan/choose_format.hpp"

#include <algorithm>

#include "spla.h"

namespace libspla::core {
namespace {

// The products after which packets have repaid their planning, from times on an H100 and an EPYC.
// Where the matrix has to be sorted, either format pays that as well.
double break_even_calls(const FormatQuestion &question) {
  if (!question.on_gpu) return 30;
  const auto entries = static_cast<double>(question.entries);
  if (question.dense_columns > 1) {
    const double row_bytes =
        static_cast<double>(question.dense_columns) * static_cast<double>(question.value_bytes);
    return (2e-3 + entries * 2.5e-10) / (1e-6 + entries * (4e-12 + row_bytes * 3e-14));
  }
  const double planning_seconds = 8e-4 + entries * 3e-10;
  const double seconds_saved = 3e-7 + entries * 1.7e-12;
  return planning_seconds / seconds_saved;
}

}  // namespace

FormatChoice choose_format(const FormatQuestion &question) {
  if (question.block_size > 0) return {SPLA_FORMAT_BSR, "the matrix comes in blocks"};
  if (!question.on_gpu && !question.cpu_has_vector_kernels)
    return {SPLA_FORMAT_CSR, "the fastest format on a CPU for this type"};
  if (!question.on_gpu && question.dense_columns > 1)
    return {SPLA_FORMAT_CSR, "the fastest format on a CPU for several columns"};
  if (question.entries == 0) return {SPLA_FORMAT_CSR, "there are no entries to pack"};
  if (question.dense_columns > 1 && question.rows > 4 * question.entries) {
    return {SPLA_FORMAT_CSR, "most rows are empty"};
  }
  if (question.external_values && question.csr_in_place) {
    return {SPLA_FORMAT_CSR, "it reads external values in place"};
  }
  if (question.expected_calls != 0 &&
      static_cast<double>(question.expected_calls) < break_even_calls(question)) {
    return {SPLA_FORMAT_CSR, "too few calls are expected to repay packing"};
  }
  if (question.max_bytes != 0 && question.max_bytes < question.entries * question.value_bytes) {
    return {SPLA_FORMAT_CSR, "packets would not fit max_bytes"};
  }
  return {SPLA_FORMAT_PACKETED, question.on_gpu ? "the fastest format on a GPU over many calls"
                                                : "the fastest format on a CPU over many calls"};
}

int64_t most_packeted_bytes(int64_t rows, int64_t entries, int64_t value_bytes) {
  constexpr int64_t too_few_to_count = 64 << 10;
  const int64_t csr_bytes = (rows + 1) * 4 + entries * (4 + value_bytes);
  return std::max(too_few_to_count, csr_bytes + csr_bytes * 15 / 100);
}

}  // namespace libspla::core
