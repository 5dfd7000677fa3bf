#include "plan/choose_format.hpp"

#include "spla.h"

namespace libspla::core {
namespace {

// Products after which packets have repaid their planning on the host. They repay it sooner where
// csr would have to sort and upload the matrix too.
constexpr int64_t break_even_in_place = 10000;
constexpr int64_t break_even_copied = 2000;

}  // namespace

FormatChoice choose_format(const FormatQuestion &question) {
  if (!question.on_gpu) return {SPLA_FORMAT_CSR, "the fastest format on a CPU"};
  if (question.entries == 0) return {SPLA_FORMAT_CSR, "there are no entries to pack"};
  if (question.external_values && question.csr_in_place) {
    return {SPLA_FORMAT_CSR, "it reads external values in place"};
  }
  const int64_t break_even = question.csr_in_place ? break_even_in_place : break_even_copied;
  if (question.expected_calls != 0 && question.expected_calls < break_even) {
    return {SPLA_FORMAT_CSR, "too few calls are expected to repay packing"};
  }
  if (question.max_bytes != 0 && question.max_bytes < question.entries * question.value_bytes) {
    return {SPLA_FORMAT_CSR, "packets would not fit max_bytes"};
  }
  return {SPLA_FORMAT_PACKETED, "the fastest format on a GPU over many calls"};
}

}  // namespace libspla::core
