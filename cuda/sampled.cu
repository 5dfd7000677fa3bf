// The product of two dense matrices at the stored positions (SDDMM).
//
// Layout  A row and a column for each of the caller's entries. The operands have any strides, and
//         only their elements' alignment. There is no scratch.
// Work    A group of 1 to 32 neighbouring lanes for each entry of each batch; the grid strides over
//         the groups. A lane sums every width-th term, and shuffles add up the group.
// Holds   A warp is in the loop or out of it as a whole, as the shuffles need. The width depends on
//         the inner size alone, so the order of additions is fixed. One lane reads an entry's y and
//         writes its out, so they may be the same.
#include "cuda/launch.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {
namespace {

constexpr int terms_for_a_lane = 4;

template <class T>
__global__ void sample(SampledProduct product, int width_shift, int64_t threads) {
  const int width = 1 << width_shift;
  const int member = lane_index() & (width - 1);
  const Positions &positions = product.positions;
  const SampledFactor &left = product.left;
  const SampledFactor &right = product.right;
  for_each_element(threads, [&](int64_t thread) {
    const int64_t group = thread >> width_shift;
    const int64_t batch = group / positions.entries;
    const int64_t entry = group - batch * positions.entries;
    const bool has_entry = batch < product.batches;
    Sum<T> sum{};
    if (has_entry) {
      const T *row = left.line<T>(batch, positions.rows[entry]);
      const T *column = right.line<T>(batch, positions.columns[entry]);
      for (int64_t j = member; j < product.inner; j += width) {
        sum += left.as_used(widen(row[j * left.inner_stride])) *
               right.as_used(widen(column[j * right.inner_stride]));
      }
    }
    sum = sum_lanes(sum, width);
    if (has_entry && member == 0) product.store<T>(batch, entry, sum);
  });
}

}  // namespace

void load_sampled_kernel(int32_t type) {
  visit_type(type, []<class T>(T) { load_kernel(sample<T>); });
}

void multiply_sampled(const SampledProduct &product, Stream stream) {
  const int64_t wanted = std::clamp<int64_t>(product.inner / terms_for_a_lane, 1, lanes);
  const int width_shift = bits_for(wanted - 1);
  const int64_t groups = product.batches * product.positions.entries;
  const int64_t threads = round_up(groups << width_shift, lanes);
  visit_type(product.type, [&]<class T>(T) {
    launch(sample<T>, element_grid(threads), stream, product, width_shift, threads);
  });
}

}  // namespace libspla::core::gpu
