// Lets a kernel that wants row-major operands take column-major ones.
//
// Layout  After the kernel's own scratch come a panel for X and one for the result, each with a few
//         columns, row-major and aligned. Columns beyond the width are zero.
// Work    For each panel's worth of columns: copy X and, if it may be read, y; multiply; copy back.
//         A thread copies 16 bytes of a panel's row, and its neighbours those of the next rows.
// Holds   Elements are only copied, so a result is rounded once.
#include "cuda/lane_columns.cuh"
#include "plan/dense_hint.hpp"

namespace libspla::core::gpu {
namespace {

struct PanelCopy {
  static constexpr int group_rows = 16;

  DenseView view;
  uint4 *panel;
  int64_t rows;
  int32_t width, quad_shift;

  int64_t threads() const { return round_up(rows, group_rows) << quad_shift; }
};

template <class T, bool ToPanel>
__global__ void copy_panel(PanelCopy copy, int64_t threads) {
  constexpr int length = 16 / sizeof(T);
  for_each_element(threads, [&](int64_t thread) {
    const int64_t group = thread / PanelCopy::group_rows;
    const int64_t row =
        (group >> copy.quad_shift) * PanelCopy::group_rows + thread % PanelCopy::group_rows;
    const int quad = group & ((1 << copy.quad_shift) - 1);
    if (row >= copy.rows) return;
    uint4 *own = copy.panel + (row << copy.quad_shift) + quad;
    uint4 word = ToPanel ? uint4{} : __ldcs(own);
    T elements[length];
    memcpy(elements, &word, sizeof word);
    char *first = copy.view.address(static_cast<int32_t>(row), quad * length);
#pragma unroll
    for (int e = 0; e < length; ++e) {
      if (quad * length + e >= copy.width) continue;
      T *element = reinterpret_cast<T *>(first + e * copy.view.column_stride);
      if constexpr (ToPanel) {
        elements[e] = *element;
      } else {
        *element = elements[e];
      }
    }
    memcpy(&word, elements, sizeof word);
    if constexpr (ToPanel) *own = word;
  });
}

template <class T>
class PanelKernel final : public Kernel {
 public:
  PanelKernel(std::unique_ptr<Kernel> &kernel, const Panels &panels)
      : kernel_(std::move(kernel)),
        panels_(panels),
        x_offset_(round_up(kernel_->scratch().bytes, 256)),
        result_offset_(x_offset_ + round_up(panels.x_rows * row_bytes(), 256)) {
    load_kernel(copy_panel<T, true>);
    load_kernel(copy_panel<T, false>);
  }

  Scratch scratch() const override {
    return {result_offset_ + panels_.result_rows * row_bytes(), kernel_->scratch().zeroed_bytes};
  }
  bool computes_dot() const override { return kernel_->computes_dot(); }
  void run(const Product &product, Stream stream) const override { kernel_->run(product, stream); }

  void run_block(const ColumnBlock &all, Stream stream) const override {
    const bool copies_x = goes_by_columns(all.first.x_stride, all.strides.x);
    const bool copies_result = goes_by_columns(all.first.out_stride, all.strides.out);
    if (all.first.dot != nullptr || !(copies_x || copies_result)) {
      return kernel_->run_block(all, stream);
    }
    for_each_pass(all, panels_.columns, [&](const ColumnBlock &block) {
      multiply(block, copies_x, copies_result, stream);
    });
  }

 private:
  int64_t row_bytes() const { return panels_.columns * int64_t{sizeof(T)}; }
  // Fewer columns get shorter rows.
  static int quad_shift(int64_t width) { return bits_for(divide_up(width * sizeof(T), 16) - 1); }

  void multiply(const ColumnBlock &given, bool copies_x, bool copies_result, Stream stream) const {
    ColumnBlock block = given;
    Product &first = block.first;
    const int64_t stride = int64_t{16 / sizeof(T)} << quad_shift(given.columns);
    char *x_panel = static_cast<char *>(first.workspace) + x_offset_;
    char *result_panel = static_cast<char *>(first.workspace) + result_offset_;
    if (copies_x) {
      copy<true>(DenseView::x_of<T>(given), x_panel, panels_.x_rows, given.columns, stream);
      first.x = x_panel;
      first.x_stride = stride;
      block.strides.x = 1;
    }
    // A beta on the device may be zero, and then y must not be read.
    const bool copies_y =
        first.beta.on_device == nullptr && !is_zero(from_number<Sum<T>>(first.beta.value));
    if (copies_result && copies_y) {
      copy<true>(DenseView::of<T>(first.y, first.y_stride, given.strides.y), result_panel,
                 panels_.result_rows, given.columns, stream);
      first.y = result_panel;
      first.y_stride = stride;
      block.strides.y = 1;
    }
    if (copies_result) {
      first.out = result_panel;
      first.out_stride = stride;
      block.strides.out = 1;
    }
    // Whole vectors, unless one of the caller's arrays sets the width.
    if (copies_x && copies_result && first.beta.on_device == nullptr && !first.has_epilogue()) {
      block.columns = round_up(block.columns, 16 / sizeof(T));
    }
    kernel_->run_block(block, stream);
    if (!copies_result) return;
    copy<false>(DenseView::of<T>(given.first.out, given.first.out_stride, given.strides.out),
                result_panel, panels_.result_rows, given.columns, stream);
  }

  template <bool ToPanel>
  void copy(const DenseView &view, char *panel, int64_t rows, int64_t width, Stream stream) const {
    const PanelCopy work{view, reinterpret_cast<uint4 *>(panel), rows, static_cast<int32_t>(width),
                         quad_shift(width)};
    launch(copy_panel<T, ToPanel>, element_grid(work.threads()), stream, work, work.threads());
  }

  std::unique_ptr<Kernel> kernel_;
  Panels panels_;
  int64_t x_offset_, result_offset_;
};

}  // namespace

std::unique_ptr<Kernel> with_panels(std::unique_ptr<Kernel> kernel, const Panels &panels,
                                    int32_t type) {
  return make_typed<PanelKernel>(type, kernel, panels);
}

}  // namespace libspla::core::gpu
