// Cuts CSR arrays into tiles, which is all their planning, and launches csr_tiles.cuh.
//
// Layout  The first entry and row of each tile, and of one past the last.
// Work    A thread for each tile's start.
// Holds   A start depends on the offsets alone.
#include "cuda/csr_columns.hpp"
#include "cuda/csr_tiles.cuh"
#include "plan/storage.hpp"

namespace libspla::core::gpu {
namespace {

// Neighbouring rows often share lines of x, so few and large blocks find more of them in L1.
template <class T>
using LargeTiles = std::conditional_t<is_complex<T>, TileShape<256, 8, 32, false>,
                                      TileShape<512, sizeof(T) == 8 ? 6 : 8, 32, false>>;
// For a matrix whose time is latency: more blocks, shorter sums and fewer rows that cross.
using SmallTiles = TileShape<256, 4, 96, true>;
constexpr int most_small_tiles_per_multiprocessor = 16;

// Sets *any_carried, unless that is null, if a row crosses from tile to tile.
__global__ void find_starts(CsrView csr, int64_t tiles, int work, int snap, TileStart *starts,
                            int32_t *any_carried) {
  for_each_element(tiles + 1, [&](int64_t tile) {
    const int64_t row = rows_done_after(csr, tile * work);
    TileStart start{csr.entries, static_cast<int32_t>(row), 0};
    if (row < csr.rows) {
      const int64_t row_start = csr.offsets[row];
      start.carried = static_cast<int32_t>(tile - (row_start + row + snap) / work);
      start.entry = start.carried > 0 ? tile * work - row : row_start;
    }
    starts[tile] = start;
    if (start.carried > 0 && any_carried != nullptr) atomicOr(any_carried, 1);
  });
}

template <class Shape>
int64_t starts_bytes(const CsrView &csr) {
  return (Shape::count(csr) + 1) * sizeof(TileStart);
}

template <class Shape>
void cut(const CsrView &csr, TileStart *starts, int32_t *any_carried, Stream stream) {
  const int64_t tiles = Shape::count(csr);
  launch(find_starts, element_grid(tiles + 1), stream, csr, tiles, Shape::work, Shape::snap, starts,
         any_carried);
}

template <class T, class Shape>
void load_shape() {
  load_kernel(multiply_tiles<T, Shape, true>);
  load_kernel(multiply_tiles<T, Shape, false>);
  load_kernel(join_tile_ends<T>);
}

// The defaults suit arrays that nothing is known about, and that earlier work may still write.
struct Schedule {
  const TileStart *starts;
  bool any_carried = true;
  bool starts_early = false;
  int64_t usual_row_bytes = 512;
};

template <class T, class Shape>
CsrTiling tiling_of(const CsrView &csr, const Schedule &schedule) {
  const int64_t tiles = Shape::count(csr);
  static_assert(CsrTiling::can_stage(Shape::threads * Shape::items, sizeof(T)));
  return {schedule.starts,
          tiles,
          Shape::threads * Shape::items,
          schedule.any_carried && tiles > 1,
          schedule.starts_early,
          schedule.usual_row_bytes};
}

template <class T, class Shape>
int64_t scratch_bytes(const CsrView &csr, const Schedule &schedule) {
  return std::max(Tiles<T>::scratch_bytes(Shape::count(csr)),
                  tiling_of<T, Shape>(csr, schedule).scratch_bytes());
}

// Moves x, so that the kernel need not subtract the base from each index.
template <class T>
Input<T> counted_from(int32_t base, Product product) {
  const uintptr_t shift = base * product.x_stride * sizeof(T);
  product.x = reinterpret_cast<const void *>(reinterpret_cast<uintptr_t>(product.x) - shift);
  return Input<T>(product);
}

template <class T, class Shape>
void multiply(const CsrView &csr, const Schedule &schedule, const Product &product, Stream stream) {
  const Tiles<T> tiles(Shape::count(csr), schedule.starts, product);
  const Output<T> output(product);
  launch(are_plain(csr, product.values) ? multiply_tiles<T, Shape, true>
                                        : multiply_tiles<T, Shape, false>,
         {tiles.count, Shape::threads, 0, Shape::starts_early && schedule.starts_early}, stream,
         csr, product.values, tiles, counted_from<T>(csr.indices.base, product), output);
  if (schedule.any_carried || product.dot != nullptr) {
    launch_tile_ends(tiles, output, schedule.starts_early, stream);
  }
}

// Only the kernel for one column computes dot products.
template <class T, class Shape>
void multiply(const CsrView &csr, const Schedule &schedule, const ColumnBlock &block,
              Stream stream) {
  if (block.columns > 1 && block.first.dot == nullptr) {
    multiply_csr_columns(csr, tiling_of<T, Shape>(csr, schedule), block, stream);
    return;
  }
  for (int64_t index = 0; index < block.columns; ++index) {
    multiply<T, Shape>(csr, schedule, block.column(index), stream);
  }
}

template <class T, class Shape>
class CsrKernel final : public Kernel {
 public:
  CsrKernel(const CsrView &csr, DenseHint hint, Storage &storage) : csr_(csr) {
    load_shape<T, Shape>();
    const cudaStream_t stream = as_cuda(storage.stream());
    auto *starts =
        static_cast<TileStart *>(storage.allocate(starts_bytes<Shape>(csr) + sizeof(int32_t)));
    auto *flag = reinterpret_cast<int32_t *>(starts + Shape::count(csr) + 1);
    int32_t any_carried = 0;
    check(cudaMemsetAsync(flag, 0, sizeof *flag, stream), "clear memory");
    cut<Shape>(csr, starts, flag, stream);
    check(cudaMemcpyAsync(&any_carried, flag, sizeof *flag, cudaMemcpyDefault, stream), "copy");
    check(cudaStreamSynchronize(stream), "cut the matrix into tiles");
    const int64_t columns = hint.least_scratch ? 1 : std::min<int64_t>(hint.columns, INT32_MAX);
    schedule_ = {starts, any_carried != 0, can_start_early(join_tile_ends<T>),
                 columns * int64_t{sizeof(Sum<T>)}};
  }

