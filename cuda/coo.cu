// COO, by segmented reduction.
//
// Layout  Rows, columns and values sorted by row, and a list of the empty rows.
// Work    A warp for each tile of entries, 32 at a step. A segmented scan by shuffles sums each
//         step, and the last lane's sum is carried into the next. Further warps store empty rows.
// Holds   A row is stored by the lane that has its last entry, unless it began in an earlier
//         tile: tile_ends.cuh finishes those.
#include "cuda/loads.cuh"
#include "cuda/tile_ends.cuh"
#include "plan/storage.hpp"

namespace libspla::core::gpu {
namespace {

constexpr int block_threads = 128;
constexpr int tile_steps = 8;
constexpr int tile_entries = tile_steps * lanes;

// Beyond the last entry comes a row that never ends.
__device__ __forceinline__ int32_t row_at(const CooView &coo, int64_t position) {
  return position < coo.entries ? load_streaming(coo.row_indices + position)
                                : static_cast<int32_t>(coo.rows);
}

__global__ void find_starts(CooView coo, int64_t tiles, TileStart *starts) {
  for_each_element(tiles + 1, [&](int64_t tile) {
    const int64_t entry = min(tile * tile_entries, coo.entries);
    const int32_t row = row_at(coo, entry);
    const int64_t row_start =
        first_where(0, entry, [&](int64_t k) { return coo.row_indices[k] == row; });
    const int64_t carried = row_start == entry ? 0 : tile - row_start / tile_entries;
    starts[tile] = {entry, row, static_cast<int32_t>(carried)};
  });
}

// Each lane gets the sum of its row's terms up to its own. `ends` marks each row's last lane.
template <class S>
__device__ __forceinline__ S scan_rows(S sum, unsigned ends) {
  const int lane = lane_index();
  const int first_lane = lanes - __clz(ends & ((1U << lane) - 1));
#pragma unroll
  for (int distance = 1; distance < lanes; distance *= 2) {
    const S before = from_lane(sum, lane - distance);
    if (lane - distance >= first_lane) sum += before;
  }
  return sum;
}

template <class T>
__global__ void __launch_bounds__(block_threads)
    multiply_tiles(CooView coo, const T *values, Tiles<T> tiles, Input<T> x, Output<T> output) {
  const int64_t tile = thread_in_grid() / lanes;
  const int lane = lane_index();
  if (tile >= tiles.count) {
    const int64_t place = thread_in_grid() - tiles.count * lanes;
    if (place < coo.empty_row_count) output.store(coo.empty_rows[place], Sum<T>{});
    return;
  }

  int32_t rows[tile_steps + 1];
  int32_t columns[tile_steps];
  Sum<T> terms[tile_steps];
  const int64_t first = tile * tile_entries + lane;
#pragma unroll
  for (int step = 0; step < tile_steps; ++step) {
    const int64_t k = first + step * lanes;
    rows[step] = row_at(coo, k);
    columns[step] = k < coo.entries ? load_streaming(coo.column_indices + k) : no_column;
    terms[step] = widen(k < coo.entries ? load_streaming(values + k) : T{});
  }
  rows[tile_steps] = tiles.starts[tile + 1].row;
  const TileStart start = load_cached(tiles.starts + tile);
  keep_loads_above();
#pragma unroll
  for (int step = 0; step < tile_steps; ++step) {
    terms[step] = terms[step] * widen(load_x(x, columns[step], columns[step] != no_column));
  }

  const int32_t head_row = start.carried > 0 ? start.row : -1;
  Sum<T> carry{};
#pragma unroll
  for (int step = 0; step < tile_steps; ++step) {
    const int32_t next_row = from_lane(lane == 0 ? rows[step + 1] : rows[step], lane + 1);
    const bool ends = rows[step] != next_row;
    const Sum<T> sum =
        scan_rows(lane == 0 ? carry + terms[step] : terms[step], __ballot_sync(all_lanes, ends));
    if (ends && rows[step] == head_row) {
      tiles.heads[tile] = sum;
    } else if (ends) {
      output.store(rows[step], sum);
    }
    carry = from_lane(ends ? Sum<T>{} : sum, lanes - 1);
  }
  if (lane == 0) tiles.tails[tile] = carry;
}

template <class T>
class CooKernel final : public Kernel {
 public:
  CooKernel(const CooView &coo, Storage &storage, std::unique_ptr<Kernel> &for_blocks)
      : coo_(coo),
        for_blocks_(std::move(for_blocks)),
        tiles_(divide_up(coo.entries, tile_entries)),
        starts_(static_cast<TileStart *>(storage.allocate((tiles_ + 1) * sizeof(TileStart)))),
        joins_early_(can_start_early(join_tile_ends<T>)) {
    load_kernel(multiply_tiles<T>);
    load_kernel(join_tile_ends<T>);
    launch(find_starts, element_grid(tiles_ + 1), storage.stream(), coo_, tiles_, starts_);
    check(cudaStreamSynchronize(as_cuda(storage.stream())), "cut the matrix into tiles");
  }

  Scratch scratch() const override {
    return {
        std::max(Tiles<T>::scratch_bytes(tiles_), for_blocks_ ? for_blocks_->scratch().bytes : 0)};
  }

  void run(const Product &product, Stream stream) const override {
    const Tiles<T> tiles(tiles_, starts_, product);
    const Output<T> output(product);
    const int64_t threads = tiles_ * lanes + coo_.empty_row_count;
    launch(multiply_tiles<T>, {divide_up(threads, block_threads), block_threads}, stream, coo_,
           static_cast<const T *>(product.values.values), tiles, Input<T>(product), output);
    launch_tile_ends(tiles, output, joins_early_, stream);
  }

  void run_block(const ColumnBlock &block, Stream stream) const override {
    for_blocks_ ? for_blocks_->run_block(block, stream) : Kernel::run_block(block, stream);
  }

 private:
  CooView coo_;
  std::unique_ptr<Kernel> for_blocks_;
  int64_t tiles_;
  TileStart *starts_;
  bool joins_early_;
};

}  // namespace

std::unique_ptr<Kernel> make_coo_kernel(const CooView &coo, int32_t type, DenseHint hint,
                                        Storage &storage, const DeviceTraits &device) {
  std::unique_ptr<Kernel> for_blocks;
  if (coo.offsets.data != nullptr) {
    const CsrView csr{.rows = coo.rows,
                      .entries = coo.entries,
                      .offsets = coo.offsets,
                      .indices = {coo.column_indices}};
    for_blocks = make_csr_kernel(csr, type, hint, storage, device);
  }
  return make_typed<CooKernel>(type, coo, storage, for_blocks);
}

}  // namespace libspla::core::gpu
