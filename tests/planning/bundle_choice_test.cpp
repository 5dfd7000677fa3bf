// What the planner of bundles picks by itself, and their padding.
#include "bundled.hpp"
#include "packeted/bundles/row_order.hpp"
#include "patterns.hpp"
#include "support/catch.hpp"

namespace planning {
namespace {

constexpr DenseHint by_rows{64};
constexpr DenseHint by_columns{64, true};

bool is_clustered(const Bundled &bundled) {
  return bundled.plan.description.find("rows in clusters") != std::string::npos;
}

double words_per_entry(const Bundled &bundled) {
  return static_cast<double>(bundled.steps() * bundled.view.streams()) /
         static_cast<double>(bundled.matrix.entries());
}

TEST_CASE("a scrambled mesh gets clusters, in which fewer reads are the first",
          "[choice][bundles]") {
  const SortedRows matrix = patterns::mesh(24, 24 * 24 * 24);
  SmallGpu gpu;
  const Runner runner(gpu.backend(), nullptr);
  const auto order = order_by_clusters(runner, matrix.view());
  CHECK(first_read_share(runner, {matrix.view()}, 256) > 0.8);
  CHECK(first_read_share(runner, {matrix.view(), order.data()}, 256) < 0.3);

  const Bundled bundled(gpu, matrix, by_rows);
  CHECK(is_clustered(bundled));
  CHECK(!bundled.view.is_scattered);
  CHECK(bundled.broken().empty());
}

TEST_CASE("a mesh that is in order keeps it", "[choice][bundles]") {
  SmallGpu gpu;
  CHECK(!is_clustered(Bundled(gpu, patterns::mesh(24, 1), by_rows)));
}

TEST_CASE("dense blocks get tall bundles, which share their steps", "[choice][bundles]") {
  const SortedRows matrix = patterns::in_blocks(patterns::uniform(1000, 5000, 6), 4);
  SmallGpu gpu;
  const Bundled bundled(gpu, matrix, by_rows);
  CHECK(bundled.view.height == tall_height);
  CHECK(words_per_entry(bundled) < 0.27);
  CHECK(bundled.broken().empty());
}

TEST_CASE("tall bundles are given up if only far rows share columns", "[choice][bundles]") {
  const SortedRows matrix = patterns::uniform(4000, 600, 16);
  SmallGpu gpu;
  const Bundled bundled(gpu, matrix, by_rows);
  CHECK(!bundled.view.is_scattered);
  CHECK(bundled.view.height == 1);
  CHECK(bundled.broken().empty());
}

TEST_CASE("a scattered matrix gets neither clusters nor tall bundles", "[choice][bundles]") {
  const SortedRows matrix = patterns::uniform(20000, 100000, 16);
  SmallGpu gpu;
  const Bundled bundled(gpu, matrix, by_rows);
  CHECK(!is_clustered(bundled));
  CHECK(bundled.view.height == 1);
  CHECK(bundled.view.is_scattered);
  CHECK(bundled.view.partials == 0);
  CHECK(words_per_entry(bundled) == 1);
}

TEST_CASE("uneven rows pad bundles by at most an eighth", "[choice][bundles]") {
  for (const SortedRows &matrix : {patterns::skewed(30000, 2500), patterns::mesh(15, 3375)}) {
    for (const int64_t columns : {2, 8, 16, 64}) {
      SmallGpu gpu;
      const Bundled bundled(gpu, matrix, {columns}, {.tall = false});
      INFO(columns << " columns: " << bundled.plan.description);
      CHECK(words_per_entry(bundled) <= 1.125);
    }
  }
}

TEST_CASE("column-major operands are copied only where that repays", "[choice][bundles]") {
  SmallGpu gpu;
  const SortedRows scattered = patterns::uniform(5000, 20000, 16);
  CHECK(!Bundled(gpu, scattered, by_rows).plan.wants_panels);
  const Bundled copied(gpu, scattered, by_columns);
  CHECK(copied.plan.wants_panels);
  CHECK(copied.view.lane_shift == widest_lane_shift);

  // Too few products, and rows whose neighbours read the same sectors.
  for (const SortedRows &matrix : {patterns::uniform(500, 20000, 16), patterns::stencil(130)}) {
    const Bundled in_place(gpu, matrix, by_columns);
    CHECK(!in_place.plan.wants_panels);
    CHECK(in_place.view.lane_shift == 0);
  }
}

TEST_CASE("panels are not for an X that is mostly unused, nor under a cap", "[choice][bundles]") {
  constexpr int64_t entries = 200'000;
  const auto may_pay = [](DenseHint hint, int64_t x_rows) {
    return Panels::sized(hint, x_rows, 1000, 4).may_pay(hint, entries);
  };
  CHECK(may_pay(by_columns, entries));
  CHECK(!may_pay(by_columns, 250 * entries));
  CHECK(!may_pay({64, true, true}, entries));
}

TEST_CASE("partial sums take fewer columns at a time where memory counts", "[choice][bundles]") {
  SmallGpu gpu;
  const SortedRows just_split = patterns::uniform(6000, 3'000'000, 66);
  const Bundled usual(gpu, just_split, {1024});
  REQUIRE(usual.view.partials == 2 * just_split.rows);
  CHECK(usual.view.pass_columns <= 128);
  const Bundled capped(gpu, just_split, {1024, false, true});
  CHECK(capped.view.pass_columns <= 32);
}

}  // namespace
}  // namespace planning
