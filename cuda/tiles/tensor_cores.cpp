#include "cuda/tiles/tensor_cores.hpp"

namespace libspla::core::gpu {

TilePlanning::TilePlanning(Backend &backend, const BsrView &matrix, int32_t type,
                           const BsrOptions &options, Stream stream)
    : backend_(backend), device_{backend.traits(), type} {
  const TileOverrides overrides = tuning_for(device_.traits, type, 0).tiles;
  const bool is_half = type == SPLA_TYPE_F16 || type == SPLA_TYPE_BF16;
  if (!is_half || overrides.path == TilePath::plain || !suits_tiles(matrix)) return;

  const int32_t architecture = compiled_architecture();
  const bool has_mma = architecture >= 80;
  const bool has_wgmma =
      architecture == 90 && device_.traits.compute_capability == 90 && has_hopper_kernels();
  if ((overrides.path == TilePath::mma && !has_mma) ||
      (overrides.path == TilePath::wgmma && !has_wgmma)) {
    fail(SPLA_ERROR_UNSUPPORTED,
         "SPLA_TUNING asks for tensor-core instructions that this GPU or build lacks; unset it");
  }
  applies_ = has_mma;
  if (!applies_) return;

  const auto download = [&](const int32_t *&array, std::vector<int32_t> &copy, int64_t count) {
    if (array == nullptr) return;
    copy.resize(count);
    backend.copy(copy.data(), array, count * 4, stream);
    backend.synchronize(stream);
    array = copy.data();
  };
  const bool on_hopper = has_wgmma && overrides.path != TilePath::mma;
  question_ = {
      .matrix = matrix,
      .hint = options.hint,
      .finite_inputs = options.finite_inputs,
      .overrides = overrides,
      .on_hopper = on_hopper,
      .machine = on_hopper ? describe_hopper(device_) : TileMachine{device_.traits.multiprocessors},
      .region_lines = region_line_limit(device_.traits)};
  download(question_.matrix.offsets, offsets_, matrix.block_rows + 1);
  download(question_.matrix.indices, indices_, matrix.blocks);
  download(question_.matrix.places, places_, matrix.blocks);
}

}  // namespace libspla::core::gpu
