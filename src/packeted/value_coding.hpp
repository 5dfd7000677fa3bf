// Exact compression of a plan's values.
#pragma once

#include "plan/storage.hpp"
#include "steps/runner.hpp"

namespace libspla::core {

class ValueCoding {
 public:
  // Takes the shortest code that holds every value of the matrix. Until then the code is plain.
  void compress(const Runner &runner, const UntypedValues &values, const OrderedRows &matrix);

  ValueCode code() const { return code_; }
  // For people. Empty if the code is plain.
  std::string describe() const;

  // Sets the view's fields for values.
  void fill(PacketedView &view, int32_t type, Storage &storage) const;

  // The array of values for slots with these sources, unless the code is `single`. Blocks.
  void *store(const Runner &runner, const UntypedValues &values, IndexArray map, int64_t slots,
              Storage &storage) const;

 private:
  ValueCode code_ = ValueCode::plain;
  std::vector<ValueBits> distinct_;  // sorted
};

}  // namespace libspla::core
