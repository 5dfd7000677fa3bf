// The manual's example of spla.hpp.
#include <iostream>
#include <spla.hpp>
#include <vector>

int main() try {
  const int32_t m = 2, n = 3, nnz = 3, offsets[] = {0, 2, 3}, columns[] = {0, 2, 1};
  const double values[] = {1, 2, 4};
#include "interface_1.cpp"
  return row_sums == std::vector<double>{3, 4} ? 0 : 1;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
