// Plans on a given number of threads, through the C interface.
#pragma once

#include <spla.h>

#include <memory>

#include "support/catch.hpp"

namespace threads_test {

template <class Struct>
Struct sized() {
  Struct result{};
  result.size = sizeof result;
  return result;
}

// The plan alone keeps its context and its workers alive.
inline std::shared_ptr<spla_plan> plan_for(const spla_sparse &coo, const spla_plan_options &options,
                                           int32_t threads) {
  auto context_options = sized<spla_context_options>();
  context_options.threads = threads;
  spla_context *context = nullptr;
  spla_matrix *matrix = nullptr;
  spla_plan *plan = nullptr;
  CHECK(spla_context_create(&context_options, &context) == SPLA_OK);
  CHECK(spla_matrix_from_coo(context, &coo, nullptr, &matrix) == SPLA_OK);
  CHECK(spla_plan_create(matrix, &options, nullptr, &plan) == SPLA_OK);
  spla_matrix_destroy(matrix);
  spla_context_destroy(context);
  return {plan, spla_plan_destroy};
}

}  // namespace threads_test
