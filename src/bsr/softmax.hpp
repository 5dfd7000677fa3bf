// One checked softmax over the rows of a BSR structure, or its gradient.
#pragma once

#include "bsr/view.hpp"
#include "plan/sampled_product.hpp"

namespace libspla::core {

struct Softmax {
  int32_t type = SPLA_TYPE_F64;
  BsrView matrix;
  int64_t batches = 1;
  EntryVector x, gradient, out;  // with no gradient it is the softmax itself
  double scale = 1;
  bool causal = false;
  const uint8_t *mask = nullptr;
};

}  // namespace libspla::core
