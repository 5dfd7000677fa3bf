// The sampled product on tensor cores: the choice of kernel for each call's operands.
#include <utility>

#include "cuda/tiles/tensor_cores.hpp"

namespace libspla::core::gpu {
namespace {

class TensorCoreSampler final : public Sampler {
 public:
  TensorCoreSampler(std::unique_ptr<Sampler> general, const TilePlanning &planning,
                    SampledTiles tiles)
      : general_(std::move(general)),
        device_(planning.device()),
        on_hopper_(planning.question().on_hopper),
        rows_(planning.question().matrix.rows),
        columns_(planning.question().matrix.columns),
        blocks_(TileArrangement::of(planning.question().matrix)),
        tiles_(std::move(tiles)) {
    load_region_kernel(device_, tiles_.regions);
    if (on_hopper_) load_hopper_region_kernel(device_, tiles_.regions);
    if (tiles_.sweep_side != 0) load_sweep_kernel(device_);
  }

  void run(const SampledProduct &product, Stream stream) const override {
    constexpr int64_t most_tasks = 1 << 30;
    if (product.inner > most_tile_lines ||
        product.batches > most_tasks / std::max(tiles_.regions.count, tiles_.sweeps.count)) {
      general_->run(product, stream);
      return;
    }
    const auto factor = [&](const SampledFactor &given, int64_t lines) {
      return Factor::of(given.data, lines, given.line_stride, product.inner, given.inner_stride,
                        given.batch_stride);
    };
    const auto runs = [](const EntryVector &entries) {
      return Runs::of(entries.data, entries.stride, 0, entries.batch_stride);
    };
    TileSamples samples{factor(product.left, rows_),
                        factor(product.right, columns_),
                        blocks_,
                        {runs(product.out), runs(product.y), Coefficient::of(product.alpha),
                         Coefficient::of(product.beta)},
                        static_cast<const float *>(product.gate.data),
                        product.gate.stride,
                        static_cast<int32_t>(product.batches)};
    samples.arrangement.side = tiles_.sweep_side;
    if (tiles_.sweep_side != 0 && sample_sweeps(device_, tiles_.sweeps, samples, stream)) return;
    samples.arrangement.side = tiles_.region_side;
    if (on_hopper_ && sample_regions_on_hopper(device_, tiles_.regions, samples, stream)) return;
    sample_regions(device_, tiles_.regions, samples, stream);
  }

 private:
  std::unique_ptr<Sampler> general_;
  TileDevice device_;
  bool on_hopper_;
  int64_t rows_, columns_;
  TileArrangement blocks_;
  SampledTiles tiles_;
};

}  // namespace

std::unique_ptr<Sampler> with_tensor_cores(std::unique_ptr<Sampler> general,
                                           const TilePlanning &planning, Storage &storage,
                                           std::string &reason) {
  auto tiles = planning.plan(plan_sampled_tiles, storage);
  if (!tiles) return general;
  reason += "; " + tiles->description;
  return std::make_unique<TensorCoreSampler>(std::move(general), planning, std::move(*tiles));
}

}  // namespace libspla::core::gpu
