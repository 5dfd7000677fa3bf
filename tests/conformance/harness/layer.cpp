#include "layer.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>
#include <random>
#include <set>
#include <sstream>

#include "encodings.hpp"

namespace conformance::layer {
namespace {

using Grid = Eigen::MatrixXd;
using Grids = std::vector<Grid>;  // one for each batch
using Random = std::mt19937_64;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

int64_t round_up(int64_t count, int64_t unit) { return (count + unit - 1) / unit * unit; }
bool has_flag(const Layer &layer, uint32_t flag) { return (layer.flags & flag) != 0; }
const Grid &batch_of(const Grids &grids, size_t batch) { return grids[batch % grids.size()]; }

double rounded_to(int32_t type, double value) {
  unsigned char bytes[sizeof value];
  store(type, value, bytes);
  return load(type, bytes).real();
}

// ---- A layer in one line
// -------------------------------------------------------------------------

template <class Enum>
const char *name_of(Enum value, std::initializer_list<const char *> names) {
  return names.begin()[static_cast<size_t>(value)];
}

std::string text_of(const Arrangement &arrangement) {
  return std::string(arrangement.by_column ? "by-column," : "by-row,") +
         name_of(arrangement.fit, {"packed", "padded", "interleaved", "odd", "odd-batches",
                                   "shifted", "shifted-8", "spread", "reversed"}) +
         (arrangement.shared ? ",shared" : "");
}

std::string text_of(const Layer &layer) {
  std::ostringstream text;
  text << name_of(layer.product, {"Ax", "A^Tx", "xA", "xA^T", "sampled"}) << ' '
       << describe(layer.type).name << ' ' << layer.rows << 'x' << layer.columns
       << " block=" << layer.block_rows << 'x' << layer.block_columns
       << (layer.blocks_by_column ? ",by-column " : ",by-row ") << layer.percent << "% "
       << name_of(layer.pattern, {"random", "gaps", "skewed"}) << ' '
       << name_of(layer.order, {"sorted", "unsorted-rows", "shuffled", "duplicates"})
       << " width=" << layer.width << " hint=" << layer.hint << " batches=" << layer.batches
       << " flags=" << layer.flags << ' '
       << name_of(layer.data, {"integers", "long-weights", "long-x", "non-finite", "reals"}) << ' '
       << name_of(layer.values, {"external", "copied", "borrowed", "updated", "ones"})
       << (layer.is_sampled() ? " left=" : " values=") << text_of(layer.weights)
       << (layer.is_sampled() ? " right=" : " x=") << text_of(layer.x)
       << " out=" << text_of(layer.out) << (layer.y_apart ? " y=" + text_of(layer.y) : "")
       << " alpha=" << layer.alpha << " beta=" << layer.beta
       << (layer.device_scalars ? " device-scalars" : "")
       << (layer.own_workspace ? " workspace " : " ")
       << name_of(layer.use, {"once", "repeated", "captured", "changing"})
       << " seed=" << layer.seed;
  return text.str();
}

// ---- The blocks, and the reference
// ---------------------------------------------------------------

struct Block {
  int64_t row, column;  // in blocks
};
using Blocks = std::vector<Block>;

int64_t block_rows_of(const Layer &layer) {
  return round_up(layer.rows, layer.block_rows) / layer.block_rows;
}

Blocks draw_blocks(const Layer &layer) {
  Random random(layer.seed);
  const int64_t rows = block_rows_of(layer);
  const int64_t columns = round_up(layer.columns, layer.block_columns) / layer.block_columns;
  const auto in_gap = [](int64_t line, int64_t count) {
    return line == 0 || (count > 2 && line == count - 1) ||
           (count > 6 && line > count / 4 && line < count * 3 / 4);
  };
  Blocks blocks;
  for (int64_t row = 0; row < rows; ++row) {
    const auto first = static_cast<ptrdiff_t>(blocks.size());
    for (int64_t column = 0; column < columns; ++column) {
      bool present = static_cast<int32_t>(random() % 100) < layer.percent;
      if (layer.pattern == Pattern::gaps) present &= !in_gap(row, rows) && !in_gap(column, columns);
      if (layer.pattern == Pattern::skewed) present |= row == rows / 3 || column == columns / 2;
      if (!present) continue;
      const size_t copies = layer.order == Order::duplicates && random() % 3 == 0 ? 2 : 1;
      blocks.insert(blocks.end(), copies, {row, column});
    }
    if (layer.order == Order::unsorted_rows)
      std::shuffle(blocks.begin() + first, blocks.end(), random);
  }
  if (blocks.empty() && layer.percent > 0) blocks.push_back({rows / 2, columns / 2});
  if (layer.order >= Order::shuffled) std::shuffle(blocks.begin(), blocks.end(), random);
  return blocks;
}

// The part of a block that lies inside the matrix, and where its values are.
struct Tile {
  Tile(const Layer &layer, const Blocks &blocks, size_t k)
      : top(blocks[k].row * layer.block_rows),
        left(blocks[k].column * layer.block_columns),
        rows(std::min<int64_t>(layer.block_rows, layer.rows - top)),
        columns(std::min<int64_t>(layer.block_columns, layer.columns - left)),
        first(static_cast<int64_t>(k) * layer.block_rows * layer.block_columns),
        down(layer.blocks_by_column ? 1 : layer.block_columns),
        across(layer.blocks_by_column ? layer.block_rows : 1) {}

  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  Eigen::Map<Grid, 0, Strides> in(Grid &values) const {
    return {values.data() + first, rows, columns, Strides(across, down)};
  }

