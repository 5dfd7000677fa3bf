// A dense operand in a back end's memory. Whatever lies between its elements, and around those of
// an output, is NaN, and must stay so.
#pragma once

#include "backend.hpp"

namespace conformance {

struct Placement {
  int64_t width = 1;
  int64_t row_stride = 1;
  int64_t column_stride = 0;
  uint32_t flags = 0;
  int32_t memory = SPLA_MEMORY_DEFAULT;
  bool barely_aligned = false;
  int64_t batches = 1;
  int64_t batch_stride = 0;

  // Batches that lie one after another, with a gap, if each has this many rows.
  Placement in_batches(int64_t count, int64_t rows) const;
};

inline Placement row_major(int64_t width) { return {width, width, 1}; }
inline Placement column_major(int64_t width, int64_t rows) { return {width, 1, rows + 1}; }

// Values go in and come out column after column, and batch after batch.
class Dense {
 public:
  static Dense input(Backend &backend, int32_t type, int64_t rows, const Scalars &values,
                     const Placement &placement = {});

  // With no values it holds NaN.
  static Dense output(Backend &backend, int32_t type, int64_t rows, const Scalars &values = {},
                      const Placement &placement = {});

  void *data() const { return view_.data; }
  const spla_dense *view() const { return &view_; }

  // A view of one column; the placement must not have SPLA_DENSE_CONTIGUOUS.
  spla_dense column(int64_t index) const;

  Scalars read() const;
  // The values of one batch; a view with one batch gives it for any index.
  Scalars batch(int64_t index) const;
  Bytes bits() const { return buffer_.read(); }
  void write(const Scalars &values);
  bool is_unchanged() const { return buffer_.is_unchanged(); }

 private:
  Dense(Backend &backend, int32_t type, int64_t rows, const Scalars &values,
        const Placement &placement, size_t guard_bytes);

  // Where each element lies in the buffer.
  struct Positions {
    Positions(int64_t element_bytes, int64_t rows, const Placement &placement, size_t guard_bytes);
    std::vector<size_t> elements;
    size_t buffer_bytes = 0;
  };

  Bytes image_of(const Scalars &values) const;

  spla_dense view_;
  Positions positions_;
  Buffer buffer_;
};

}  // namespace conformance
