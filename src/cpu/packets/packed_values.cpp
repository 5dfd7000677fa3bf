#include "cpu/packets/packed_values.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <mutex>

#include "packeted/describe.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

template <class T>
uint64_t bits_of(T value) {
  return std::bit_cast<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>(value);
}

// Not as a subnormal one, which a caller may have the processor read as zero.
bool fits_float(double value) {
  return bits_of(value) << 1 == 0 || (static_cast<float>(value) == value &&
                                      std::abs(value) >= std::numeric_limits<float>::min());
}

}  // namespace

bool SmallDictionary::insert(uint64_t bits) {
  const size_t place = place_of(bits);
  if (codes_[place] != 0) return true;
  if (count_ == values_.size()) return false;
  keys_[place] = values_[count_++] = bits;
  codes_[place] = static_cast<uint8_t>(count_);
  return true;
}

// Calls use(read), where read(k) is the value of the matrix's entry k.
template <class T, class Use>
void PackedValues::with_reader(const Use &use) const {
  if (matrix_.sources.data == nullptr && source_.values != nullptr && !source_.conjugate) {
    use([values = static_cast<const T *>(source_.values)](int64_t k) { return values[k]; });
  } else {
    use([matrix = matrix_, source = source_](int64_t k) { return source.at<T>(matrix.source(k)); });
  }
}

void PackedValues::compress(ThreadPool &pool) {
  if (type_ == SPLA_TYPE_F32) survey<float>(pool);
  if (type_ == SPLA_TYPE_F64) survey<double>(pool);
}

template <class T>
void PackedValues::survey(ThreadPool &pool) {
  // Values that stay in a core's own cache are quicker to read than to decode.
  const bool is_large = matrix_.entries * int64_t{sizeof(T)} > cached_bytes;
  std::atomic<bool> too_many = false;
  std::atomic<bool> too_precise = sizeof(T) == sizeof(float) || !is_large;
  std::mutex mutex;
  with_reader<T>([&](const auto read) {
    pool.run_ranges(matrix_.entries, loop_grain, [&](int64_t begin, int64_t end) {
      if (too_many) return;
      SmallDictionary own;
      bool fits = own.insert(bits_of(read(begin)));
      uint64_t differences = 0;
      const uint64_t first = bits_of(read(begin));
      for (int64_t k = begin; k < end; ++k) differences |= bits_of(read(k)) ^ first;
      for (int64_t k = begin; k < end && fits && differences != 0; ++k)
        fits = is_large && own.insert(bits_of(read(k)));
      const std::lock_guard lock(mutex);
      for (const uint64_t bits : own.values()) fits = fits && distinct_.insert(bits);
      if (!fits) too_many = true;
    });
    pool.run_ranges(too_many ? matrix_.entries : 0, loop_grain, [&](int64_t begin, int64_t end) {
      for (int64_t k = begin; k < end && !too_precise.load(std::memory_order_relaxed); ++k) {
        if (!fits_float(read(k))) too_precise = true;
      }
    });
  });
  if (too_many) {
    code_ = too_precise ? ValueCode::plain : ValueCode::narrow;
  } else if (distinct_.values().size() == 1) {
    code_ = ValueCode::single;
  } else if (is_large) {
    code_ = ValueCode::dictionary;
  }
}

std::string PackedValues::describe() const {
  return describe_code(code_, distinct_.values().size());
}

std::vector<char> PackedValues::dictionary() const {
  const int64_t bytes = type_bytes(type_);
  std::vector<char> table(dictionary_places * bytes);
  char *next = table.data();
  for (const uint64_t bits : distinct_.values()) {
    const auto low = static_cast<uint32_t>(bits);
    std::memcpy(next, bytes == sizeof low ? static_cast<const void *>(&low) : &bits, bytes);
    next += bytes;
  }
  return table;
}

void PackedValues::store(void *stored, int64_t first, std::span<const uint32_t> order) const {
  visit_type(type_, [&]<class T>(T) {
    with_reader<T>([&](const auto read) {
      const auto write = [&](const auto &encode) {
        auto *next = static_cast<decltype(encode(T{})) *>(stored) + first;
        for (const uint32_t entry : order) *next++ = encode(read(first + entry));
      };
      if (code_ == ValueCode::plain) write([](T value) { return value; });
      if constexpr (std::is_floating_point_v<T>) {
        if (code_ == ValueCode::narrow) write([](T value) { return static_cast<float>(value); });
        if (code_ == ValueCode::dictionary)
          write([&](T value) { return distinct_.code_of(bits_of(value)); });
      }
    });
  });
}

}  // namespace libspla::core::cpu