  int64_t top, left, rows, columns, first, down, across;
};

// With a row for each feature, whichever side x is on.
Grid multiplied(const Layer &layer, const Blocks &blocks, Grid values, const Grid &x) {
  Grid sums = Grid::Zero(layer.sums_columns() ? layer.columns : layer.rows, x.cols());
  Grid factor;
  for (size_t k = 0; k < blocks.size(); ++k) {
    const Tile tile(layer, blocks, k);
    int64_t to = tile.top, from = tile.left;
    if (layer.sums_columns()) {
      factor = tile.in(values).transpose();
      std::swap(to, from);
    } else {
      factor = tile.in(values);
    }
    sums.middleRows(to, factor.rows()).noalias() +=
        factor * x.block(from, 0, factor.cols(), x.cols());
  }
  return sums;
}

Grid sampled(const Layer &layer, const Blocks &blocks, const Grid &left, const Grid &right) {
  Grid sums =
      Grid::Zero(static_cast<int64_t>(blocks.size()) * layer.block_rows * layer.block_columns, 1);
  Grid factor, product;
  for (size_t k = 0; k < blocks.size() && right.rows() > 0; ++k) {
    const Tile tile(layer, blocks, k);
    factor = left.middleRows(tile.top, tile.rows);
    product.setZero(tile.rows, tile.columns);
    product.middleRows(0, tile.rows).noalias() +=
        factor * right.block(0, tile.left, right.rows(), tile.columns);
    tile.in(sums) = product;
  }
  return sums;
}

// ---- Operands
// ------------------------------------------------------------------------------------

struct Shape {
  int64_t rows, columns, batches;
  bool flipped = false;  // the library sees the transpose
};

// Where an operand's elements lie, in elements from the start of its buffer.
struct Positions {
  Positions(const Shape &shape, const Arrangement &arrangement, int64_t element_bytes) {
    const Fit fit = arrangement.fit;
    const bool by_column = arrangement.by_column != shape.flipped;
    const int64_t lines = by_column ? shape.columns : shape.rows;
    const int64_t step = fit == Fit::spread ? 2 : 1;
    const int64_t length = step * (by_column ? shape.rows : shape.columns);
    int64_t pitch = fit == Fit::packed ? length : round_up(length, 8) + (fit == Fit::odd ? 1 : 8);
    apart = lines * pitch + (fit == Fit::packed ? 0 : fit == Fit::odd_batches ? 3 : 16);
    size = shape.batches * apart;
    if (fit == Fit::interleaved) {
      apart = pitch;
      pitch *= shape.batches;
    }
    if (fit == Fit::shifted) origin = 1;
    if (fit == Fit::shifted_8) origin = 8 / element_bytes;
    if (fit == Fit::reversed) {
      origin = (lines - 1) * pitch;
      pitch = -pitch;
    }
    down = by_column ? step : pitch;
    across = by_column ? pitch : step;
    if (lines * length == 0) size = 0;
  }

