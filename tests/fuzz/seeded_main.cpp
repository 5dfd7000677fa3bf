// usage: fuzz_TARGET RUNS [FILE...]. Stands in for libFuzzer with any compiler: it runs the files,
// then seeded variations of them, or of random bytes if there are none.
#include <fstream>
#include <iterator>
#include <random>
#include <vector>

#include "target.hpp"

int main(int argc, char **argv) {
  using Bytes = std::vector<uint8_t>;
  REQUIRE(argc >= 2);
  std::vector<Bytes> seeds;
  for (int index = 2; index < argc; ++index) {
    std::ifstream file(argv[index], std::ios::binary);
    REQUIRE(file.is_open());
    const Bytes &seed =
        seeds.emplace_back(std::istreambuf_iterator(file), std::istreambuf_iterator<char>());
    LLVMFuzzerTestOneInput(seed.data(), seed.size());
  }
  std::mt19937 random(1);
  for (long runs = std::atol(argv[1]); runs > 0; --runs) {
    Bytes input(1 + random() % 1000);
    for (uint8_t &byte : input) byte = static_cast<uint8_t>(random());
    if (!seeds.empty()) input = seeds[random() % seeds.size()];
    for (auto changes = 1 + random() % 3; changes > 0 && !input.empty(); --changes) {
      const auto place = input.begin() + static_cast<long>(random() % input.size());
      const uint8_t other = input[random() % input.size()];
      switch (random() % 4) {
        case 0: input.erase(place); break;
        case 1: input.insert(place, other); break;
        case 2: *place = other; break;
        default: *place = static_cast<uint8_t>(random());
      }
    }
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
}
