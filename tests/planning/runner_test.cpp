// The scan and the sort that steps are put together with.
#include <numeric>
#include <random>

#include "small_gpu.hpp"
#include "support/catch.hpp"

namespace planning {
namespace {

TEST_CASE("a scan gives the sum before each number, on each level of tiles") {
  SmallGpu gpu;
  const Runner runner(gpu.backend(), nullptr);
  std::mt19937_64 random(1);
  for (const int64_t count : {int64_t{1}, int64_t{2}, scan_tile - 1, scan_tile, scan_tile + 1,
                              3 * scan_tile, scan_tile * scan_tile + 1}) {
    INFO(count << " numbers");
    std::vector<int64_t> numbers(count);
    for (int64_t &number : numbers) number = static_cast<int64_t>(random() >> 28);
    const auto shared = runner.upload(numbers);
    std::exclusive_scan(numbers.begin(), numbers.end(), numbers.begin(), int64_t{0});
    CHECK(runner.scan(shared) == numbers.back());
    CHECK((runner.download(shared) == numbers));
  }
  CHECK(gpu.live_bytes() == 0);
}

TEST_CASE("a sort is stable, and looks only at its bits and its count") {
  SmallGpu gpu;
  const Runner runner(gpu.backend(), nullptr);
  std::mt19937_64 random(2);
  constexpr std::pair<int, int> ranges[] = {{0, 64}, {32, 64}, {7, 7}, {63, 64}, {5, 16}, {5, 17}};
  for (const int64_t count : {0, 1, 2, 5000}) {
    for (const auto &[first_bit, end_bit] : ranges) {
      INFO(count << " keys, bits " << first_bit << " to " << end_bit);
      std::vector<uint64_t> expected(count + 3);
      for (uint64_t &key : expected) key = random();
      auto keys = runner.upload(expected);
      Temporary<uint64_t> spare(runner, keys.size());
      runner.sort(keys, spare, count, first_bit, end_bit);

      const uint64_t mask = UINT64_MAX >> (64 - end_bit) >> first_bit << first_bit;
      expected.resize(count);
      std::stable_sort(expected.begin(), expected.end(),
                       [&](uint64_t a, uint64_t b) { return (a & mask) < (b & mask); });
      CHECK((runner.download(keys.data(), count) == expected));
    }
  }
}

TEST_CASE("pairs are sorted stably, with numbers of either width") {
  SmallGpu gpu;
  std::mt19937 random(3);
  constexpr int64_t count = 5000;
  const bool wide = GENERATE(false, true);
  const int bits = GENERATE(1, 11, 12, 31);
  std::vector<std::pair<int32_t, int64_t>> expected;
  std::vector<int32_t> keys(2 * count);
  std::vector<int64_t> numbers(2 * count);
  const Pairs pairs{keys.data(), {numbers.data(), wide}};
  for (int64_t k = 0; k < count; ++k) {
    expected.emplace_back(static_cast<int32_t>(random() >> (32 - bits)), -(wide ? k << 30 : k));
    keys[k] = expected[k].first;
    pairs.numbers.store(k, expected[k].second);
  }
  const Pairs sorted = gpu.backend().sort_pairs(pairs, {&keys[count], {&numbers[count], wide}},
                                                count, bits, nullptr);
  std::stable_sort(expected.begin(), expected.end(),
                   [](const auto &a, const auto &b) { return a.first < b.first; });
  std::vector<std::pair<int32_t, int64_t>> found(count);
  for (int64_t k = 0; k < count; ++k) found[k] = {sorted.keys[k], sorted.numbers.view().raw(k)};
  CHECK((found == expected));
}

}  // namespace
}  // namespace planning
