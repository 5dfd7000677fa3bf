// The product of two dense matrices at the stored positions (SDDMM).
//
// Layout  A row and a column for each of the caller's entries. The operands have any strides, and
//         only their elements' alignment. There is no scratch.
// Work    A block for each run of entries of each batch, so that they find each other's lines in
//         L1. A lane reads its entries' positions and stores their results. If the lines are short
//         or column-major it sums them too. Otherwise eight lanes share their eight entries, each
//         with every eighth vector, and keep the left vector for as long as the row stays the same.
// Holds   The order of additions follows from the inner size and the layout, and not from the
//         alignment. One lane reads an entry's y and writes its out, so they may be the same.
#include "cuda/lane_columns.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int block_threads = 256;
constexpr int sharers = 8;
constexpr int lone_entries = 4;  // that a lane takes at once, when it sums them by itself

template <class T>
inline constexpr int vector_length = 16 / sizeof(T);
template <class T>
using Vector = Elements<T, vector_length<T>>;

// One factor of one batch, from some element of its lines on.
template <class T, bool Aligned>
class Lines {
 public:
  __device__ Lines(const SampledFactor &factor, int64_t batch, int64_t element, int64_t inner)
      : factor_(factor),
        first_(computed_once(factor.line<T>(batch, 0) +
                             element * (Aligned ? 1 : factor.inner_stride))),
        left_(min(inner - element, int64_t{vector_length<T>})) {}

  __device__ const T *address(int32_t line) const {
    if constexpr (!Aligned) return first_ + line * factor_.line_stride;
    return at_offset(first_, line, static_cast<uint32_t>(factor_.line_stride * sizeof(T)));
  }

  // Elements beyond the line are zero.
  __device__ Vector<T> operator[](int32_t line) const {
    Vector<T> vector{};
    if constexpr (Aligned) {
      const uint4 word = __ldca(reinterpret_cast<const uint4 *>(address(line)));
      memcpy(&vector, &word, sizeof word);
    } else {
      const T *first = address(line);
#pragma unroll
      for (int e = 0; e < vector_length<T>; ++e) {
        if (e < left_) vector.at[e] = first[e * factor_.inner_stride];
      }
    }
    return vector;
  }

 private:
  const SampledFactor &factor_;
  const T *first_;
  int left_;
};

template <class T>
__device__ __forceinline__ void add_terms(Sum<T> &sum, const SampledProduct &product,
                                          const Vector<T> &left, const Vector<T> &right) {
#pragma unroll
  for (int e = 0; e < vector_length<T>; ++e) {
    add_product(sum, product.left.as_used(widen(left.at[e])),
                product.right.as_used(widen(right.at[e])));
  }
}

// A block's entries.
struct Run {
  int64_t batch, first;
  int entries;

  __device__ int2 position(const Positions &positions, int entry) const {
    const int64_t own = first + min(entry, entries - 1);
    return {__ldcs(positions.rows + own), __ldcs(positions.columns + own)};
  }
};

template <class T, bool Aligned>
__device__ __forceinline__ void sample_alone(const SampledProduct &product, const Run &run) {
#pragma unroll 1
  for (int entry = threadIdx.x; entry < run.entries; entry += lone_entries * block_threads) {
    int2 positions[lone_entries];
#pragma unroll
    for (int i = 0; i < lone_entries; ++i) {
      positions[i] = run.position(product.positions, entry + i * block_threads);
    }
    Sum<T> sums[lone_entries] = {};
#pragma unroll 1
    for (int64_t element = 0; element < product.inner; element += vector_length<T>) {
      const Lines<T, Aligned> left(product.left, run.batch, element, product.inner);
      const Lines<T, Aligned> right(product.right, run.batch, element, product.inner);
      Vector<T> lefts[lone_entries], rights[lone_entries];
#pragma unroll
      for (int i = 0; i < lone_entries; ++i) {
        lefts[i] = left[positions[i].x];
        rights[i] = right[positions[i].y];
      }
#pragma unroll
      for (int i = 0; i < lone_entries; ++i) add_terms(sums[i], product, lefts[i], rights[i]);
    }
#pragma unroll
    for (int i = 0; i < lone_entries; ++i) {
      const int own = entry + i * block_threads;
      if (own < run.entries) product.store<T>(run.batch, run.first + own, sums[i]);
    }
  }
}

// Lane m of the eight gets their total of sums[m].
template <class S>
__device__ __forceinline__ S sum_and_deal(S (&sums)[sharers]) {
#pragma unroll
  for (int distance = sharers / 2; distance > 0; distance /= 2) {
    const bool is_high = (lane_index() & distance) != 0;
#pragma unroll
    for (int i = 0; i < distance; ++i) {
      const S low = sums[i], high = sums[i + distance];
      sums[i] = (is_high ? high : low) + from_lane(is_high ? low : high, lane_index() ^ distance);
    }
  }
  return sums[0];
}