  int64_t origin = 0, down = 0, across = 0, apart = 0, size = 0;
};

// Like Dense, but quick enough for millions of elements. All around the elements is NaN.
class Operand {
 public:
  Operand(Backend &backend, int32_t type, const Shape &shape, const Arrangement &arrangement,
          int64_t guard_bytes = 0)
      : shape_(shape),
        bytes_(static_cast<int64_t>(describe(type).bytes)),
        at_(shape, arrangement, bytes_),
        origin_(guard_bytes + at_.origin * bytes_),
        buffer_(backend, Bytes(at_.size == 0 ? 0 : at_.size * bytes_ + 2 * guard_bytes, kPoison)) {
    view_.type = type;
    view_.data = buffer_.data() ? buffer_.data() + origin_ : nullptr;
    view_.rows = shape.rows;
    view_.columns = shape.columns;
    view_.row_stride = at_.down;
    view_.column_stride = at_.across;
    view_.batches = shape.batches;
    view_.batch_stride = at_.apart;
    if (shape.flipped) {
      std::swap(view_.rows, view_.columns);
      std::swap(view_.row_stride, view_.column_stride);
    }
  }

  const Shape &shape() const { return shape_; }
  const spla_dense *view() const { return &view_; }
  Buffer &buffer() { return buffer_; }

  // Calls visit(batch, row, column, the element's offset in bytes), in an order that suits caches.
  template <class Visit>
  void for_each(Visit visit) const {
    constexpr int64_t kPanel = 16;
    for (int64_t b = 0; b < shape_.batches; ++b) {
      for (int64_t first = 0; first < shape_.columns; first += kPanel) {
        for (int64_t i = 0; i < shape_.rows; ++i) {
          for (int64_t j = first; j < std::min(first + kPanel, shape_.columns); ++j)
            visit(b, i, j, origin_ + (b * at_.apart + i * at_.down + j * at_.across) * bytes_);
        }
      }
    }
  }

  Bytes image_of(const Grids &grids) const {
    Bytes image(buffer_.size(), kPoison);
    for_each([&](int64_t b, int64_t i, int64_t j, int64_t offset) {
      store(view_.type, grids[b](i, j), &image[offset]);
    });
    return image;
  }

  void write(const Grids &grids) { buffer_.write(image_of(grids)); }

