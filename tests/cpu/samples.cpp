#include "samples.hpp"

#include "support/thread_pool.hpp"

namespace cpu_test {
namespace {

using namespace libspla::core;
using namespace patterns;

SortedRows transposed(const SortedRows &matrix) {
  SparseView view;
  view.layout = SPLA_LAYOUT_CSR;
  view.rows = matrix.rows;
  view.columns = matrix.columns;
  view.entries = matrix.entries();
  view.offsets = matrix.view().offsets;
  view.column_indices = matrix.view().indices;
  ThreadPool pool(1);
  return sort_rows(view, true, pool);
}

}  // namespace

const std::vector<Sample> &samples() {
  static const std::vector<Sample> all = {
      {"a stencil", stencil(37)},
      {"dense blocks", in_blocks(stencil(13), 3)},
      {"a column that neighbours share", transposed(transport(48))},
      {"long runs, along rows and across them", transport(520)},
      {"dense rows with duplicates", uniform(21, 400, 300)},
      {"a band with duplicates", uniform(40, 12, 30)},
      {"skewed rows", skewed(1500, 700)},
      {"skewed rows over many columns", skewed(700, 100'000)},
      {"scattered over panels", uniform(9000, 300'000, 16)},
      {"scattered over fewer columns", uniform(9000, 200'000, 16)},
      {"too scattered for narrow panels", uniform(2000, 2'000'000, 3)},
      {"rows longer than a segment", uniform(2, 90'000, 70'000)},
      {"empty rows around a few",
       stacked(stacked(uniform(2100, 9, 0), stencil(3)), uniform(40, 9, 0))},
      {"one entry", uniform(1, 1, 1)}};
  return all;
}

}  // namespace cpu_test
