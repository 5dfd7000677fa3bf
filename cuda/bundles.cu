// Chooses the lanes' shape, and launches bundle_walk.cuh.
#include "cuda/bundle_walk.cuh"

namespace libspla::core::gpu {
namespace {

template <class T>
class BundleKernel final : public Kernel {
 public:
  BundleKernel(const BundleView &view, int32_t type)
      : view_(view),
        type_(type),
        starts_early_(view.start_early && can_start_early(join_split_rows<NarrowLanes<T>>)) {
    for_each_shape<T>([&]<class Shape>(Shape) {
      load_kernel(kernel<Shape>());
      load_kernel(join_split_rows<Shape>);
    });
  }

  Scratch scratch() const override {
    return {view_.partials * view_.pass_columns * int64_t{sizeof(Sum<T>)}};
  }

  void run(const Product &product, Stream stream) const override {
    multiply<StridedLanes<T>>({product, type_, 1, {}}, stream);
  }

  // Two lines of X share the reads of A among more columns, but fewer such rows fit into L2,
  // and a GPU that is not full would rather have more warps.
  void run_block(const ColumnBlock &block, Stream stream) const override {
    const bool has_room =
        view_.partials == 0 || view_.pass_columns >= WideLanes<T>::tile_columns(view_.lane_shift);
    const int64_t tiles = divide_up(block.columns, WideLanes<T>::tile_columns(view_.lane_shift));
    const bool is_small = view_.slices * tiles < view_.resident_warps;
    const bool takes_two_lines = WideLanes<T>::loads > 1;
    const int most_quads =
        has_room && !(takes_two_lines && (view_.is_scattered || is_small)) ? 2 : 1;
    visit_shape<T>(block, view_.lane_shift, most_quads,
                   [&]<class Shape>(Shape) { multiply<Shape>(block, stream); });
  }

 private:
  template <class Shape>
  auto kernel() const {
    return view_.height == 1 ? multiply_bundles<Shape, 1> : multiply_bundles<Shape, tall_height>;
  }

  // The part of X that is in use at a time must stay in L2.
  template <class Shape>
  int64_t most_span() const {
    const int64_t tile_bytes = Shape::tile_columns(view_.lane_shift) * sizeof(T);
    const int64_t row_bytes = view_.is_scattered ? 128 : 512;
    return std::clamp<int64_t>(row_bytes / tile_bytes, 1, 8);
  }

  template <class Shape>
  void multiply(const ColumnBlock &all, Stream stream) const {
    const int64_t tile_columns = Shape::tile_columns(view_.lane_shift);
    const int64_t join_blocks = divide_up(split_row_warps(view_), split_row_threads / lanes);
    int64_t columns = most_column_tiles(std::max(view_.blocks, join_blocks)) * tile_columns;
    if (view_.partials > 0) columns = std::min(columns, view_.pass_columns);
    for_each_pass(all, columns, [&](const ColumnBlock &block) {
      const int64_t tiles = divide_up(block.columns, tile_columns);
      const int64_t span = divide_up(tiles, divide_up(tiles, most_span<Shape>()));
      const BundlePass<Shape> pass{
          .x = DenseView::x_of<T>(block),
          .width = static_cast<int32_t>(block.columns),
          .tiles = static_cast<uint32_t>(tiles),
          .span = static_cast<uint32_t>(span),
          .partials = {static_cast<uint4 *>(block.first.workspace),
                       static_cast<uint32_t>(view_.pass_columns * sizeof(Sum<T>) / 16)}};
      const LaneOutput<Shape> output(block);
      launch(
          kernel<Shape>(),
          {view_.blocks * round_up(tiles, span), view_.warps_per_block * lanes, 0, starts_early_},
          stream, view_, static_cast<const T *>(block.first.values.values), pass, output);
      launch(join_split_rows<Shape>,
             {join_blocks * pass.tiles, split_row_threads, 0, starts_early_}, stream, view_, pass,
             output);
    });
  }

  BundleView view_;
  int32_t type_;
  bool starts_early_;
};

}  // namespace

std::unique_ptr<Kernel> make_bundle_kernel(const BundleView &view, int32_t type) {
  return make_typed<BundleKernel>(type, view, type);
}

}  // namespace libspla::core::gpu