 private:
  Shape shape_;
  int64_t bytes_;
  Positions at_;
  int64_t origin_;
  Buffer buffer_;
  spla_dense view_ = blank<spla_dense>();
};

// Never zero, so that no term can go missing unseen.
Grids draw_numbers(const Operand &operand, const Layer &layer, bool is_long, Random &random) {
  const auto draw = [&] {
    const uint64_t bits = random();
    const double sign = static_cast<double>(bits & 2) - 1;
    if (layer.data == Data::reals)
      return rounded_to(operand.view()->type, sign * (0.25 + double(bits >> 11) * 0x1p-53));
    return sign * double(is_long ? 2049 + (bits & 12) : 1 + (bits & 1));
  };
  Grids grids(operand.shape().batches, Grid(operand.shape().rows, operand.shape().columns));
  for (Grid &grid : grids) std::generate_n(grid.data(), grid.size(), draw);
  return grids;
}

// Everything that one product takes, and what it must give.
class Operands {
 public:
  Operands(Backend &backend, const Layer &layer, const Blocks &blocks)
      : backend_(backend),
        layer_(layer),
        blocks_(blocks),
        sum_type_(describe(layer.type).sum_type),
        weights_(backend, layer.type, weights_shape(),
                 layer.is_sampled() ? layer.weights : as_column(layer.weights)),
        x_(backend, layer.type, x_shape(), layer.x),
        y_(backend, layer.type, layer.y_apart ? result_shape(layer.y) : Shape{0, 0, 1},
           layer.is_sampled() ? as_column(layer.y) : layer.y),
        out_(backend, layer.type, result_shape({}),
             layer.is_sampled() ? as_column(layer.out) : layer.out, kGuardBytes),
        gate_(backend, sum_type_, {is_gated() ? static_cast<int64_t>(blocks.size()) : 0, 1, 1},
              {true, layer.seed % 4 == 0 ? Fit::spread : Fit::packed}),
        scalars_(backend, encode(sum_type_, {layer.alpha, layer.beta}),
                 layer.device_scalars ? SPLA_MEMORY_DEFAULT : SPLA_MEMORY_HOST) {
    fill(layer.seed);
  }

  const spla_dense *weights() const { return weights_.view(); }

  // Writes new contents to the same addresses.
  void fill(uint64_t seed) {
    Random random(~seed);
    Grids weights = draw_numbers(weights_, layer_, layer_.data == Data::long_weights, random);
    Grids x = draw_numbers(x_, layer_, layer_.data == Data::long_x, random);
    Grids gate = draw_numbers(gate_, layer_, false, random);
    for (double &factor : gate[0].reshaped()) factor *= random() % 4 == 0 ? 0 : 0.5;
    if (layer_.values == Values::ones && !layer_.is_sampled()) weights[0].setOnes();
    if (layer_.data == Data::non_finite) add_non_finite(x, random);
    Grids y;
    if (layer_.beta != 0) {
      Operand &start = layer_.y_apart ? y_ : out_;
      y = draw_numbers(start, layer_, false, random);
      start.write(y);
    }
    weights_.write(layer_.is_sampled() ? weights : with_unused_poisoned(weights, gate[0]));
    x_.write(x);
    gate_.write(gate);
    if (!layer_.is_sampled()) {
      for (Grid &values : weights) scale_blocks(values, gate[0], layer_.type);
    }
    predict(weights, x, y, gate[0]);
  }

  void reset_result() { out_.buffer().write(out_.buffer().written()); }

  void launch(const Plan &plan, const Buffer &workspace) const {
    if (layer_.is_sampled()) {
      auto product = common_fields<spla_sampled_product>();
      product.left = weights_.view();
      product.right = x_.view();
      EXPECT_OK(spla_multiply_sampled(plan.get(), &product, backend_.stream()));
      return;
    }
    auto product = common_fields<spla_product>();
    product.x = x_.view();
    if (layer_.values == Values::external) product.values = weights_.view();
    product.workspace = workspace.data();
    product.workspace_bytes = static_cast<int64_t>(workspace.size());
    EXPECT_OK(spla_multiply(plan.get(), &product, backend_.stream()));
  }

  Bytes checked_bits() {
    Bytes bits = out_.buffer().read();
    if (bits != image_) compare(bits);
    EXPECT(weights_.buffer().is_unchanged() && y_.buffer().is_unchanged());
    return bits;
  }

 private:
  static constexpr int64_t kGuardBytes = 4096;

