// A matrix's bundles on the small GPU, and the rules of their layout.
#pragma once

#include <set>

#include "formats/sorted_rows.hpp"
#include "packeted/bundles/planner.hpp"
#include "small_gpu.hpp"

namespace planning {

struct Bundled {
  // Of f32 values. The matrix must outlive it.
  Bundled(SmallGpu &gpu, const SortedRows &matrix, DenseHint hint,
          const BundleOverrides &forced = {});

  int64_t steps() const { return view.first_steps[view.slices]; }
  // The rules that the kernels rely on and the layout does not keep.
  std::set<std::string> broken() const;

  const SmallGpu &gpu;
  const SortedRows &matrix;
  Storage storage;
  BundlePlan plan;
  const BundleView &view = plan.view;
};

}  // namespace planning
