// The rows of op(A), sorted by steps: how a GPU starts a plan.
//
// Each entry, and each mirror image of one, is listed as its source (see value_source.hpp). A
// stable sort by row orders the list, after one by column unless the caller's order makes that
// needless. The array of keys then takes the columns.
//
// The sort keeps within twice the bytes of op(A) as CSR. Where that is tight it sorts two halves
// and merges them, and uploads host arrays again rather than keep them.
#pragma once

#include "formats/given_indices.hpp"
#include "plan/storage.hpp"

namespace libspla::core {

class OrderedCopy {
 public:
  // What is in order already is used in place. With `csr_storage`, the caller is making a copy as
  // CSR: sorted columns are put there, and the sort may also use as much as that copy will take.
  OrderedCopy(const Runner &runner, Backend &host, const SparseView &given, bool transpose,
              Storage *csr_storage = nullptr);

  const OrderedRows &rows() const { return rows_; }
  // Whether the columns are an array that the sort made.
  bool was_sorted() const { return keys_ != nullptr; }

 private:
  bool use_in_place();
  void sort(bool columns_first, Storage *csr_storage);
  void list_mirrored();
  void write_keys(Side side);
  void sort_by(Side side);
  void sort_whole(Side side, int bits);
  void sort_halves(Side side, int bits);
  void find_offsets(const SortedRuns &row_numbers);
  TemporaryIndices make_sources(int64_t count) const { return {runner_, count, given_.entries}; }
  bool is_mirrored() const { return given_.symmetry != SPLA_SYMMETRY_GENERAL; }

  const Runner &runner_;
  SparseView given_;
  GivenIndices indices_;
  OrderedRows rows_;
  TemporaryIndices offsets_, sources_;
  Temporary<int32_t> own_keys_;
  int32_t *keys_ = nullptr;
  bool sources_are_listed_ = false;
  bool keeps_indices_ = true;
  bool sorts_halves_ = false;
};

}  // namespace libspla::core
