// Bytes become the arrays of any layout, mostly valid ones. The constructor must accept exactly
// those that are, and a product must then be exact: all numbers are small integers.
#include <algorithm>
#include <span>
#include <vector>

#include "target.hpp"

namespace fuzz {
namespace {

// Zeros come after the last byte.
class Choices {
 public:
  explicit Choices(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  int32_t below(int64_t limit) {
    if (bytes_.empty()) return 0;
    const uint8_t byte = bytes_.front();
    bytes_ = bytes_.subspan(1);
    return static_cast<int32_t>(byte % std::max<int64_t>(limit, 1));
  }

  // Now and then the number gives way to one at an edge.
  int64_t mostly(int64_t number, int64_t limit) {
    if (below(256) != 255) return number;
    const int64_t edges[] = {-1,
                             limit,
                             limit + 1,
                             number - 1,
                             INT32_MAX - 1,
                             INT32_MIN,
                             (int64_t{1} << 32) + number,
                             INT64_MAX - 1,
                             INT64_MIN};
    return edges[below(std::size(edges))];
  }

 private:
  std::span<const uint8_t> bytes_;
};

// In memory of the exact size, so that the sanitizer sees any step outside.
class Indices {
 public:
  Indices() = default;
  Indices(const std::vector<int64_t> &numbers, int32_t type, int32_t base)
      : is_wide_(type == SPLA_INDEX_64), base_(base), wide_(numbers) {
    for (int64_t &number : wide_) number += base;
    narrow_.assign(wide_.begin(), wide_.end());
  }

  const void *data() const {
    return is_wide_ ? static_cast<const void *>(wide_.data()) : narrow_.data();
  }
  int64_t operator[](int64_t k) const {
    return std::max<int64_t>(is_wide_ ? wide_[k] : narrow_[k], -9) - base_;
  }

 private:
  bool is_wide_ = false;
  int32_t base_ = 0;
  std::vector<int64_t> wide_;
  std::vector<int32_t> narrow_;
};

template <class T>
class Trial {
 public:
  explicit Trial(Choices &choose) : choose_(choose), layout_(SPLA_LAYOUT_CSR + choose.below(4)) {
    choose_sizes();
    choose_arrays();
  }

  void check() {
    constexpr decltype(&spla_matrix_from_csr) makers[] = {
        spla_matrix_from_csr, spla_matrix_from_csc, spla_matrix_from_coo, spla_matrix_from_bsr};
    spla_matrix *made = nullptr;
    const spla_status status =
        makers[layout_ - SPLA_LAYOUT_CSR](context(), &given_, nullptr, &made);
    const Matrix matrix(made);
    const bool is_valid = expand();
    REQUIRE(status == (is_valid ? SPLA_OK : SPLA_ERROR_DATA));
    if (!is_valid) return;
    std::vector<T> exported(dense_.size());
    const spla_dense whole = view_of(exported, given_.rows, given_.columns);
    REQUIRE(spla_matrix_to_dense(made, &whole, nullptr) == SPLA_OK && exported == dense_);
    check_product(made);
  }

 private:
  void choose_sizes() {
    const bool is_bsr = layout_ == SPLA_LAYOUT_BSR;
    given_.type = sizeof(T) == 4 ? SPLA_TYPE_F32 : SPLA_TYPE_F64;
    given_.flags = choose_.below(2) * SPLA_SPARSE_BORROW;
    given_.offset_type = choose_.below(2);
    given_.index_type = choose_.below(2);
    given_.index_base = choose_.below(2);
    given_.symmetry = is_bsr ? 0 : std::max(choose_.below(8) - 4, 0);
    given_.rows = choose_.below(100);
    given_.columns = given_.symmetry != 0 ? given_.rows : choose_.below(100);
    given_.entries = choose_.below(256);
    if (!is_bsr) return;
    given_.block_rows = height_ = 1 + choose_.below(9);
    given_.block_columns = width_ = 1 + choose_.below(9);
    given_.flags |= choose_.below(2) * SPLA_SPARSE_BLOCKS_BY_COLUMN;
  }

  void choose_arrays() {
    const bool by_column = layout_ == SPLA_LAYOUT_CSC;
    const int64_t down = (given_.rows + height_ - 1) / height_;
    const int64_t across = (given_.columns + width_ - 1) / width_;
    lines_ = by_column ? across : down;
    places_ = by_column ? down : across;
    has_offsets_ = layout_ == SPLA_LAYOUT_BSR ? choose_.below(2) : layout_ != SPLA_LAYOUT_COO;
    std::vector<int64_t> majors(given_.entries), minors(given_.entries), offsets(lines_ + 1);
    for (int64_t &major : majors) major = choose_.below(lines_);
    if (has_offsets_) std::ranges::sort(majors);
    for (int64_t line = 0; line <= lines_; ++line) {
      const int64_t before = std::ranges::count_if(majors, [&](int64_t at) { return at < line; });
      offsets[line] = choose_.mostly(before, given_.entries);
    }
    for (int64_t k = 0; k < given_.entries; ++k) {
      minors[k] =
          choose_.mostly(choose_.below(given_.symmetry != 0 ? majors[k] + 1 : places_), places_);
      majors[k] = choose_.mostly(majors[k], lines_);
    }
    minors_ = {minors, given_.index_type, given_.index_base};
    majors_ = has_offsets_ ? Indices(offsets, given_.offset_type, given_.index_base)
                           : Indices(majors, given_.index_type, given_.index_base);
    (has_offsets_ ? given_.offsets : given_.row_indices) = majors_.data();
    (by_column ? given_.row_indices : given_.column_indices) = minors_.data();
    values_.assign(given_.entries * height_ * width_, 1);
    if (choose_.below(4) == 0) return;
    for (T &value : values_) value = static_cast<T>(choose_.below(41) - 20);
    given_.values = values_.data();
  }

