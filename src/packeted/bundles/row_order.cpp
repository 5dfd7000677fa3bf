// Columns get random heights, and each row is named after the highest within some distance, going
// from row to column to row. Rows with one name are a compact cluster. A stable sort by the names
// of each distance in turn keeps the small clusters together inside the large ones: those suit a
// block's cache, and these the GPU's.
#include "packeted/bundles/row_order.hpp"

#include <bit>

namespace libspla::core {

Temporary<uint32_t> order_by_clusters(const Runner &runner, const OrderedRows &matrix) {
  constexpr unsigned rounds = 8;
  const int64_t rows = matrix.rows;
  Temporary<uint64_t> keys(runner, rows);
  Temporary<uint64_t> spare(runner, rows);
  Temporary<uint32_t> of_rows(runner, rows);
  const Temporary<uint32_t> of_columns(runner, matrix.columns);
  const Names names{of_rows.data(), of_columns.data()};
  const auto sort_by_names = [&](bool is_first) {
    runner.run(rows, KeyRowsByName{names, is_first, keys.data()});
    runner.sort(keys, spare, rows, 32, 64);
  };
  runner.run(matrix.columns, NameColumns{names});
  for (unsigned round = 1; round <= rounds; ++round) {
    if (round > 1) runner.run(rows, NamesToColumns{{matrix}, names});
    runner.run(rows, NamesToRows{{matrix}, names});
    if (std::has_single_bit(round)) sort_by_names(round == 1);
  }
  // The largest clusters keep to the caller's order, as far as that goes.
  runner.run(rows, NameAfterFirstRow{keys.data(), names});
  sort_by_names(false);
  runner.run(rows, KeepLowBits{keys.data(), UINT32_MAX, of_rows.data()});
  return of_rows;
}

Temporary<uint32_t> order_by_bundles(const Runner &runner, const RowsInOrder &rows) {
  Temporary<uint32_t> order(runner, rows.matrix.rows);
  runner.run(divide_up(order.size(), GatherBundles::window), GatherBundles{rows, order.data()});
  return order;
}

double first_read_share(const Runner &runner, const RowsInOrder &rows, int64_t dense_row_bytes) {
  const int64_t samples = std::min<int64_t>(251, divide_up(rows.matrix.rows, 64));
  const int column_shift = bits_for(std::max<int64_t>(1, sector_bytes / dense_row_bytes)) - 1;
  const Temporary<Reuse> total = runner.zeros<Reuse>(1);
  runner.run(samples, SampleReuse{rows, samples, column_shift, total.data()});
  const Reuse reuse = runner.download(total)[0];
  return static_cast<double>(reuse.distinct + 1) / static_cast<double>(reuse.entries + 1);
}

}  // namespace libspla::core
