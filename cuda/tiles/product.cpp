// op(A) x on tensor cores: the choice of layout and kernel for each call's operands.
//
// The scratch is the counter of tasks, the general kernel's scratch, and the merged cells, if any.
#include <utility>

#include "cuda/tiles/tensor_cores.hpp"

namespace libspla::core::gpu {
namespace {

constexpr int64_t counter_bytes = 256, most_tasks = 1 << 30;

class TensorCoreKernel final : public Kernel {
 public:
  TensorCoreKernel(std::unique_ptr<Kernel> general, const TilePlanning &planning,
                   ProductTiles tiles)
      : general_(std::move(general)),
        device_(planning.device()),
        machine_(planning.question().machine),
        overrides_(planning.question().overrides),
        rows_(planning.question().matrix.rows),
        columns_(planning.question().matrix.columns),
        blocks_(TileArrangement::of(planning.question().matrix)),
        tiles_(std::move(tiles)) {
    for (const StripPlan *plan : {&tiles_.in_place, &tiles_.merged}) {
      if (!plan->mma.empty()) load_strip_kernel(device_, plan->mma.side());
      if (!plan->hopper.empty()) load_hopper_strip_kernels(device_, plan->hopper.side());
    }
    if (tiles_.cells > 0) load_merge_kernel();
  }

  Scratch scratch() const override {
    return {merged_offset() + tiles_.cells * stage_depth * stage_depth * 2,
            counter_bytes + general_->scratch().zeroed_bytes};
  }
  bool computes_dot() const override { return general_->computes_dot(); }

  void run(const Product &product, Stream stream) const override {
    Product rest = product;
    rest.workspace = after(product.workspace, counter_bytes);
    general_->run(rest, stream);
  }

  void run_block(const ColumnBlock &block, Stream stream) const override {
    ColumnBlock rest = block;
    rest.first.workspace = after(block.first.workspace, counter_bytes);
    general_->run_block(rest, stream);
  }

  bool run_batches(const BatchedProduct &product, Stream stream) const override {
    if (takes(product)) {
      multiply(product, stream);
      return true;
    }
    BatchedProduct rest = product;
    rest.workspace = after(product.workspace, counter_bytes);
    return general_->run_batches(rest, stream);
  }

 private:
  static void *after(void *workspace, int64_t bytes) {
    return static_cast<char *>(workspace) + bytes;
  }

  int64_t merged_offset() const { return counter_bytes + round_up(general_->scratch().bytes, 256); }

  bool takes(const BatchedProduct &product) const {
    // At the least height and width of a task.
    return product.values.data != nullptr && product.columns <= most_tile_lines &&
           product.batches <= most_tasks / divide_up(rows_, 16) / divide_up(product.columns, 64);
  }

  StripProduct read_operands(const BatchedProduct &product) const {
    const DenseOperand &x = product.x;
    const DenseOperand &out = product.out;
    const bool down =
        product.columns == 1 || std::abs(out.row_stride) < std::abs(out.column_stride);
    const auto runs = [down](const DenseOperand &dense) {
      return Runs::of(dense.data, down ? dense.row_stride : dense.column_stride,
                      down ? dense.column_stride : dense.row_stride, dense.batch_stride);
    };
    return {.layout = {},
            .tasks = {},
            .rows = static_cast<int32_t>(rows_),
            .batches = static_cast<int32_t>(product.batches),
            .most_tiles = 0,
            .x = Factor::of(x.data, product.columns, x.column_stride, columns_, x.row_stride,
                            x.batch_stride),
            .values = {static_cast<const uint16_t *>(product.values.data),
                       product.values.row_stride, product.values.batch_stride, blocks_},
            .results = {runs(out), runs(product.y), Coefficient::of(product.alpha),
                        Coefficient::of(product.beta)},
            .runs_go_down = down};
  }

  void choose_layout(StripProduct &product, const StripLayouts &layouts,
                     const TileWork &work) const {
    const auto [best, shape] = layouts.best(work);
    const StripLayout &layout = *best;
    // A band of x must stay in L2. Values that do not stay there too are read again for each band.
    constexpr int64_t cached_values = 8 << 20;
    const int64_t values = layout.counts.tiles * layout.counts.side * layout.counts.side;
    const int64_t band_elements = values > cached_values ? 8 << 20 : 4 << 20;
    const int64_t together = shape.twins ? 2 : 1;
    const int64_t widths = round_up(divide_up(work.columns, shape.width), together);
    const int64_t band = std::clamp<int64_t>(
        overrides_.band.value_or(band_elements / (columns_ * shape.width)), 1, widths);
    product.layout = layout.view;
    product.tasks = {static_cast<int32_t>(layout.counts.strips * widths * work.batches),
                     shape.width,
                     static_cast<int32_t>(widths),
                     static_cast<int32_t>(round_up(band, together)),
                     shape.parts,
                     shape.twins};
    product.most_tiles = layout.counts.most_tiles;
    product.values.arrangement.side = layout.counts.side;
  }

  void multiply(const BatchedProduct &given, Stream stream) const {
    const TileWork work{given.columns, given.batches, machine_};
    StripProduct product = read_operands(given);
    const bool merges = tiles_.cells > 0 && given.values.batch_stride == 0 &&
                        (overrides_.merge.has_value() || tiles_.merging_pays(work));
    if (merges) {
      void *merged = after(given.workspace, merged_offset());
      product.values.arrangement.side = tiles_.merged_side;
      merge_values(product.values, tiles_.cell_places, tiles_.cells, merged, stream);
      product.values = {
          static_cast<const uint16_t *>(merged),
          1,
          0,
          {0, stage_depth, stage_depth, tiles_.cells * stage_depth, blocks_.by_column}};
    }
    const StripPlan &plan = merges ? tiles_.merged : tiles_.in_place;
    if (!plan.hopper.empty()) {
      choose_layout(product, plan.hopper, work);
      auto *counter = static_cast<uint32_t *>(given.workspace);
      if (multiply_strips_on_hopper(device_, product, counter, stream)) return;
    }
    choose_layout(product, plan.mma, work);
    multiply_strips(device_, product, stream);
  }

  std::unique_ptr<Kernel> general_;
  TileDevice device_;
  TileMachine machine_;
  TileOverrides overrides_;
  int64_t rows_, columns_;
  TileArrangement blocks_;
  ProductTiles tiles_;
};

}  // namespace

std::unique_ptr<Kernel> with_tensor_cores(std::unique_ptr<Kernel> general,
                                          const TilePlanning &planning, Storage &storage,
                                          std::string &reason) {
  auto tiles = planning.plan(plan_product_tiles, storage);
  if (!tiles) return general;
  reason += "; " + tiles->description;
  return std::make_unique<TensorCoreKernel>(std::move(general), planning, std::move(*tiles));
}

}  // namespace libspla::core::gpu
