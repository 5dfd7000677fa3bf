// Exact compression of the values in a CPU's packets.
#pragma once

#include <span>
#include <string>

#include "cpu/packets/layout.hpp"
#include "formats/value_source.hpp"
#include "support/thread_pool.hpp"

namespace libspla::core::cpu {

// Up to dictionary_places values, told apart by their bits.
class SmallDictionary {
 public:
  // False if it is full.
  bool insert(uint64_t bits);
  // The value must be there.
  uint8_t code_of(uint64_t bits) const { return codes_[place_of(bits)] - 1; }
  std::span<const uint64_t> values() const { return {values_.data(), count_}; }

 private:
  size_t place_of(uint64_t bits) const {
    size_t place = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL >> 56;
    while (codes_[place] != 0 && keys_[place] != bits) place = (place + 1) % keys_.size();
    return place;
  }

  std::array<uint64_t, 256> keys_{};
  std::array<uint8_t, 256> codes_{};  // counted from 1
  std::array<uint64_t, dictionary_places> values_{};
  size_t count_ = 0;
};

class PackedValues {
 public:
  // Plain. `source` has the caller's array, whose entries `matrix` names.
  PackedValues(const OrderedRows &matrix, ValueSource source, int32_t type)
      : matrix_(matrix), source_(source), type_(type) {}

  // Takes the shortest code that holds every value. Only f32 and f64 have any.
  void compress(ThreadPool &pool);

  ValueCode code() const { return code_; }
  // For people. Empty if the code is plain.
  std::string describe() const;
  // dictionary_places values of the type.
  std::vector<char> dictionary() const;

  // Place first + i gets the matrix's entry first + order[i].
  void store(void *stored, int64_t first, std::span<const uint32_t> order) const;

 private:
  template <class T>
  void survey(ThreadPool &pool);
  template <class T, class Use>
  void with_reader(const Use &use) const;

  OrderedRows matrix_;
  ValueSource source_;
  int32_t type_;
  ValueCode code_ = ValueCode::plain;
  SmallDictionary distinct_;
};

}  // namespace libspla::core::cpu
