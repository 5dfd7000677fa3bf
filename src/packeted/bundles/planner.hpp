// Plans the packeted format for several columns.
#pragma once

#include <string>

#include "packeted/tuning.hpp"
#include "plan/dense_hint.hpp"
#include "plan/storage.hpp"
#include "steps/runner.hpp"

namespace libspla::core {

struct BundlePlan {
  BundleView view;
  IndexArray map;
  int64_t slots = 0;
  bool wants_panels = false;
  std::string description;
};

// For a matrix that has entries. Blocks.
BundlePlan plan_bundles(const Runner &runner, const OrderedRows &matrix, DenseHint hint,
                        const Tuning &tuning, int64_t largest_source, Storage &storage,
                        Storage &map_storage);

}  // namespace libspla::core
