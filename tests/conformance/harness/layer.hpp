// The products of a block-sparse layer, checked against a plain reference on each back end and, on
// a GPU, on each path that SPLA_TUNING can force.
#pragma once

#include <spla.h>

#include <cstdint>
#include <vector>

namespace conformance::layer {

enum class Product { forward, transposed, dense_times_sparse, dense_times_transpose, sampled };

enum class Pattern {
  random,
  gaps,   // the first, the last and many other block rows and columns are empty
  skewed  // one block row and one block column are full
};

enum class Order { sorted, unsorted_rows, shuffled, duplicates };

enum class Data {
  integers,      // every sum is exact
  long_weights,  // the same in f32, but the first factor needs more bits than TF32 has
  long_x,        // and so the second factor
  non_finite,    // integers, with an Inf or a NaN in every other column of x
  reals
};

enum class Values { external, copied, borrowed, updated, ones };

// The lines of an operand are its rows, or its columns if it lies by column.
enum class Fit {
  packed,
  padded,       // lines and batches start at multiples of 16 bytes, with gaps
  interleaved,  // the same, with the batches side by side in each line
  odd,          // an odd stride between lines
  odd_batches,  // an odd stride between batches
  shifted,      // padded, one element after an aligned address
  shifted_8,    // padded, 8 bytes after an aligned address
  spread,       // every other element
  reversed      // the last line comes first
};

enum class Use {
  once,
  repeated,  // several runs must give the same bits
  captured,  // in a CUDA graph, which then runs again on new contents
  changing   // straight after it, the plan takes other operands of another width
};

struct Arrangement {
  bool by_column = false;
  Fit fit = Fit::padded;
  bool shared = false;  // one batch serves all
};

// A sampled product's right factor is `x`, its left factor `weights`, and its inner size `width`.
struct Layer {
  uint64_t seed = 1;
  Product product = Product::forward;
  int32_t type = SPLA_TYPE_BF16;
  int32_t block_rows = 64, block_columns = 64;
  bool blocks_by_column = false;
  int64_t rows = 256, columns = 256;
  int32_t percent = 50;
  Pattern pattern = Pattern::random;
  Order order = Order::sorted;
  int64_t width = 64, hint = 64, batches = 1;
  uint32_t flags = 0;  // the plan's; SPLA_OPTION_GATED also gives a sampled product a gate
  Data data = Data::integers;
  Values values = Values::external;
  Arrangement weights = {}, x = {}, y = {}, out = {};
  double alpha = 1, beta = 0;
  bool y_apart = false, device_scalars = false, own_workspace = false;
  Use use = Use::once;

  bool is_sampled() const { return product == Product::sampled; }
  // Whether each column of A, rather than each row, gives one feature of the result.
  bool sums_columns() const {
    return product == Product::transposed || product == Product::dense_times_sparse;
  }
  // Sets the shape, rounded up to whole blocks.
  void cover(int64_t least_rows, int64_t least_columns);
};

constexpr size_t kNotOnCpu = 0;

// A GPU takes every layer, and the CPU one in `cpu_step`. Each failure is one line, and does not
// stop the others.
void check(const std::vector<Layer> &layers, size_t cpu_step);

}  // namespace conformance::layer
