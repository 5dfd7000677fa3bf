// Arrays in a back end's memory that live and die together.
#pragma once

#include <limits>
#include <vector>

#include "plan/backend.hpp"
#include "support/error.hpp"

namespace libspla::core {

// Told apart from a failed allocation, which must never steer a choice.
class OverBudget : public Error {
 public:
  explicit OverBudget(int64_t budget)
      : Error(SPLA_ERROR_OUT_OF_MEMORY,
              text("the plan needs more than options.max_bytes = ", budget,
                   "; raise it, or let SPLA_FORMAT_CSR work in place, on CSR arrays (CSC for a "
                   "transpose) where the context computes")) {}
};

class Storage {
 public:
  static constexpr int64_t no_budget = std::numeric_limits<int64_t>::max();

  // The arrays are allocated and filled on `stream`.
  Storage(Backend &backend, Stream stream, int64_t budget = no_budget)
      : backend_(backend), stream_(stream), budget_(budget) {}
  ~Storage() {
    for (void *array : arrays_) backend_.free_idle(array);
  }
  Storage(const Storage &) = delete;
  Storage &operator=(const Storage &) = delete;

  int64_t bytes() const { return bytes_; }
  int64_t room() const { return budget_ - bytes_; }
  Stream stream() const { return stream_; }

  // Null for no bytes.
  void *allocate(int64_t bytes) {
    if (bytes == 0) return nullptr;
    if (bytes > room()) throw OverBudget(budget_);
    arrays_.reserve(arrays_.size() + 1);
    arrays_.push_back(backend_.allocate(bytes, stream_));
    bytes_ += bytes;
    return arrays_.back();
  }

  template <class Element>
  Element *allocate_array(int64_t count) {
    return static_cast<Element *>(allocate(count * int64_t{sizeof(Element)}));
  }

  // 32 or 64 bits each, as the largest needs.
  IndexTarget allocate_indices(int64_t count, int64_t largest) {
    const bool wide = largest > INT32_MAX;
    return {allocate(count * (wide ? 8 : 4)), wide};
  }

  // Blocks, so the source may go at once.
  void *copy_of(const void *source, int64_t bytes) {
    void *array = allocate(bytes);
    backend_.copy(array, source, bytes, stream_);
    backend_.synchronize(stream_);
    return array;
  }

  template <class Vector>
  auto *copy_of(const Vector &source) {
    using Element = typename Vector::value_type;
    return static_cast<const Element *>(
        copy_of(source.data(), static_cast<int64_t>(source.size() * sizeof(Element))));
  }

 private:
  Backend &backend_;
  Stream stream_;
  int64_t budget_;
  int64_t bytes_ = 0;
  std::vector<void *> arrays_;
};

}  // namespace libspla::core
