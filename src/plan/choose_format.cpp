#include "plan/choose_format.hpp"

#include "spla.h"

namespace libspla::core {
namespace {

// The products after which packets have repaid their planning on the host, from times on an H200
// with 16 host threads. They repay it sooner where csr would have to copy the matrix too.
double break_even_calls(const FormatQuestion &question) {
  const auto entries = static_cast<double>(question.entries);
  const double planning_seconds = 1e-3 + entries * (question.csr_in_place ? 6e-9 : 2e-9);
  const double seconds_saved = 3e-6 + entries * 2e-12;
  return planning_seconds / seconds_saved;
}

}  // namespace

FormatChoice choose_format(const FormatQuestion &question) {
  if (!question.on_gpu) return {SPLA_FORMAT_CSR, "the fastest format on a CPU"};
  if (question.entries == 0) return {SPLA_FORMAT_CSR, "there are no entries to pack"};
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
  return {SPLA_FORMAT_PACKETED, "the fastest format on a GPU over many calls"};
}

}  // namespace libspla::core
