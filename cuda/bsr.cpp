// Chooses among the general kernels for BSR matrices.
#include "cuda/bsr.hpp"

#include <algorithm>

#include "support/types.hpp"

namespace libspla::core::gpu {
namespace {

Staging staging_for(const BsrView &matrix, int32_t type, const BsrOptions &options) {
  constexpr int32_t least_side = 8;
  if (type_is_complex(type) || std::min(matrix.shape.rows, matrix.shape.columns) < least_side) {
    return Staging::none;
  }
  return options.tf32 && type == SPLA_TYPE_F32 ? Staging::tf32 : Staging::exact;
}

class BsrKernel final : public Kernel {
 public:
  BsrKernel(const BsrView &matrix, int32_t type, const BsrOptions &options, Storage &storage,
            DeviceTraits device)
      : matrix_(matrix),
        type_(type),
        device_(std::move(device)),
        streamed_(plan_bsr_streamed(matrix, type, device_, storage)),
        staging_(staging_for(matrix, type, options)) {
    load_bsr_vector_kernels(type);
    load_bsr_column_kernels(type);
    load_gate_kernels(type);
    if (staging_ != Staging::none) staging_ = load_bsr_staged_kernel(matrix, type, staging_);
  }

  void run(const Product &product, Stream stream) const override {
    if (multiply_bsr_streamed(matrix_, type_, streamed_, product, stream)) return;
    multiply_bsr_vector(matrix_, type_, product, device_, stream);
  }

  void run_block(const ColumnBlock &block, Stream stream) const override {
    multiply_bsr_columns(matrix_, block, stream);
  }

  // Few columns leave most of a tile empty, which only pays if it saves many launches.
  bool run_batches(const BatchedProduct &product, Stream stream) const override {
    constexpr int64_t least_columns = 16, many_batches = 16;
    if (staging_ == Staging::none || product.values.data == nullptr ||
        (product.columns < least_columns && product.batches < many_batches)) {
      return false;
    }
    multiply_bsr_staged(matrix_, type_, staging_, product, stream);
    return true;
  }

 private:
  BsrView matrix_;
  int32_t type_;
  DeviceTraits device_;
  StreamedPlan streamed_;
  Staging staging_;
};

class BsrSampler final : public Sampler {
 public:
  BsrSampler(const BsrView &matrix, int32_t type, const BsrOptions &options, Storage &storage)
      : blocks_(find_block_rows(matrix, storage)), staging_(staging_for(matrix, type, options)) {
    load_bsr_sampled_kernel(type);
    if (staging_ != Staging::none) {
      staging_ = load_bsr_staged_sampled_kernel(matrix, type, staging_);
    }
  }

  void run(const SampledProduct &product, Stream stream) const override {
    constexpr int64_t least_inner = 8;
    if (staging_ == Staging::none || product.inner < least_inner) {
      sample_bsr_entries(blocks_, product, stream);
    } else {
      sample_bsr_staged(blocks_, staging_, product, stream);
    }
  }

 private:
  SampledBlocks blocks_;
  Staging staging_;
};

}  // namespace

std::unique_ptr<Kernel> make_bsr_kernel(const BsrView &view, int32_t type,
                                        const BsrOptions &options, Storage &storage,
                                        const DeviceTraits &device) {
  return std::make_unique<BsrKernel>(view, type, options, storage, device);
}

std::unique_ptr<Sampler> make_bsr_sampler(const BsrView &view, int32_t type,
                                          const BsrOptions &options, Storage &storage) {
  return std::make_unique<BsrSampler>(view, type, options, storage);
}

}  // namespace libspla::core::gpu
