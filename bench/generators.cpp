#include "bench/generators.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bench/random.hpp"

namespace libspla::bench {
namespace {

using Columns = std::vector<int32_t>;

// The side of a cube in `dimensions` dimensions whose volume is scaled by `scale`.
int32_t scaled_side(int32_t side, double scale, int dimensions) {
  return std::max(2, static_cast<int32_t>(std::lround(side * std::pow(scale, 1.0 / dimensions))));
}

// A permutation of [0, count) that moves no item out of its run.
Array<int32_t> shuffled_in_runs(int64_t count, int64_t run_length) {
  Array<int32_t> order(count);
  parallel_for((count + run_length - 1) / run_length, [&](int64_t run) {
    Random random(Purpose::numbering, run);
    const int64_t first = run * run_length;
    for (int64_t item = first; item < std::min(count, first + run_length); ++item) {
      order[item] = static_cast<int32_t>(item);
      std::swap(order[item], order[first + random.below(item - first + 1)]);
    }
  });
  return order;
}

struct Grid {
  int32_t side;
  int reach;  // along how many axes a neighbour may differ: 1 gives 7 points, 3 gives 27

  int64_t nodes() const { return int64_t{side} * side * side; }

  template <class Visit>
  void for_each_neighbour(int64_t node, const Visit &visit) const {
    const auto x = static_cast<int32_t>(node % side);
    const auto y = static_cast<int32_t>(node / side % side);
    const auto z = static_cast<int32_t>(node / side / side);
    for (int32_t k = std::max(z - 1, 0); k <= std::min(z + 1, side - 1); ++k) {
      for (int32_t j = std::max(y - 1, 0); j <= std::min(y + 1, side - 1); ++j) {
        for (int32_t i = std::max(x - 1, 0); i <= std::min(x + 1, side - 1); ++i) {
          if (std::abs(i - x) + std::abs(j - y) + std::abs(k - z) <= reach) {
            visit((k * side + j) * side + i);
          }
        }
      }
    }
  }
};

Pattern stencil(Grid grid, int32_t unknowns) {
  const int64_t rows = grid.nodes() * unknowns;
  return pattern_from_rows(rows, rows, [&](int64_t row, Columns &columns) {
    grid.for_each_neighbour(row / unknowns, [&](int32_t node) {
      for (int32_t unknown = 0; unknown < unknowns; ++unknown) {
        columns.push_back(node * unknowns + unknown);
      }
    });
  });
}

Pattern stencil7(double scale) { return stencil({scaled_side(200, scale, 3), 1}, 1); }
Pattern stencil27(double scale) { return stencil({scaled_side(128, scale, 3), 3}, 1); }
Pattern elasticity(double scale) { return stencil({scaled_side(64, scale, 3), 3}, 3); }

Pattern mesh(double scale) {
  const Grid grid{scaled_side(128, scale, 3), 3};
  const Array<int32_t> node_of = shuffled_in_runs(grid.nodes(), 4096);
  Array<int32_t> number_of(grid.nodes());
  parallel_for(grid.nodes(),
               [&](int64_t number) { number_of[node_of[number]] = static_cast<int32_t>(number); });
  return pattern_from_rows(grid.nodes(), grid.nodes(), [&](int64_t row, Columns &columns) {
    grid.for_each_neighbour(node_of[row],
                            [&](int32_t node) { columns.push_back(number_of[node]); });
  });
}

// Descends `levels` times into one of four quadrants, with chances 0.57, 0.19, 0.19 and 0.05.
std::pair<uint32_t, uint32_t> rmat_edge(int64_t edge, int levels) {
  constexpr auto threshold = [](double chance) { return static_cast<uint64_t>(chance * 65536); };
  Random random(Purpose::pattern, edge);
  uint32_t row = 0;
  uint32_t column = 0;
  uint64_t bits = 0;
  for (int level = 0; level < levels; ++level, bits >>= 16) {
    if (level % 4 == 0) bits = random.bits();
    const uint64_t draw = bits & 0xffff;
    const auto quadrant = static_cast<uint32_t>(draw >= threshold(0.57)) +
                          static_cast<uint32_t>(draw >= threshold(0.76)) +
                          static_cast<uint32_t>(draw >= threshold(0.95));
    row = row << 1 | quadrant >> 1;
    column = column << 1 | (quadrant & 1);
  }
  return {row, column};
}

template <int full_levels>
Pattern rmat(double scale) {
  const int levels = std::max(1, full_levels + static_cast<int>(std::lround(std::log2(scale))));
  const int64_t vertices = int64_t{1} << levels;
  const Array<int32_t> number_of = shuffled_in_runs(vertices, vertices);
  const RowGroups edges =
      group_by_row(vertices, tabulate<uint64_t>(16 * vertices, [&](int64_t edge) {
                     const auto [row, column] = rmat_edge(edge, levels);
                     return row_key(number_of[row], number_of[column]);
                   }));
  return pattern_from_rows(vertices, vertices, [&](int64_t row, Columns &columns) {
    columns.assign(edges.items.begin() + edges.offsets[row],
                   edges.items.begin() + edges.offsets[row + 1]);
  });
}

Pattern uniform(double scale) {
  const int32_t rows = scaled_side(2'000'000, scale, 1);
  return pattern_from_rows(rows, rows, [&](int64_t row, Columns &columns) {
    Random random(Purpose::pattern, row);
    for (int entry = 0; entry < 24; ++entry) columns.push_back(random.below(rows));
  });
}

// Route (source, sink) is variable source * sites + sink; each source and sink has a constraint.
Pattern transport(double scale) {
  const int64_t sites = scaled_side(4000, scale, 2);
  return pattern_from_rows(2 * sites, sites * sites, [&](int64_t row, Columns &columns) {
    for (int64_t other = 0; other < sites; ++other) {
      const int64_t route = row < sites ? row * sites + other : other * sites + (row - sites);
      columns.push_back(static_cast<int32_t>(route));
    }
  });
}

Pattern transport_transposed(double scale) {
  const int64_t sites = scaled_side(4000, scale, 2);
  return pattern_from_rows(sites * sites, 2 * sites, [&](int64_t route, Columns &columns) {
    columns.push_back(static_cast<int32_t>(route / sites));
    columns.push_back(static_cast<int32_t>(sites + route % sites));
  });
}

Pattern tenth(double scale) {
  const int32_t rows = scaled_side(20'000, scale, 2);
  return pattern_from_rows(rows, rows, [&](int64_t row, Columns &columns) {
    Random random(Purpose::pattern, row);
    // The gaps between independent entries are geometric, which saves nine draws in ten.
    const auto gap = [&] {
      return static_cast<int32_t>(std::log(random.uniform()) / std::log(0.9));
    };
    for (int32_t column = gap(); column < rows; column += 1 + gap()) columns.push_back(column);
  });
}

constexpr Generator all[] = {
    {"stencil7", 56e6, stencil7},
    {"stencil27", 56e6, stencil27},
    {"elasticity", 62e6, elasticity},
    {"mesh", 56e6, mesh},
    {.name = "rmat", .full_entries = 65e6, .generate = rmat<22>, .for_blocks = false},
    {.name = "rmat20", .full_entries = 16e6, .generate = rmat<20>, .for_vectors = false},
    {"uniform", 48e6, uniform},
    {.name = "transport", .full_entries = 32e6, .generate = transport, .for_blocks = false},
    {.name = "transport-t",
     .full_entries = 32e6,
     .generate = transport_transposed,
     .for_blocks = false},
    {"tenth-20000", 40e6, tenth},
};

}  // namespace

std::span<const Generator> generators() { return all; }

}  // namespace libspla::bench
