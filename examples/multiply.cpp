// y = A x and then A^T y from C++17, on a GPU if one works and otherwise on the CPU.
#include <cstdlib>
#include <iostream>
#include <spla.hpp>
#include <vector>

namespace {

void print(const char *name, const std::vector<double> &vector) {
  std::cout << name << " =";
  for (double element : vector) std::cout << ' ' << element;
  std::cout << '\n';
}

}  // namespace

int main() try {
  //     | 1 0 2 0 |
  // A = | 0 3 0 0 |
  //     | 4 0 5 6 |
  const std::vector<int32_t> offsets{0, 2, 3, 6};
  const std::vector<int32_t> columns{0, 2, 1, 0, 2, 3};
  const std::vector<double> values{1, 2, 3, 4, 5, 6};

  const libspla::Context context(SPLA_DEVICE_AUTO);
  std::cout << "device: " << context.info().name << " (" << context.info().reason << ")\n";
  const auto matrix = libspla::Matrix::from_csr(
      context, libspla::csr_view(3, 4, 6, offsets.data(), columns.data(), values.data()));

  // Buffers live where the context computes.
  const libspla::Buffer<double> x(context, std::vector<double>{1, 10, 100, 1000});
  libspla::Buffer<double> y(context, 3);
  libspla::Plan plain(matrix);
  plain.spmv(1.0, x.data(), 0.0, y.data());

  auto options = libspla::sized<spla_plan_options>();
  options.operation = SPLA_OPERATION_TRANSPOSE;
  libspla::Buffer<double> z(context, 4);
  libspla::Plan transposed(matrix, options);
  transposed.spmv(1.0, y.data(), 0.0, z.data());

  print("y", y.to_host());
  print("A^T y", z.to_host());
  const bool right = y.to_host() == std::vector<double>{201, 30, 6504} &&
                     z.to_host() == std::vector<double>{26217, 90, 32922, 39024};
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const libspla::Error &error) {
  std::cerr << spla_status_name(error.status()) << ": " << error.what() << '\n';
  return EXIT_FAILURE;
}
