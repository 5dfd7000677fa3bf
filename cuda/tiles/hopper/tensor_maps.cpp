#include "cuda/tiles/hopper/tensor_maps.hpp"

#include <dlfcn.h>

#include <atomic>

#include "plan/gpu.hpp"
#include "support/error.hpp"
#include "support/nvidia_driver.hpp"

namespace libspla::core::gpu {
namespace {

using Encode = decltype(&cuTensorMapEncodeTiled);

std::atomic<Encode> &encoder() {
  static std::atomic<Encode> function = nullptr;
  return function;
}

struct Rows {
  const uint16_t *data;
  int64_t length, count, stride, batch_stride;
};

bool map_rows(TensorMap &result, const Rows &rows, int32_t batches, int32_t box_length,
              int32_t box_rows) {
  // The stride of an axis with one element is never used, but must be valid.
  constexpr int64_t unused_stride = 64;
  result.has_batches = rows.batch_stride != 0;
  const int64_t stride = rows.count == 1 ? unused_stride : rows.stride;
  const int64_t batch_stride = result.has_batches ? rows.batch_stride : unused_stride;
  if (stride <= 0 || batch_stride < 0 || rows.length == 0 || rows.count == 0) return false;
  const cuuint64_t sizes[] = {static_cast<cuuint64_t>(rows.length),
                              static_cast<cuuint64_t>(rows.count),
                              static_cast<cuuint64_t>(result.has_batches ? batches : 1)};
  const cuuint64_t byte_strides[] = {2 * static_cast<cuuint64_t>(stride),
                                     2 * static_cast<cuuint64_t>(batch_stride)};
  const cuuint32_t box[] = {static_cast<cuuint32_t>(box_length), static_cast<cuuint32_t>(box_rows),
                            1};
  const cuuint32_t steps[] = {1, 1, 1};
  const CUtensorMapSwizzle swizzle = box_length == 64   ? CU_TENSOR_MAP_SWIZZLE_128B
                                     : box_length == 32 ? CU_TENSOR_MAP_SWIZZLE_64B
                                     : box_length == 16 ? CU_TENSOR_MAP_SWIZZLE_32B
                                                        : CU_TENSOR_MAP_SWIZZLE_NONE;
  return encoder().load(std::memory_order_relaxed)(
             &result.map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 3, const_cast<uint16_t *>(rows.data),
             sizes, byte_strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
             CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

}  // namespace

void load_tensor_maps() {
  if (encoder().load() != nullptr) return;
  void *address = dlsym(open_nvidia_driver(toolkit_version()).library, "cuTensorMapEncodeTiled");
  if (address == nullptr) {
    fail(SPLA_ERROR_OLD_DRIVER,
         "the NVIDIA driver lacks cuTensorMapEncodeTiled; update the driver");
  }
  encoder().store(reinterpret_cast<Encode>(address));
}

bool map_factor(TensorMap &result, const Factor &factor, int32_t batches, int32_t lines,
                int32_t inner) {
  if (!factor.aligned) return false;
  if (factor.across) {
    return map_rows(
        result, {factor.data, factor.lines, factor.inner, factor.inner_stride, factor.batch_stride},
        batches, lines, inner);
  }
  return map_rows(
      result, {factor.data, factor.inner, factor.lines, factor.line_stride, factor.batch_stride},
      batches, inner, lines);
}

bool map_tiles(TensorMap &result, const TileValues &values, int32_t batches) {
  const TileArrangement &tiles = values.arrangement;
  return values.aligned() && map_rows(result,
                                      {values.data, tiles.line_length, tiles.lines,
                                       tiles.line_length, values.batch_stride},
                                      batches, tiles.side, tiles.side);
}

}  // namespace libspla::core::gpu
