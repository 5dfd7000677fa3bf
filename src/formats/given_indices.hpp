// The rows and columns of a matrix's entries, brought to where the steps run.
#pragma once

#include <array>
#include <optional>

#include "steps/runner.hpp"

namespace libspla::core {

// The marks by which steps find an entry's line from offsets.
class MarkedLines {
 public:
  MarkedLines(const Runner &runner, const CsrView &lines);

  EntryIndices view() const { return {{}, offsets_, marks_.data()}; }

 private:
  IndexArray offsets_;
  Temporary<int32_t> marks_;
};

// Writes each entry's row. Blocks.
void expand_rows(const Runner &runner, const CsrView &matrix, int32_t *rows);

// Whether no index is less than the one before it in its row. Blocks.
bool is_ordered(const Runner &runner, const CsrView &matrix);

// Of op(A). A stored triangle is taken as it is.
enum class Side { row, column };

// Host arrays are uploaded when they are first asked for.
class GivenIndices {
 public:
  GivenIndices(const Runner &runner, Backend &host, const SparseView &given, bool transpose);

  // Whether the matrix has offsets for this side, and not an index for each entry.
  bool has_offsets(Side side) const { return indices_of(side).data == nullptr; }
  // Whether the side never falls from one entry to the next. Uploads nothing.
  bool ascends(Side side) const;

  // The side's offsets or indices. Like `entries`, it holds until `release`.
  IndexArray array(Side side);
  EntryIndices entries(Side side);

  // What both sides take at once, beyond the matrix's own arrays.
  int64_t bytes() const;
  void release(Side side) { held(side) = {}; }

 private:
  struct Held {
    TemporaryIndices upload;
    IndexArray array;
    std::optional<MarkedLines> lines;
  };

  Held &held(Side side) { return held_[static_cast<size_t>(side)]; }
  IndexArray indices_of(Side side) const {
    return (side == Side::row) != transpose_ ? given_.row_indices : given_.column_indices;
  }
  bool must_upload() const { return !given_.on_device && &runner_.backend() != &host_; }

  const Runner &runner_;
  Backend &host_;
  SparseView given_;
  bool transpose_;
  Array<int32_t> expanded_;
  std::array<Held, 2> held_;
};

}  // namespace libspla::core
