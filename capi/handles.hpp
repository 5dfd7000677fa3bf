// What the opaque handles hold.
#pragma once

#include <memory>
#include <string>

#include "formats/matrix.hpp"
#include "plan/plan.hpp"

struct spla_context {
  std::shared_ptr<libspla::core::Context> context;
  spla_status gpu_status = SPLA_OK;
  std::string reason;
};

struct spla_matrix {
  std::shared_ptr<const libspla::core::Matrix> matrix;
};

struct spla_plan : libspla::core::Plan {
  using Plan::Plan;
};