  static Arrangement as_column(const Arrangement &other) { return {true, other.fit}; }
  bool is_gated() const { return has_flag(layer_, SPLA_OPTION_GATED); }
  bool is_flipped() const {
    return layer_.product == Product::dense_times_sparse ||
           layer_.product == Product::dense_times_transpose;
  }
  int64_t block_size() const { return int64_t{layer_.block_rows} * layer_.block_columns; }
  int64_t entries() const { return static_cast<int64_t>(blocks_.size()) * block_size(); }
  int64_t batches(const Arrangement &of) const { return of.shared ? 1 : layer_.batches; }
  int64_t inner_size() const {
    return layer_.is_sampled()     ? layer_.width
           : layer_.sums_columns() ? layer_.rows
                                   : layer_.columns;
  }
  Shape weights_shape() const {
    if (layer_.is_sampled()) return {layer_.rows, layer_.width, batches(layer_.weights)};
    return {entries(), 1, batches(layer_.weights)};
  }
  Shape x_shape() const {
    return {inner_size(), layer_.is_sampled() ? layer_.columns : layer_.width, batches(layer_.x),
            is_flipped()};
  }
  Shape result_shape(const Arrangement &of) const {
    if (layer_.is_sampled()) return {entries(), 1, batches(of)};
    return {layer_.sums_columns() ? layer_.columns : layer_.rows, layer_.width, batches(of),
            is_flipped()};
  }

  static void add_non_finite(Grids &x, Random &random) {
    for (Grid &grid : x) {
      for (int64_t j = 0; j < grid.cols() && grid.rows() > 0; j += 2)
        grid(static_cast<int64_t>(random() % grid.rows()), j) = j % 4 == 0 ? kNan : INFINITY;
    }
  }

  // NaN beyond the matrix's edge, and behind each closed gate.
  Grids with_unused_poisoned(Grids &values, const Grid &gate) const {
    Grids poisoned(values.size(), Grid::Constant(entries(), 1, kNan));
    for (size_t b = 0; b < values.size(); ++b) {
      for (size_t k = 0; k < blocks_.size(); ++k) {
        const Tile tile(layer_, blocks_, k);
        if (!is_gated() || gate(static_cast<int64_t>(k)) != 0)
          tile.in(poisoned[b]) = tile.in(values[b]);
      }
    }
    return poisoned;
  }

  void scale_blocks(Grid &values, const Grid &gate, int32_t type) const {
    for (int64_t i = 0; i < gate.size() * block_size(); ++i) {
      const double factor = gate(i / block_size());
      values(i) = factor == 0 ? 0 : rounded_to(type, factor * values(i));
    }
  }

  Grid scaled_sums(const Grid &weights, const Grid &x, const Grid &gate, double alpha) const {
    Grid sums = layer_.is_sampled() ? sampled(layer_, blocks_, weights, x)
                                    : multiplied(layer_, blocks_, weights, x);
    if (layer_.is_sampled()) scale_blocks(sums, gate, SPLA_TYPE_F64);
    if (alpha == 0) sums.setZero();
    if (alpha != 1) sums *= alpha;
    return sums;
  }

  void predict(const Grids &weights, const Grids &x, const Grids &y, const Grid &gate) {
    const double rounding = (4 + std::sqrt(inner_size())) * describe(sum_type_).epsilon +
                            (has_flag(layer_, SPLA_OPTION_TF32) ? 0x1p-9 : 0);
    expected_.clear();
    slack_.clear();
    for (size_t b = 0; b < static_cast<size_t>(layer_.batches); ++b) {
      expected_.push_back(scaled_sums(batch_of(weights, b), batch_of(x, b), gate, layer_.alpha));
      if (!y.empty()) expected_[b] += layer_.beta * batch_of(y, b);
      if (layer_.data != Data::reals) continue;
      Grid magnitude = scaled_sums(batch_of(weights, b).cwiseAbs(), batch_of(x, b).cwiseAbs(),
                                   gate.cwiseAbs(), std::abs(layer_.alpha));
      if (!y.empty()) magnitude += std::abs(layer_.beta) * batch_of(y, b).cwiseAbs();
      slack_.push_back(rounding * magnitude);
    }
    image_ = out_.image_of(expected_);
  }