template <class T, bool Aligned>
__device__ __forceinline__ void sample_shared(const SampledProduct &product, const Run &run) {
  constexpr int length = vector_length<T>;
  constexpr unsigned first_sharers = 0x01010101;
  const int member = lane_index() % sharers;
  const int leader = lane_index() - member;
  int2 next = run.position(product.positions, threadIdx.x);
#pragma unroll 1
  for (int begin = warp_index() * lanes; begin < run.entries; begin += block_threads) {
    const int entry = begin + lane_index();
    const int2 own = next;
    next = run.position(product.positions, entry + block_threads);
    const bool is_new = from_lane(own.x, lane_index() - 1) != own.x && member != 0;
    const unsigned new_rows = __ballot_sync(all_lanes, is_new);
    Sum<T> sums[sharers] = {};
#pragma unroll 1
    for (int64_t start = 0; start < product.inner; start += sharers * length) {
      const bool has_terms = start + member * length < product.inner;
      const int64_t element = has_terms ? start + member * length : start;
      const Lines<T, Aligned> left(product.left, run.batch, element, product.inner);
      const Lines<T, Aligned> right(product.right, run.batch, element, product.inner);
      Vector<T> rights[sharers];
#pragma unroll
      for (int i = 0; i < sharers; ++i) rights[i] = right[from_lane(own.y, leader + i)];
      Vector<T> current = left[from_lane(own.x, leader)];
      // The later rows are read one after the other, so they should be on their way.
      if (Aligned && is_new) {
        const T *line = left.address(own.x) - (element - start);
#pragma unroll
        for (int sector = 0; sector < 4; ++sector) {
          const int skipped = 2 * length * sector;
          if (start + skipped < product.inner) prefetch_to_l1(line + skipped);
        }
      }
#pragma unroll
      for (int i = 0; i < sharers; ++i) {
        if (i > 0 && (new_rows & first_sharers << i) != 0) {
          const int32_t row = from_lane(own.x, leader + i);
          if ((new_rows >> (leader + i) & 1) != 0) current = left[row];
        }
        if (has_terms) add_terms(sums[i], product, current, rights[i]);
      }
    }
    const Sum<T> sum = sum_and_deal(sums);
    if (entry < run.entries) product.store<T>(run.batch, run.first + entry, sum);
  }
}

struct SampledWork {
  int block_entries;
  int64_t blocks_in_batch, blocks;
};

template <class T, bool Aligned, bool Shared>
__global__ void __launch_bounds__(block_threads, !Aligned                   ? 2
                                                 : Shared && sizeof(T) == 4 ? 4
                                                                            : 3)
    sample(SampledProduct product, SampledWork work) {
#pragma unroll 1
  for (int64_t block = blockIdx.x; block < work.blocks; block += gridDim.x) {
    const int64_t batch = product.batches == 1 ? 0 : block / work.blocks_in_batch;
    const int64_t first = (block - batch * work.blocks_in_batch) * work.block_entries;
    const int entries = min(product.positions.entries - first, int64_t{work.block_entries});
    if constexpr (Shared) {
      sample_shared<T, Aligned>(product, {batch, first, entries});
    } else {
      sample_alone<T, Aligned>(product, {batch, first, entries});
    }
  }
}

template <class T>
auto sampled_kernel(bool aligned, bool shared) {
  if (aligned) return shared ? sample<T, true, true> : sample<T, true, false>;
  return shared ? sample<T, false, true> : sample<T, false, false>;
}

template <class T>
bool has_vectors(const SampledProduct &product, const SampledFactor &factor) {
  const int64_t batch_stride = product.batches > 1 ? factor.batch_stride : 0;
  return batch_stride % vector_length<T> == 0 &&
         DenseView::of<T>(factor.data, factor.line_stride, factor.inner_stride)
             .template has_vectors<WideLanes<T>>(product.inner);
}

// Long runs repay a block's start, and short ones keep the lines that are in use within L2.
SampledWork divide_work(const SampledProduct &product, bool shared, int64_t multiprocessors) {
  const int64_t line_bytes = std::max<int64_t>(product.inner * type_bytes(product.type), 1);
  const int64_t most = std::clamp<int64_t>((160 << 10) / line_bytes, 256, 4096);
  const int64_t fair = product.positions.entries * product.batches / (multiprocessors * 16);
  const int64_t entries = round_up(std::clamp<int64_t>(fair, 1, most),
                                   shared ? block_threads : lone_entries * block_threads);
  const int64_t blocks = divide_up(product.positions.entries, entries);
  return {static_cast<int>(entries), blocks, blocks * product.batches};
}

}  // namespace

void load_sampled_kernels(int32_t type) {
  visit_type(type, []<class T>(T) {
    for (const bool aligned : {false, true}) {
      for (const bool shared : {false, true}) load_kernel(sampled_kernel<T>(aligned, shared));
    }
  });
}

void multiply_sampled(const SampledProduct &product, const DeviceTraits &device, Stream stream) {
  visit_type(product.type, [&]<class T>(T) {
    const bool aligned =
        has_vectors<T>(product, product.left) && has_vectors<T>(product, product.right);
    const bool shared = product.inner > 2 * vector_length<T> &&
                        !goes_by_columns(product.right.line_stride, product.right.inner_stride);
    const SampledWork work = divide_work(product, shared, device.multiprocessors);
    launch(sampled_kernel<T>(aligned, shared),
           {std::min<int64_t>(work.blocks, INT32_MAX), block_threads}, stream, product, work);
  });
}

}  // namespace libspla::core::gpu