  bool offsets_are_valid() const {
    for (int64_t line = 0; line < lines_; ++line) {
      if (majors_[line] > majors_[line + 1]) return false;
    }
    return majors_[0] == 0 && majors_[lines_] == given_.entries;
  }

  // Fills dense_, and tells whether the arrays are valid.
  bool expand() {
    if (has_offsets_ && !offsets_are_valid()) return false;
    dense_.resize(given_.rows * given_.columns);
    bool above = false, below = false;
    for (int64_t k = 0, line = 0; k < given_.entries; ++k) {
      while (has_offsets_ && majors_[line + 1] <= k) ++line;
      int64_t major = has_offsets_ ? line : majors_[k], minor = minors_[k];
      if (major < 0 || major >= lines_ || minor < 0 || minor >= places_) return false;
      above |= major < minor;
      below |= major > minor;
      if (layout_ == SPLA_LAYOUT_CSC) std::swap(major, minor);
      add_block(k, major * height_, minor * width_);
    }
    return given_.symmetry == 0 || !above || !below;
  }

  void add_block(int64_t k, int64_t top, int64_t left) {
    const bool by_column = (given_.flags & SPLA_SPARSE_BLOCKS_BY_COLUMN) != 0;
    for (int32_t at = 0; at < height_ * width_; ++at) {
      const int64_t row = top + (by_column ? at % height_ : at / width_);
      const int64_t column = left + (by_column ? at / height_ : at % width_);
      if (row >= given_.rows || column >= given_.columns) continue;
      const T value = values_[k * height_ * width_ + at];
      dense_[row * given_.columns + column] += value;
      if (given_.symmetry == 0 || row == column) continue;
      dense_[column * given_.columns + row] +=
          given_.symmetry == SPLA_SYMMETRY_SKEW ? -value : value;
    }
  }

  void check_product(const spla_matrix *matrix) {
    auto options = blank<spla_plan_options>();
    options.format = choose_.below(SPLA_FORMAT_PACKETED + 1);
    options.operation = choose_.below(3);
    options.values = choose_.below(2);
    const int64_t width = options.dense_columns = 1 + choose_.below(2) * choose_.below(20);
    spla_plan *made = nullptr;
    REQUIRE(spla_plan_create(matrix, &options, nullptr, &made) == SPLA_OK);
    const Plan plan(made);

    const bool plain = options.operation == SPLA_OPERATION_PLAIN;
    const int64_t rows = plain ? given_.rows : given_.columns;
    const int64_t columns = plain ? given_.columns : given_.rows;
    std::vector<T> x(columns * width), y(rows * width, 99), expected(y.size());
    for (size_t k = 0; k < x.size(); ++k) x[k] = static_cast<T>(k % 13);
    for (int64_t k = 0; k < std::ssize(dense_); ++k) {
      int64_t row = k / given_.columns, column = k % given_.columns;
      if (!plain) std::swap(row, column);
      for (int64_t j = 0; j < width && dense_[k] != 0; ++j)
        expected[row * width + j] += dense_[k] * x[column * width + j];
    }
    const spla_dense in = view_of(x, columns, width), out = view_of(y, rows, width);
    auto product = blank<spla_product>();
    product.x = &in;
    product.y = &out;
    REQUIRE(spla_multiply(made, &product, nullptr) == SPLA_OK && y == expected);
  }

  static spla_dense view_of(std::vector<T> &elements, int64_t rows, int64_t columns) {
    auto view = blank<spla_dense>();
    view.flags = SPLA_DENSE_CONTIGUOUS;
    view.data = elements.data();
    view.rows = rows;
    view.columns = columns;
    return view;
  }

  Choices &choose_;
  int32_t layout_, height_ = 1, width_ = 1;
  int64_t lines_ = 0, places_ = 0;  // of the major and minor indices, in blocks
  bool has_offsets_ = false;
  spla_sparse given_ = blank<spla_sparse>();
  Indices majors_, minors_;
  std::vector<T> values_, dense_;
};

}  // namespace
}  // namespace fuzz

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz::Choices choose({data, size});
  if (choose.below(2) == 0) {
    fuzz::Trial<double>(choose).check();
  } else {
    fuzz::Trial<float>(choose).check();
  }
  return 0;
}