  template <class Fields>
  Fields common_fields() const {
    auto product = blank<Fields>();
    product.out = out_.view();
    if (layer_.alpha != 1 || layer_.device_scalars) product.alpha = scalars_.data();
    if (layer_.beta != 0 || layer_.device_scalars || layer_.y_apart) {
      product.beta = scalars_.data() + describe(sum_type_).bytes;
      product.y = layer_.y_apart ? y_.view() : out_.view();
    }
    if (layer_.device_scalars && backend_.is_gpu()) product.scalar_memory = SPLA_MEMORY_DEVICE;
    if (is_gated()) product.gate = gate_.view();
    return product;
  }

  bool is_right(double value, int64_t b, int64_t i, int64_t j) const {
    const double expected = expected_[b](i, j);
    if (!std::isfinite(expected)) return !std::isfinite(value);
    if (slack_.empty()) return value == rounded_to(layer_.type, expected);
    const double least_normal = layer_.type == SPLA_TYPE_F16 ? 0x1p-14 : 0;
    return std::abs(value - expected) <=
           slack_[b](i, j) + describe(layer_.type).epsilon * (std::abs(expected) + least_normal);
  }

  void compare(Bytes bits) const {
    const size_t size = describe(layer_.type).bytes;
    std::ostringstream first;
    int64_t wrong = 0, top = out_.shape().rows, bottom = 0, left = out_.shape().columns, right = 0;
    out_.for_each([&](int64_t b, int64_t i, int64_t j, int64_t offset) {
      if (std::memcmp(&bits[offset], &image_[offset], size) == 0) return;
      const double value = load(layer_.type, &bits[offset]).real();
      std::memcpy(&bits[offset], &image_[offset], size);
      if (is_right(value, b, i, j)) return;
      if (wrong++ == 0) {
        first << '(' << i << ", " << j << ") of batch " << b << " is " << value << ", not "
              << expected_[b](i, j);
      }
      top = std::min(top, i);
      bottom = std::max(bottom, i);
      left = std::min(left, j);
      right = std::max(right, j);
    });
    if (wrong > 0) {
      first << "; " << wrong << " of " << layer_.batches * expected_[0].size() << " are wrong, in "
            << top << ".." << bottom << " by " << left << ".." << right;
      throw Failure((layer_.is_sampled() ? "(entry, 0) = " : "(feature, sample) = ") + first.str());
    }
    if (bits != image_) throw Failure("memory beside the result was written");
  }

  Backend &backend_;
  Layer layer_;
  const Blocks &blocks_;
  int32_t sum_type_;
  Operand weights_, x_, y_, out_, gate_;
  Buffer scalars_;
  Grids expected_, slack_;  // with no slack, results are exact
  Bytes image_;
};

// ---- Matrices, plans and paths
// -------------------------------------------------------------------

class BlockMatrix {
 public:
  BlockMatrix(Backend &backend, const Layer &layer, const Blocks &blocks, const spla_dense &values)
      : rows_(backend, encode_indices(SPLA_INDEX_32, 0, row_array(layer, blocks))),
        columns_(backend, encode_indices(SPLA_INDEX_32, 0, indices(blocks, &Block::column))),
        stale_values_(
            backend,
            Bytes(layer.values == Values::updated ? values.rows * describe(layer.type).bytes : 0)) {
    auto bsr = blank<spla_sparse>();
    bsr.flags = (layer.blocks_by_column ? SPLA_SPARSE_BLOCKS_BY_COLUMN : 0) |
                (layer.values == Values::borrowed ? SPLA_SPARSE_BORROW : 0);
    bsr.rows = layer.rows;
    bsr.columns = layer.columns;
    bsr.entries = static_cast<int64_t>(blocks.size());
    (layer.order >= Order::shuffled ? bsr.row_indices : bsr.offsets) = rows_.data();
    bsr.column_indices = columns_.data();
    const bool takes_values = layer.values == Values::copied || layer.values == Values::borrowed;
    bsr.values = takes_values ? values.data : stale_values_.data();
    bsr.type = layer.type;
    bsr.block_rows = layer.block_rows;
    bsr.block_columns = layer.block_columns;
    spla_matrix *matrix = nullptr;
    EXPECT_OK(spla_matrix_from_bsr(backend.context(), &bsr, backend.stream(), &matrix));
    matrix_.reset(matrix);
  }

