// The rules of the bundles' layout hold for every pattern and tuning.
#include <numeric>

#include "bundled.hpp"
#include "packeted/bundles/row_order.hpp"
#include "patterns.hpp"
#include "support/catch.hpp"

namespace planning {
namespace {

std::vector<std::pair<const char *, SortedRows>> small_matrices() {
  using namespace patterns;
  return {{"stencil", stencil(23)},
          {"transport", transport(35)},
          {"skewed", skewed(1001, 700)},
          {"triples", in_blocks(uniform(101, 70, 4), 3)},
          {"empty rows around others",
           stacked(stacked(uniform(300, 1, 0), mesh(5, 125)), uniform(302, 1, 0))},
          {"one row", uniform(1, 1000, 9000)},
          {"one column", uniform(131, 1, 30)},
          {"one entry", uniform(1, 1, 1)}};
}

TEST_CASE("bundles keep the rules that the GPU kernels rely on", "[layout][bundles]") {
  const BundleOverrides tunings[] = {
      {.tall = false},
      {.tall = true},
      {.tall = false, .clustered = true, .warps = 16, .piece_entries = 1, .warp_steps = 1},
      {.tall = true, .clustered = true, .warps = 3, .piece_entries = 7, .window = 5}};
  bool has_long_splits = false, has_short_splits = false, splits_absent_row = false;
  for (const auto &[name, matrix] : small_matrices()) {
    for (const BundleOverrides &forced : tunings) {
      for (int lane_shift = 0; lane_shift <= widest_lane_shift; ++lane_shift) {
        SmallGpu gpu;
        const Bundled bundled(gpu, matrix, {4 << lane_shift}, forced);
        INFO(name << ", lane shift " << lane_shift << ": " << bundled.plan.description);
        const BundleView &view = bundled.view;
        CHECK(view.lane_shift == lane_shift);
        CHECK(view.height == (*forced.tall ? tall_height : 1));
        CHECK(bundled.broken() == std::set<std::string>());
        CHECK(gpu.live_bytes() == bundled.storage.bytes());
        has_long_splits |= view.long_split_count > 0;
        has_short_splits |= view.split_count > view.long_split_count;
        for (int64_t k = 0; k < view.split_count; ++k)
          splits_absent_row |= view.split_rows[k].row < 0;
      }
    }
  }
  CHECK((has_long_splits && has_short_splits && splits_absent_row));
}

TEST_CASE("bundles are tall only while a word has room for the column", "[layout][bundles]") {
  for (const int64_t columns : {tall_column_limit, tall_column_limit + 1, int64_t{INT32_MAX}}) {
    SortedRows matrix = patterns::uniform(50, static_cast<int32_t>(columns), 9);
    matrix.indices.back() = static_cast<int32_t>(columns - 1);
    SmallGpu gpu;
    const Bundled bundled(gpu, matrix, {32}, {.tall = true, .piece_entries = 7});
    CHECK(bundled.view.height == (columns == tall_column_limit ? tall_height : 1));
    CHECK(bundled.broken() == std::set<std::string>());
  }
}

TEST_CASE("the orders of rows are permutations", "[layout][bundles]") {
  SmallGpu gpu;
  const Runner runner(gpu.backend(), nullptr);
  for (const auto &[name, matrix] : small_matrices()) {
    INFO(name);
    std::vector<uint32_t> rows(matrix.rows);
    std::iota(rows.begin(), rows.end(), 0);
    const auto clusters = order_by_clusters(runner, matrix.view());
    const auto bundles = order_by_bundles(runner, {matrix.view(), clusters.data()});
    for (std::vector<uint32_t> order : {runner.download(clusters), runner.download(bundles)}) {
      std::ranges::sort(order);
      CHECK((order == rows));
    }
  }
}

TEST_CASE("bundles depend neither on the threads nor on what memory held", "[layout][bundles]") {
  const SortedRows matrix =
      patterns::stacked(patterns::mesh(17, 4913), patterns::skewed(3001, 4913));
  for (const bool tall : {false, true}) {
    const auto contents = [&](int threads, unsigned char garbage) {
      SmallGpu gpu(threads, garbage);
      const Bundled bundled(gpu, matrix, {32}, {.tall = tall, .clustered = true});
      return gpu.contents();
    };
    CHECK((contents(1, 0x00) == contents(7, 0xFF)));
  }
}

}  // namespace
}  // namespace planning
