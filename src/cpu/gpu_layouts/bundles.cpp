// The GPU's bundles on the CPU, which is how a machine with no GPU tests them.
//
// Layout  See packeted/bundles/layout.hpp. The scratch holds the partial sums of split rows.
// Work    A task takes the slices of one thread block. The calling thread then finishes the split
//         rows.
// Holds   A row or a partial sum has one task, and partial sums are added in order.
#include "cpu/kernels.hpp"
#include "packeted/bundles/layout.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

template <class T>
class BundleKernel final : public Kernel {
 public:
  BundleKernel(const BundleView &view, ThreadPool &pool) : view_(view), pool_(pool) {}

  Scratch scratch() const override { return {view_.partials * int64_t{sizeof(Sum<T>)}}; }

  void run(const Product &product, Stream /*stream*/) const override {
    pool_.run(view_.blocks, [&](int64_t block, int /*worker*/) {
      for (int64_t slice = view_.block_starts[block].slice;
           slice < view_.block_starts[block + 1].slice; ++slice) {
        for (int stream = 0; stream < view_.streams(); ++stream) multiply(product, slice, stream);
      }
    });
    const Output<T> output(product);
    const auto *partials = static_cast<const Sum<T> *>(product.workspace);
    for (int64_t index = 0; index < view_.split_count; ++index) {
      const SplitRow &split = view_.split_rows[index];
      Sum<T> sum{};
      for (int piece = 0; piece < split.partials; ++piece) {
        sum += partials[split.first_partial + piece];
      }
      if (split.row >= 0) output.store(split.row, sum);
    }
  }

 private:
  void multiply(const Product &product, int64_t slice, int stream) const {
    const Input<T> x(product);
    const auto *values = static_cast<const T *>(product.values.values);
    const int height = view_.height;
    for (int row = 0; row < height; ++row) {
      Sum<T> sum{};
      for (int64_t step = view_.first_steps[slice]; step < view_.first_steps[slice + 1]; ++step) {
        const int64_t slot = step * view_.streams() + stream;
        const StepWord word = view_.words[slot];
        if (!word.has_row(height, row)) continue;
        sum += widen(values[slot * height + row]) * widen(x[word.column(height)]);
      }
      const Target target = view_.targets[(slice * view_.streams() + stream) * height + row];
      if (target.is_row()) Output<T>(product).store(target.code, sum);
      if (target.is_partial()) static_cast<Sum<T> *>(product.workspace)[target.partial()] = sum;
    }
  }

  BundleView view_;
  ThreadPool &pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_bundle_kernel(const BundleView &view, int32_t type, ThreadPool &pool) {
  return make_typed<BundleKernel>(type, view, pool);
}

}  // namespace libspla::core::cpu
