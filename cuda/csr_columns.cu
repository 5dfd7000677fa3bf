// Chooses the lanes' shape, and launches csr_columns.cuh.
#include "cuda/csr_columns.cuh"

namespace libspla::core::gpu {
namespace {

template <class Shape>
void multiply(const CsrView &csr, const CsrTiling &tiling, int lane_shift, const ColumnBlock &all,
              Stream stream) {
  const int64_t tile_columns = Shape::tile_columns(lane_shift);
  if (tiling.tiles == 0) return;
  const auto partial_quads = static_cast<uint32_t>(tiling.partial_bytes() / 16);
  const int64_t most_tiles = tiling.any_carried ? partial_quads / Shape::quads >> lane_shift
                                                : most_column_tiles(tiling.tiles);
  for_each_pass(all, most_tiles * tile_columns, [&](const ColumnBlock &block) {
    const CsrPass<Shape> pass{
        .starts = tiling.starts,
        .tiles = static_cast<uint32_t>(tiling.tiles),
        .capacity = tiling.capacity,
        .x = DenseView::x_of<typename Shape::Value>(block),
        .width = static_cast<int32_t>(block.columns),
        .lane_shift = lane_shift,
        .column_tiles = static_cast<uint32_t>(divide_up(block.columns, tile_columns)),
        .partials = {static_cast<uint4 *>(block.first.workspace), partial_quads}};
    const LaneOutput<Shape> output(block);
    launch(multiply_tile_columns<Shape>,
           {tiling.tiles * pass.column_tiles, csr_column_threads, pass.shared_bytes()}, stream, csr,
           block.first.values, pass, output);
    if (!tiling.any_carried) return;
    const int64_t blocks = divide_up(tiling.tiles, join_threads / lanes) * pass.column_tiles;
    launch(join_tile_columns<Shape>, {blocks, join_threads, 0, tiling.starts_early}, stream, pass,
           output);
  });
}

}  // namespace

void load_csr_column_kernels() {
  for_each_type([]<class T>(T) {
    for_each_shape<T>([]<class Shape>(Shape) {
      load_kernel(multiply_tile_columns<Shape>);
      load_kernel(join_tile_columns<Shape>);
    });
  });
}

void multiply_csr_columns(const CsrView &csr, const CsrTiling &tiling, const ColumnBlock &block,
                          Stream stream) {
  const bool by_columns = goes_by_columns(block.first.x_stride, block.strides.x);
  const int lane_shift = by_columns ? 0 : lane_shift_for(block.columns, type_bytes(block.type));
  visit_type(block.type, [&]<class T>(T) {
    visit_shape<T>(block, lane_shift, 2, [&]<class Shape>(Shape) {
      multiply<Shape>(csr, tiling, lane_shift, block, stream);
    });
  });
}

}  // namespace libspla::core::gpu
