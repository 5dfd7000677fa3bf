// Planning steps on the CPU, where a team is one thread. See steps/step.hpp.
#include <array>
#include <numeric>

#include "cpu/kernels.hpp"
#include "steps/all_steps.hpp"

namespace libspla::core::cpu {
namespace {

struct Team {
  template <class Body>
  void for_each(int64_t count, const Body &body) const {
    for (int64_t i = 0; i < count; ++i) body(i);
  }

  template <class Body>
  void once(const Body &body) const {
    body();
  }

  template <class Value>
  int64_t sum(int64_t count, const Value &value) const {
    return scan(count, value, [](int64_t /*i*/, int64_t /*before*/) {});
  }

  template <class Value>
  int64_t min(int64_t count, const Value &value) const {
    int64_t least = INT64_MAX;
    for_each(count, [&](int64_t i) { least = std::min<int64_t>(least, value(i)); });
    return least;
  }

  template <class Value>
  int64_t max(int64_t count, const Value &value) const {
    int64_t greatest = INT64_MIN;
    for_each(count, [&](int64_t i) { greatest = std::max<int64_t>(greatest, value(i)); });
    return greatest;
  }

  template <class Value, class Use>
  int64_t scan(int64_t count, const Value &value, const Use &use) const {
    int64_t total = 0;
    for_each(count, [&](int64_t i) {
      const int64_t own = value(i);
      use(i, total);
      total += own;
    });
    return total;
  }

  template <class T, class Keep>
  int64_t keep_if(T *array, int64_t count, const Keep &keep) const {
    return std::remove_if(array, array + count, [&](const T &item) { return !keep(item); }) - array;
  }

  template <class T>
  void sort(T *array, int64_t count) const {
    std::sort(array, array + count);
  }
};

template <class Step>
void run_all(const Step &step, int64_t count, ThreadPool &pool) {
  if constexpr (TeamStep<Step>) {
    constexpr int64_t most_tasks = 4096;
    pool.run_ranges(count, divide_up(count, most_tasks), [&](int64_t begin, int64_t end) {
      Team team;
      typename Step::Shared shared{};
      for (int64_t index = begin; index < end; ++index) step(team, shared, index);
    });
  } else {
    pool.run_ranges(count, loop_grain, [&](int64_t begin, int64_t end) {
      for (int64_t index = begin; index < end; ++index) step(index);
    });
  }
}

template <class Items, class Key, class Move>
Items radix_sort(Items items, Items spare, int64_t count, int first_bit, int end_bit,
                 const Key &key, const Move &move) {
  constexpr int digit_bits = 11;
  for (int shift = first_bit; shift < end_bit; shift += digit_bits) {
    const uint64_t mask = (uint64_t{1} << std::min(digit_bits, end_bit - shift)) - 1;
    std::array<int64_t, 1 << digit_bits> places{};
    const auto place_for = [&](int64_t k) -> int64_t & {
      return places[static_cast<uint64_t>(key(items, k)) >> shift & mask];
    };
    for (int64_t k = 0; k < count; ++k) ++place_for(k);
    std::exclusive_scan(places.begin(), places.end(), places.begin(), int64_t{0});
    for (int64_t k = 0; k < count; ++k) move(items, k, spare, place_for(k)++);
    std::swap(items, spare);
  }
  return items;
}

}  // namespace

void run_step(const AnyStep &any, int64_t count, ThreadPool &pool) {
  std::visit([&](const auto &step) { run_all(step, count, pool); }, any.step);
}

uint64_t *sort_keys(uint64_t *keys, uint64_t *spare, int64_t count, int first_bit, int end_bit) {
  return radix_sort(
      keys, spare, count, first_bit, end_bit,
      [](const uint64_t *from, int64_t k) { return from[k]; },
      [](const uint64_t *from, int64_t k, uint64_t *to, int64_t place) { to[place] = from[k]; });
}

Pairs sort_pairs(Pairs pairs, Pairs spare, int64_t count, int bits) {
  return radix_sort(
      pairs, spare, count, 0, bits, [](const Pairs &from, int64_t k) { return from.keys[k]; },
      [](const Pairs &from, int64_t k, const Pairs &to, int64_t place) {
        to.keys[place] = from.keys[k];
        to.numbers.store(place, from.numbers.view().raw(k));
      });
}

}  // namespace libspla::core::cpu
