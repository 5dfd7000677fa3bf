// The tensor-core kernels. The caller makes the context current, and loads each before its launch.
#pragma once

#include "cuda/device.hpp"
#include "cuda/tiles/operands.hpp"
#include "tiles/costs.hpp"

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
int32_t region_line_limit(const DeviceTraits &device);
void load_region_kernel(const TileDevice &device, const RegionView &layout);
void sample_regions(const TileDevice &device, const RegionView &layout, const TileSamples &samples,
                    Stream stream);

// merge.cu: writes whole cells of 64 x 64, in the order of `values` inside.
void load_merge_kernel();
void merge_values(const TileValues &values, const int32_t *places, int64_t cells, void *merged,
                  Stream stream);

// hopper/. Loading sets device.starts_early. A product returns false, with nothing queued, for
// operands that the copy engine cannot read. `counter` is zero, and is left so.
bool has_hopper_kernels();
TileMachine describe_hopper(const TileDevice &device);
void load_hopper_strip_kernels(TileDevice &device, int32_t side);
bool multiply_strips_on_hopper(const TileDevice &device, const StripProduct &product,
                               uint32_t *counter, Stream stream);
void load_sweep_kernel(TileDevice &device);
bool sample_sweeps(const TileDevice &device, const SweepView &layout, const TileSamples &samples,
                   Stream stream);
void load_hopper_region_kernel(TileDevice &device, const RegionView &layout);
bool sample_regions_on_hopper(const TileDevice &device, const RegionView &layout,
                              const TileSamples &samples, Stream stream);

}  // namespace libspla::core::gpu
