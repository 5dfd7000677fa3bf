// The GPU's kernel families. The caller makes the context current.
//
// CUDA loads a kernel at its first use, which may block. So making a Kernel loads all that it will
// launch, and the load_* functions load those that need no plan.
#pragma once

#include "cuda/device.hpp"

namespace libspla::core::gpu {

// arrays.cu
void load_array_kernels();
// Lowers *first_bad to the first element that IndexArray::is_valid refuses.
void find_bad_index(IndexArray array, int64_t count, int64_t limit, bool ascending,
                    int64_t *first_bad, Stream stream);
void copy_indices(void *destination, bool wide, IndexArray source, int64_t count, Stream stream);
void gather_values(void *destination, int32_t type, ValueSource source, ValueMap map, int64_t count,
                   Stream stream);
// Ends a product whose sums lie in one array.
void store_sums(const void *sums, int32_t type, int64_t rows, const Product &product,
                Stream stream);

// steps.cu and sort.cu: planning.
void run_step(const AnyStep &any, int64_t count, Stream stream);
uint64_t *sort_keys(uint64_t *keys, uint64_t *spare, int64_t count, int first_bit, int end_bit,
                    Storage &storage);
Pairs sort_pairs(Pairs pairs, Pairs spare, int64_t count, int bits, Storage &storage);

// dot.cu
void load_dot_kernels();
void dot(int32_t type, int64_t rows, const Product &product, Stream stream);

// csr.cu: its products compute their dot.
void load_csr_kernels();
std::unique_ptr<Kernel> make_csr_kernel(const CsrView &csr, int32_t type, DenseHint hint,
                                        Storage &storage, const DeviceTraits &device);
int64_t unplanned_csr_bytes(const CsrView &csr, int32_t type);
void multiply_unplanned_csr(const CsrView &csr, const ColumnBlock &block, Stream stream);

// scatter.cu: the workspace holds a sum for each row of the result.
void load_scatter_kernels();
void scatter_entries(const UnplannedCsr &matrix, const Product &product, Stream stream);

// coo.cu
std::unique_ptr<Kernel> make_coo_kernel(const CooView &coo, int32_t type, DenseHint hint,
                                        Storage &storage, const DeviceTraits &device);

// packeted.cpp, and its parts, which share its scratch.
std::unique_ptr<Kernel> make_packeted_kernel(const PacketedView &view, int32_t type,
                                             const DeviceTraits &device);
std::unique_ptr<Kernel> make_slices_kernel(const PacketedView &view, int32_t type);
std::unique_ptr<Kernel> make_few_slices_kernel(const PacketedView &view, int32_t type);
std::unique_ptr<Kernel> make_resident_kernel(const PacketedView &view, int32_t type,
                                             const DeviceTraits &device);
std::unique_ptr<Kernel> make_wide_kernel(const PacketedView &view, int32_t type,
                                         const DeviceTraits &device);

// bundles.cu
std::unique_ptr<Kernel> make_bundle_kernel(const BundleView &view, int32_t type);

// panels.cu
std::unique_ptr<Kernel> with_panels(std::unique_ptr<Kernel> kernel, const Panels &panels,
                                    int32_t type);

// sampled.cu
void load_sampled_kernels(int32_t type);
void multiply_sampled(const SampledProduct &product, const DeviceTraits &device, Stream stream);

// bsr.cpp: for any block, type and operands. Making a kernel also loads what gate_blocks needs.
std::unique_ptr<Kernel> make_bsr_kernel(const BsrView &view, int32_t type,
                                        const BsrOptions &options, Storage &storage,
                                        const DeviceTraits &device);
std::unique_ptr<Sampler> make_bsr_sampler(const BsrView &view, int32_t type,
                                          const BsrOptions &options, Storage &storage);

// bsr_gate.cu
void gate_blocks(void *destination, int32_t type, ValueSource values, RowVector gate,
                 int64_t block_size, int64_t blocks, Stream stream);

// softmax.cu
void load_softmax_kernels(int32_t type);
void softmax(const Softmax &softmax, Stream stream);

// cg.cu: it makes the context current by itself.
std::unique_ptr<cg::Passes> make_cg_passes(const Device &device, const cg::Arrays &arrays,
                                           Storage &storage);

// vendor.cpp
void require_vendor();
std::unique_ptr<Kernel> make_vendor_kernel(const CsrView &csr, int32_t type);

}  // namespace libspla::core::gpu
