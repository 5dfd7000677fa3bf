// Lays out the bundles of rows in a given order.
#pragma once

#include "plan/storage.hpp"
#include "steps/runner.hpp"

namespace libspla::core {

class BundleSlices {
 public:
  // Cuts the bundles into pieces, and measures those.
  BundleSlices(const Runner &runner, const Bundles &bundles);

  int64_t pieces() const { return pieces_; }
  // Of all streams, before padding.
  int64_t used_words() const { return used_words_; }

  // Sorts the pieces into slices. With no window given, it takes the least that needs little
  // padding. Returns the words.
  int64_t arrange(int64_t window);

  // `map` has a slot for each row of each word, those that are read ahead included.
  void fill(int64_t warp_steps, BundleView &view, Storage &storage, IndexTarget map) const;

 private:
  void sort_pieces(int64_t window);
  void cut_blocks(int64_t warp_steps, BundleView &view, Storage &storage) const;
  Temporary<int64_t> list_split_rows(BundleView &view, Storage &storage) const;

  const Runner &runner_;
  Bundles bundles_;
  Temporary<int64_t> first_pieces_, first_steps_;
  Temporary<PieceShape> shapes_;
  Temporary<uint64_t> keys_;
  int64_t pieces_ = 0, slices_ = 0, used_words_ = 0, steps_ = 0;
};

}  // namespace libspla::core
