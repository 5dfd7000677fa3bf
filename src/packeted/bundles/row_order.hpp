// Orders of a matrix's rows in which neighbours share columns.
#pragma once

#include "steps/runner.hpp"

namespace libspla::core {

// Clusters within clusters, whatever the numbering of the rows was.
Temporary<uint32_t> order_by_clusters(const Runner &runner, const OrderedRows &matrix);

// Moves rows a short way, so that each four in turn make a good bundle.
Temporary<uint32_t> order_by_bundles(const Runner &runner, const RowsInOrder &rows);

// The share of a block's entries that are the first to read their part of X, from a sample.
double first_read_share(const Runner &runner, const RowsInOrder &rows, int64_t dense_row_bytes);

}  // namespace libspla::core