  Scratch scratch() const override { return {scratch_bytes<T, Shape>(csr_, schedule_)}; }
  bool computes_dot() const override { return true; }
  void run(const Product &product, Stream stream) const override {
    multiply<T, Shape>(csr_, schedule_, product, stream);
  }
  void run_block(const ColumnBlock &block, Stream stream) const override {
    multiply<T, Shape>(csr_, schedule_, block, stream);
  }

 private:
  CsrView csr_;
  Schedule schedule_{};
};

template <class T>
using SmallCsrKernel = CsrKernel<T, SmallTiles>;
template <class T>
using LargeCsrKernel = CsrKernel<T, LargeTiles<T>>;

}  // namespace

void load_csr_kernels() {
  load_kernel(find_starts);
  for_each_type([]<class T>(T) { load_shape<T, LargeTiles<T>>(); });
  load_csr_column_kernels();
}

std::unique_ptr<Kernel> make_csr_kernel(const CsrView &csr, int32_t type, DenseHint hint,
                                        Storage &storage, const DeviceTraits &device) {
  const bool small =
      SmallTiles::count(csr) <= most_small_tiles_per_multiprocessor * device.multiprocessors;
  return small ? make_typed<SmallCsrKernel>(type, csr, hint, storage)
               : make_typed<LargeCsrKernel>(type, csr, hint, storage);
}

int64_t unplanned_csr_bytes(const CsrView &csr, int32_t type) {
  return visit_type(type, [&]<class T>(T) {
    return starts_bytes<LargeTiles<T>>(csr) + scratch_bytes<T, LargeTiles<T>>(csr, {});
  });
}

void multiply_unplanned_csr(const CsrView &csr, const ColumnBlock &block, Stream stream) {
  visit_type(block.type, [&]<class T>(T) {
    auto *starts = reinterpret_cast<TileStart *>(static_cast<char *>(block.first.workspace) +
                                                 scratch_bytes<T, LargeTiles<T>>(csr, {}));
    cut<LargeTiles<T>>(csr, starts, nullptr, stream);
    multiply<T, LargeTiles<T>>(csr, {starts}, block, stream);
  });
}

}  // namespace libspla::core::gpu