  const spla_matrix *get() const { return matrix_.get(); }

 private:
  static std::vector<int64_t> indices(const Blocks &blocks, int64_t Block::*axis) {
    std::vector<int64_t> result;
    for (const Block &block : blocks) result.push_back(block.*axis);
    return result;
  }

  static std::vector<int64_t> row_array(const Layer &layer, const Blocks &blocks) {
    std::vector<int64_t> rows = indices(blocks, &Block::row), offsets;
    if (layer.order >= Order::shuffled) return rows;
    for (int64_t row = 0; row <= block_rows_of(layer); ++row)
      offsets.push_back(std::lower_bound(rows.begin(), rows.end(), row) - rows.begin());
    return offsets;
  }

  Buffer rows_, columns_, stale_values_;
  Matrix matrix_;
};

struct Path {
  const char *tuning = nullptr;
  const char *instruction = nullptr;  // as a plan's reason names it
  bool merges = false;

  std::string name() const { return tuning ? tuning : "untuned"; }
};

std::vector<Path> paths_for(const Backend &backend, const Layer &layer) {
  if (!backend.is_gpu()) return {{}};
  if (!layer.is_sampled() && !has_flag(layer, SPLA_OPTION_FINITE_INPUTS))
    return {{"tiles=plain"},
            {"tiles=mma", "mma.sync"},
            {"tiles=wgmma", "wgmma"},
            {"tiles=wgmma,strip_rows=256,slab=32,band=3", "wgmma"},
            {}};
  return {{"tiles=plain"},
          {"tiles=mma,merge=0", "mma.sync"},
          {"tiles=mma,merge=1", "mma.sync", true},
          {"tiles=wgmma,merge=0", "wgmma"},
          {"tiles=wgmma,merge=1", "wgmma", true},
          {}};
}

// Null where the GPU or the build lacks the path.
Plan make_plan(Backend &backend, const Layer &layer, const spla_matrix *matrix, const Path &path) {
  auto options = blank<spla_plan_options>();
  options.flags = layer.flags;
  options.format = path.tuning ? SPLA_FORMAT_BSR : SPLA_FORMAT_AUTO;
  options.dense_columns = layer.hint;
  if (layer.product == Product::transposed || layer.product == Product::dense_times_transpose)
    options.operation = SPLA_OPERATION_TRANSPOSE;
  if (layer.product >= Product::dense_times_sparse) options.kind = SPLA_KIND_DENSE_TIMES_SPARSE;
  if (layer.values == Values::external) options.values = SPLA_VALUES_EXTERNAL;
  if (layer.values == Values::updated) options.values = SPLA_VALUES_UPDATABLE;
  if (layer.is_sampled()) {
    options.kind = SPLA_KIND_SAMPLED;
    options.values = 0;
    options.flags &= ~uint32_t{SPLA_OPTION_GATED};
  }
  const Tuning tuning(path.tuning);
  spla_plan *plan = nullptr;
  const spla_status status = spla_plan_create(matrix, &options, backend.stream(), &plan);
  if (status == SPLA_ERROR_UNSUPPORTED && path.instruction) {
    static std::set<std::string> reported;
    if (reported.insert(path.name()).second)
      WARN("Skipping " << path.name() << ": " << spla_last_error());
    return nullptr;
  }
  expect_status(status, SPLA_OK, "spla_plan_create()");
  return Plan(plan);
}

bool must_use_tensor_cores(const Layer &layer) {
  const int32_t side = layer.block_rows;
  return describe(layer.type).bytes == 2 && side == layer.block_columns &&
         (side == 64 || side == 128 || (!layer.is_sampled() && (side == 16 || side == 32))) &&
         layer.rows % side == 0 && layer.columns % side == 0 && layer.percent > 0 &&
         layer.values != Values::ones;
}

void check_reason(const Layer &layer, const Plan &plan, const Path &path) {
  if (path.instruction && must_use_tensor_cores(layer)) expect_reason_has(plan, path.instruction);
  if (path.tuning && !path.instruction)
    EXPECT(!reason_has(plan, "wgmma") && !reason_has(plan, "mma.sync"));
  if (path.tuning && !path.merges && !layer.is_sampled()) EXPECT(!reason_has(plan, "merged"));
}

void check_use(Backend &backend, const Layer &layer, const Blocks &blocks, Operands &operands,
               const Plan &plan) {
  const Buffer workspace(backend,
                         Bytes(layer.own_workspace ? info_of(plan).workspace_bytes : 0, kPoison));
  if (layer.values == Values::updated)
    EXPECT_OK(spla_plan_update_values(plan.get(), operands.weights(), backend.stream()));
  operands.reset_result();
  if (layer.use == Use::captured) {
    const Graph graph(backend.stream(), [&] { operands.launch(plan, workspace); });
    EXPECT(graph.only_computes_and_copies());
    for (uint64_t replay = 1; replay <= 2; ++replay) {
      operands.fill(layer.seed + replay);
      operands.reset_result();
      graph.launch();
      operands.checked_bits();
    }
  } else if (layer.use == Use::changing) {
    Layer other = layer;
    other.seed += 1;
    other.width += 72;
    other.x.by_column ^= layer.seed % 2 == 0;
    Operands others(backend, other, blocks);
    operands.launch(plan, workspace);
    others.launch(plan, workspace);
    operands.checked_bits();
    const Note note("with other operands");
    others.checked_bits();
  } else {
    operands.launch(plan, workspace);
    const Bytes bits = operands.checked_bits();
    for (int run = 0; run < 3 && layer.use == Use::repeated; ++run) {
      operands.reset_result();
      operands.launch(plan, workspace);
      EXPECT(operands.checked_bits() == bits);
    }
  }
}

// Each path that fails, with its message; nothing if all pass.
std::string failures_of(Backend &backend, const Layer &layer) {
  const Blocks blocks = draw_blocks(layer);
  Operands operands(backend, layer, blocks);
  const BlockMatrix matrix(backend, layer, blocks, *operands.weights());
  std::string failures;
  for (const Path &path : paths_for(backend, layer)) {
    try {
      const Plan plan = make_plan(backend, layer, matrix.get(), path);
      if (!plan) continue;
      check_use(backend, layer, blocks, operands, plan);
      check_reason(layer, plan, path);
    } catch (const Failure &failure) {
      failures += " | " + path.name() + ": " + failure.what();
      if (failure.status == SPLA_ERROR_DEVICE) throw Failure(failures, failure.status);
    }
  }
  return failures;
}

}  // namespace

void Layer::cover(int64_t least_rows, int64_t least_columns) {
  rows = round_up(least_rows, block_rows);
  columns = round_up(least_columns, block_columns);
}

void check(const std::vector<Layer> &layers, size_t cpu_step) {
  for (Backend *backend : backends()) {
    const size_t step = backend->is_gpu() ? 1 : cpu_step;
    size_t failed = 0;
    for (size_t i = 0; i < layers.size() && step != kNotOnCpu; i += step) {
      const std::string name = backend->name() + (" " + text_of(layers[i]));
      std::string failures;
      bool can_go_on = true;
      try {
        failures = failures_of(*backend, layers[i]);
      } catch (const Failure &failure) {
        failures = std::string(" ") + failure.what();
        can_go_on = failure.status != SPLA_ERROR_DEVICE;
      }
      if (failures.empty()) {
        SUCCEED(name);
        continue;
      }
      // Catch2 would wrap the line.
      std::printf("%s%s\n", name.c_str(), failures.c_str());
      std::fflush(stdout);
      ++failed;
      if (!can_go_on) break;
    }
    if (failed > 0) FAIL_CHECK(failed << " of the layers above failed on the " << backend->name());
  }
}

}  // namespace conformance::layer
