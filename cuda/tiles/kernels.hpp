// The tensor-core kernels. The caller makes the context current, and loads each before its launch.
#pragma once

#include "cuda/device.hpp"
#include "cuda/tiles/operands.hpp"

namespace libspla::core::gpu {

// Of one plan.
struct TileDevice {
  DeviceTraits traits;
  int32_t type;
  bool starts_early = false;
};

// strips.cu
// The architecture that this GPU's code was compiled for, as 80; it may be older than the GPU.
int32_t compiled_architecture();
void load_strip_kernel(const TileDevice &device, int32_t side);
void multiply_strips(const TileDevice &device, const StripProduct &product, Stream stream);

// regions.cu
int32_t region_unit_limit(const DeviceTraits &device);
void load_region_kernel(const TileDevice &device, int32_t cell);
void sample_regions(const TileDevice &device, const RegionView &layout, const TileSamples &samples,
                    Stream stream);

// merge.cu: writes whole cells of 64 x 64, in the order of `values` inside.
void load_merge_kernel();
void merge_values(const TileValues &values, const int32_t *places, int64_t cells, void *merged,
                  Stream stream);

// hopper/. `counter` is zero, and is left so. They return false, with nothing queued, for operands
// that the copy engine cannot read.
bool load_wgmma_strip_kernels(const TileDevice &device, int32_t side);  // true: can start early
bool multiply_strips_with_wgmma(const TileDevice &device, const StripProduct &product,
                                uint32_t *counter, Stream stream);
bool load_sweep_kernel(const TileDevice &device);  // likewise
bool sample_sweeps(const TileDevice &device, const SweepView &layout, const TileSamples &samples,
                   Stream stream);

}  // namespace libspla::core::gpu
