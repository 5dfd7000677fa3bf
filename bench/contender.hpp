// One way to compute a product: a format of ours, or a peer's algorithm.
#pragma once

#include <functional>
#include <spla.hpp>
#include <string>
#include <utility>
#include <vector>

#include "bench/placed_matrix.hpp"
#include "bench/timer.hpp"

namespace libspla::bench {

// Where every contender of a case reads x and writes y.
struct Operands {
  Context context;
  void *stream;
  Workload workload;
  const void *x;
  const void *left;  // only for SDDMM
  void *y;
  int64_t y_elements;
};

struct Prepared {
  std::function<void()> multiply;  // owns the plan
  double plan_seconds = 0;
  int64_t plan_bytes = 0;
  int64_t matrix_bytes = 0;  // what one product reads, besides its dense operands
  std::string format;
  std::string reason;
};

// Returns make()'s pointer to a plan, and the seconds that it took. A GPU loads each kernel on its
// first use, once in a process, so there the quicker of two plans counts.
template <class Make>
auto time_planning(const Operands &operands, const Make &make) {
  decltype(make()) plan;
  const auto attempt = [&] {
    plan.reset();
    operands.context.synchronize(operands.stream);
    return seconds_for([&] { plan = make(); });
  };
  double seconds = attempt();
  if (operands.context.on_gpu()) seconds = std::min(seconds, attempt());
  return std::pair(plan, seconds);
}

// A second plan, whose values can be replaced. Each function owns it.
struct Updatable {
  std::function<void()> multiply;
  std::function<void()> update;
};

enum class Role { ours, peer, default_peer };

struct Contender {
  std::string method;
  Role role;
  // Throws an Error with SPLA_ERROR_UNSUPPORTED if the method does not apply to the case.
  std::function<Prepared()> prepare;
  // Ours alone have these two. The first plans again, and gives the peak beyond the finished plan.
  std::function<int64_t()> count_temporary_bytes{};
  std::function<Updatable()> prepare_updatable{};
};

struct Peers {
  std::string name;
  // The matrix must outlive the contenders.
  std::function<std::vector<Contender>(const PlacedMatrix &, const Operands &)> contenders;
};

// One contender for each format, and a packeted one for each value of SPLA_TUNING.
std::vector<Contender> our_contenders(const PlacedMatrix &matrix, const Operands &operands,
                                      int32_t operation, const std::vector<int32_t> &formats,
                                      const std::vector<std::string> &tunings);

}  // namespace libspla::bench
