// A plan sorts the entries where it computes, so their order and arrays change no bit of a result.
#include "harness/encodings.hpp"

namespace conformance {
namespace {

Bytes bits_from(const Case &test, const Sample &sample, const Storage &storage) {
  const Note note(storage.name());
  const Arrays arrays(test.backend, sample, test.type, storage);
  Bytes bits = checked_bits(test, test.plan_of(arrays.make_matrix().get()));
  EXPECT(arrays.are_unchanged());
  return bits;
}

// With a half type a GPU sorts in halves, and uploads host arrays more than once.
Scope mixed_both_ways() {
  return {.types = {SPLA_TYPE_COMPLEX64, SPLA_TYPE_F16},
          .operations = kBothWays,
          .tunings = {large("mixed")}};
}

TEST_CASE("shuffled entries with duplicates, from each layout and memory space", "[order]") {
  const Sample square = untidy(1500, 1500);
  for (const Sample &coarse :
       {untidy(1700, 1100), one_triangle(square, SPLA_SYMMETRY_HERMITIAN, Triangle::lower),
        one_triangle(square, SPLA_SYMMETRY_SKEW, Triangle::upper)}) {
    const Sample sample = with_values(coarse, random_values(coarse.entries(), 1));
    sweep(sample, mixed_both_ways(), [](const Case &test) {
      const Bytes bits = checked_bits(test, forced_plan(test));
      int32_t choice = 0;
      for (int32_t memory : test.backend.memory_spaces()) {
        for (int32_t layout : {SPLA_LAYOUT_CSR, SPLA_LAYOUT_CSC, SPLA_LAYOUT_COO}) {
          ++choice;
          const Storage storage{layout,         SPLA_SPARSE_BORROW, choice % 2,
                                choice / 2 % 2, choice % 2,         memory};
          EXPECT(bits_from(test, test.sample, storage) == bits);
        }
      }
    });
  }
}

TEST_CASE("one pair of entries out of order is noticed, wherever it is", "[order]") {
  const Sample sorted = uniform(200, 150'000, 50);
  Scope scope = mixed_both_ways();
  scope.operations = {SPLA_OPERATION_PLAIN};
  sweep(sorted, scope, [&](const Case &test) {
    const Bytes bits = checked_bits(test, forced_plan(test));
    for (int64_t k : {int64_t{1}, int64_t{4096}, sorted.entries() - 1}) {
      const Note note("entry " + std::to_string(k));
      Sample sample = sorted;
      std::swap(sample.column_indices[k - 1], sample.column_indices[k]);
      std::swap(sample.values[k - 1], sample.values[k]);
      EXPECT(bits_from(test, sample, {}) == bits);
    }
  });
}

}  // namespace
}  // namespace conformance
