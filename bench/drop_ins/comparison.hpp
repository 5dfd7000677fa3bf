// Times our call and NVIDIA's in turns, as plain calls on one stream, which is how old code makes
// them. So a figure has the host's time in it wherever the GPU would wait for that.
#pragma once

#include <cmath>
#include <complex>
#include <cstdio>
#include <map>

#include "bench/gpu/check_cuda.hpp"
#include "bench/timer.hpp"

namespace libspla::bench::drop_ins {

// Of cuSPARSE or cuBLAS.
template <class Status>
void check_nvidia(Status status) {
  if (status != 0) throw std::runtime_error("a call gave the status " + std::to_string(status));
}

template <class T>
void require_agreement(const Buffer<T> &ours, const Buffer<T> &theirs) {
  const std::vector<T> left = ours.to_host(), right = theirs.to_host();
  double error = 0, size = 0;
  for (size_t k = 0; k < left.size(); ++k) {
    error += std::norm(left[k] - right[k]);
    size += std::norm(right[k]);
  }
  const double epsilon = std::numeric_limits<decltype(std::abs(T{}))>::epsilon();
  if (!(std::sqrt(error / size) <= 1000 * epsilon)) throw std::runtime_error("the results differ");
}

class Comparison {
 public:
  using Call = std::function<void()>;

  explicit Comparison(const std::string &title) {
    std::printf("\n%-44s %10s %10s %12s  %s\n", title.c_str(), "ours, us", "NVIDIA, us",
                "ours/NVIDIA", "each until it returns, us");
  }

  // `restore` comes before each batch of calls, untimed, for those that overwrite their input.
  void add(
      const std::string &group, const std::string &name, const Call &ours, const Call &theirs,
      const Call &restore = [] {}) {
    constexpr int calls = 20;
    std::vector<double> seconds[2], on_host[2];
    for (int turn = 0; turn < 2 * replays; ++turn) {
      restore();
      check_cuda(cudaDeviceSynchronize(), "waiting");
      const double queued = seconds_for(turn % 2 == 0 ? ours : theirs, calls);
      const double waited =
          seconds_for([] { check_cuda(cudaDeviceSynchronize(), "running the calls"); });
      on_host[turn % 2].push_back(queued);
      seconds[turn % 2].push_back(queued + waited / calls);
    }
    const double own = median(seconds[0]), other = median(seconds[1]);
    ratios_[group].push_back(own / other);
    std::printf("%-15s %-28s %10.1f %10.1f %12.3f %8.1f %8.1f\n", group.c_str(), name.c_str(),
                own * 1e6, other * 1e6, own / other, median(on_host[0]) * 1e6,
                median(on_host[1]) * 1e6);
    std::fflush(stdout);
  }

  void sum_up() const {
    for (const auto &[group, ratios] : ratios_) {
      double logarithms = 0;
      for (const double ratio : ratios) logarithms += std::log(ratio);
      std::printf("%-15s geometric mean %.3f, worst %.3f\n", group.c_str(),
                  std::exp(logarithms / std::ssize(ratios)), std::ranges::max(ratios));
    }
  }

 private:
  std::map<std::string, std::vector<double>> ratios_;
};

void compare_csrmv(const Context &context);
void compare_batched(const Context &context);

}  // namespace libspla::bench::drop_ins
