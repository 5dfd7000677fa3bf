// CSR, balanced by the merge path.
//
// Layout  The caller's arrays as they are, with any index width, base and order within a row.
// Work    Entries and row ends, merged in order, are cut into equal tiles, a block each. A block
//         puts its entries' products into shared memory, and then sums them, a few lanes a row.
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

// Every load of a thread is asked for before any is used.
template <class T>
__device__ __forceinline__ void stage_products(const CsrView &csr, const ValueSource &source,
                                               const Input<T> &x, int64_t first_entry, int entries,
                                               Sum<T> *products) {
  // A valid 64-bit index is its low word.
  const int64_t index_stride = csr.indices.wide ? 2 : 1;
  const Strided<const uint32_t> indices(
      static_cast<const uint32_t *>(csr.indices.data) + first_entry * index_stride, index_stride);
  const Strided<const T> given(static_cast<const T *>(source.values) + first_entry * source.stride,
                               source.stride);
  uint32_t columns[work_per_thread];
  T values[work_per_thread];
  T factors[work_per_thread];
#pragma unroll
  for (int item = 0; item < work_per_thread; ++item) {
    const int k = min(item * tile_threads + static_cast<int>(threadIdx.x), entries - 1);
    columns[item] = __ldcs(indices.address(k));
    values[item] = source.values == nullptr ? one<T>() : load_given(given.address(k));
  }
  keep_loads_above();
#pragma unroll
  for (int item = 0; item < work_per_thread; ++item) {
    factors[item] = load_x(x, static_cast<int32_t>(columns[item] - csr.indices.base));
  }
  keep_loads_above();
#pragma unroll
  for (int item = 0; item < work_per_thread; ++item) {
    products[item * tile_threads + threadIdx.x] = widen(values[item]) * widen(factors[item]);
  }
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

  // The tile's rows, with the open one last, share the threads.
  const int rows = static_cast<int>(open_row - first_row) + 1;
  const int width_shift = min(5, 31 - __clz(max(tile_threads / rows, 1)));
  const auto place_of = [&](int row) {
    if (row >= rows) return entries;
    return static_cast<int>(max(csr.offsets[first_row + row] - first_entry, int64_t{0}));
  };
  int row = threadIdx.x >> width_shift;
  int begin = place_of(row);
  int end = place_of(row + 1);
  if (entries > 0) stage_products(csr, source, x, first_entry, entries, products);
  __syncthreads();

  while (row - (lane_index() >> width_shift) < rows) {
    const int next_row = row + (tile_threads >> width_shift);
    const int next_begin = place_of(next_row);
    const int next_end = place_of(next_row + 1);
    const Sum<T> sum = sum_ranges(products, begin, end, 1 << width_shift);
    if (row < rows && threadIdx.x % (1 << width_shift) == 0) {
      if (row == rows - 1) {
        tiles.tails[tile] = sum;
      } else if (row == 0) {
        tiles.heads[tile] = sum;
      } else {
        output.store(first_row + row, sum);
      }
    }
    row = next_row;
    begin = next_begin;
    end = next_end;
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
