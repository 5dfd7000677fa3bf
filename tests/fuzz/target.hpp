// What the fuzz targets share. A target aborts on a wrong answer.
#pragma once

#include <spla.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) fuzz::require(condition, #condition, __LINE__)

namespace fuzz {

inline void require(bool holds, const char *condition, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d: not true: %s (%s)\n", line, condition, spla_last_error());
  std::abort();
}

template <class Struct>
Struct blank() {
  Struct value{};
  value.size = sizeof value;
  return value;
}

struct Destroy {
  void operator()(spla_matrix *matrix) const { spla_matrix_destroy(matrix); }
  void operator()(spla_plan *plan) const { spla_plan_destroy(plan); }
};
using Matrix = std::unique_ptr<spla_matrix, Destroy>;
using Plan = std::unique_ptr<spla_plan, Destroy>;

inline spla_context *context() {
  static spla_context *const shared = [] {
    auto options = blank<spla_context_options>();
    options.threads = 1;
    spla_context *made = nullptr;
    REQUIRE(spla_context_create(&options, &made) == SPLA_OK);
    return made;
  }();
  return shared;
}

}  // namespace fuzz
