// CSR, balanced by the merge path.
//
// Layout  The caller's arrays as they are, with any index width, base and order within a row.
// Work    Entries and row ends, merged in order, are cut into equal tiles, a block each. A block
//         puts its entries' products into shared memory, and then sums them, a thread a row.
// Holds   A tile has at most tile_work entries and row ends. Rows that cross tiles are finished
//         by tile_ends.cuh. The only planning is the search for each tile's first row.
#include "cuda/loads.cuh"
#include "cuda/tile_ends.cuh"
#include "plan/storage.hpp"

namespace libspla::core::gpu {
namespace {

constexpr int tile_threads = 256;
constexpr int work_per_thread = 8;
constexpr int tile_work = tile_threads * work_per_thread;

int64_t tile_count(const CsrView &csr) { return divide_up(csr.rows + csr.entries, tile_work); }
int64_t first_rows_bytes(const CsrView &csr) { return (tile_count(csr) + 1) * sizeof(int32_t); }

__global__ void find_first_rows(CsrView csr, int64_t tiles, int32_t *first_rows) {
  for_each_element(tiles + 1, [&](int64_t tile) {
    first_rows[tile] = static_cast<int32_t>(rows_done_after(csr, tile * tile_work));
  });
}

// A valid 64-bit index is its low word.
__device__ __forceinline__ int32_t load_column(const IndexArray &indices, int64_t position) {
  const auto *words = static_cast<const uint32_t *>(indices.data);
  return static_cast<int32_t>(load_streaming(words + (indices.wide ? 2 * position : position)) -
                              indices.base);
}

template <class T>
__global__ void __launch_bounds__(tile_threads)
    multiply_tiles(CsrView csr, ValueSource source, Tiles<T> tiles, Input<T> x, Output<T> output) {
  __shared__ Sum<T> products[tile_work];
  const int64_t tile = blockIdx.x;
  const int64_t first_row = tiles.first_rows[tile];
  const int64_t open_row = tiles.first_rows[tile + 1];
  const int64_t first_entry = tile * tile_work - first_row;
  const int entries =
      static_cast<int>(min((tile + 1) * tile_work - open_row, csr.entries) - first_entry);

  int32_t columns[work_per_thread];
  T values[work_per_thread];
#pragma unroll
  for (int item = 0; item < work_per_thread; ++item) {
    const int k = item * tile_threads + threadIdx.x;
    columns[item] = k < entries ? load_column(csr.indices, first_entry + k) : 0;
    values[item] = k < entries ? source.entry<T>(first_entry + k) : T{};
  }
#pragma unroll
  for (int item = 0; item < work_per_thread; ++item) {
    const int k = item * tile_threads + threadIdx.x;
    const T factor = k < entries ? load_x(x, columns[item]) : T{};
    products[k] = widen(values[item]) * widen(factor);
  }
  __syncthreads();

  for (int64_t row = first_row + threadIdx.x; row - lane_index() <= open_row; row += tile_threads) {
    int begin = entries;
    int end = entries;
    if (row <= open_row) begin = static_cast<int>(max(csr.offsets[row] - first_entry, int64_t{0}));
    if (row < open_row) end = static_cast<int>(csr.offsets[row + 1] - first_entry);
    const Sum<T> sum = sum_ranges(products, begin, end);
    if (row == open_row) {
      tiles.tails[tile] = sum;
    } else if (row == first_row) {
      tiles.heads[tile] = sum;
    } else if (row < open_row) {
      output.store(row, sum);
    }
  }
}

void partition(const CsrView &csr, int32_t *first_rows, Stream stream) {
  launch(find_first_rows, element_grid(tile_count(csr) + 1), stream, csr, tile_count(csr),
         first_rows);
}

template <class T>
void multiply(const CsrView &csr, const int32_t *first_rows, const Product &product,
              Stream stream) {
  const Tiles<T> tiles(tile_count(csr), first_rows, product.workspace);
  launch(multiply_tiles<T>, {tiles.count, tile_threads}, stream, csr, product.values, tiles,
         Input<T>(product), Output<T>(product));
  launch_tile_ends(tiles, product, stream);
}

template <class T>
class CsrKernel final : public Kernel {
 public:
  CsrKernel(const CsrView &csr, Storage &storage)
      : csr_(csr), first_rows_(static_cast<int32_t *>(storage.allocate(first_rows_bytes(csr)))) {
    partition(csr_, first_rows_, storage.stream());
    check(cudaStreamSynchronize(as_cuda(storage.stream())), "cut the matrix into tiles");
  }

  Scratch scratch() const override { return {Tiles<T>::scratch_bytes(tile_count(csr_))}; }
  void run(const Product &product, Stream stream) const override {
    multiply<T>(csr_, first_rows_, product, stream);
  }

 private:
  CsrView csr_;
  int32_t *first_rows_;
};

}  // namespace

void load_csr_kernels() {
  load_kernel(find_first_rows);
  for_each_type([]<class T>(T) {
    load_kernel(multiply_tiles<T>);
    load_kernel(join_tile_ends<T>);
  });
}

std::unique_ptr<Kernel> make_csr_kernel(const CsrView &csr, int32_t type, Storage &storage) {
  return make_typed<CsrKernel>(type, csr, storage);
}

int64_t unplanned_csr_bytes(const CsrView &csr, int32_t type) {
  return first_rows_bytes(csr) +
         visit_type(type, [&]<class T>(T) { return Tiles<T>::scratch_bytes(tile_count(csr)); });
}

void multiply_unplanned_csr(const CsrView &csr, int32_t type, const Product &product,
                            Stream stream) {
  visit_type(type, [&]<class T>(T) {
    auto *first_rows = reinterpret_cast<int32_t *>(static_cast<char *>(product.workspace) +
                                                   Tiles<T>::scratch_bytes(tile_count(csr)));
    partition(csr, first_rows, stream);
    multiply<T>(csr, first_rows, product, stream);
  });
}

}  // namespace libspla::core::gpu
