// One way to compute a product: a format of ours, or a peer's algorithm.
#pragma once

#include <functional>
#include <spla.hpp>
#include <string>
#include <vector>

#include "bench/reference.hpp"

namespace libspla::bench {

// Where every contender of a case reads x and writes y.
struct Operands {
  Context context;
  void *stream;
  const void *x;
  void *y;
};

struct Prepared {
  std::function<void()> multiply;  // owns the plan
  double plan_seconds = 0;
  int64_t plan_bytes = 0;
  int64_t matrix_bytes = 0;  // what one product reads, besides x
  std::string format;
  std::string reason;
};

enum class Role { ours, peer, default_peer };

struct Contender {
  std::string method;
  Role role;
  // Throws an Error with SPLA_ERROR_UNSUPPORTED if the method does not apply to the case.
  std::function<Prepared()> prepare;
};

struct Peers {
  std::string name;
  // The matrix must outlive the contenders.
  std::function<std::vector<Contender>(const TypedMatrix &, const Operands &)> contenders;
};

// One contender for each format, and a packeted one for each value of SPLA_TUNING.
std::vector<Contender> our_contenders(const TypedMatrix &matrix, const Operands &operands,
                                      int32_t operation, const std::vector<int32_t> &formats,
                                      const std::vector<std::string> &tunings);

}  // namespace libspla::bench
