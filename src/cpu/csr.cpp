// CSR times one column on the CPU.
//
// Layout  The caller's arrays, of any index types, or a plan's sorted copy.
// Work    A task takes the rows that end within its share of entries plus rows. Without a plan, a
//         transposed or mirrored product scatters into the workspace on one thread.
// Holds   A row has one task, which adds its terms in the order of the vector kernels.
#include <algorithm>

#include "cpu/kernels.hpp"
#include "cpu/result_rows.hpp"
#include "cpu/vectors/vector_kernels.hpp"
#include "cpu/widen.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

// In the order of the vector kernels, so that the arrays' types and strides change no bit.
template <class S, class Term>
S sum_row(int64_t k, int64_t end, const Term &term) {
  S sum{};
  if (end - k >= 2 * row_lanes) {
    std::array<S, row_lanes> lanes{};
    for (; end - k >= row_lanes; k += row_lanes) {
      for (int lane = 0; lane < row_lanes; ++lane) lanes[lane] += term(k + lane);
    }
    sum = add_by_halves(lanes);
  }
  for (; k < end; ++k) sum += term(k);
  return sum;
}

template <class T>
void sum_rows(const CsrView &csr, const Product &product, InstructionSet instructions,
              int64_t first_row, int count, Sum<T> *sums) {
  const auto sum_with = [&](const auto &term) {
    for (int row = 0; row < count; ++row)
      sums[row] =
          sum_row<Sum<T>>(csr.offsets[first_row + row], csr.offsets[first_row + row + 1], term);
  };
  const ValueSource source = product.values;
  const IndexArray indices = csr.indices;
  if (source.values == nullptr || source.stride != 1 || product.x_stride != 1 || indices.wide ||
      indices.base != 0) {
    const Input<T> x(product);
    sum_with(
        [=](int64_t k) { return widen_inline(source.entry<T>(k)) * widen_inline(x[indices[k]]); });
    return;
  }
  const PlainRows<T> rows{static_cast<const int32_t *>(indices.data),
                          static_cast<const T *>(source.values), static_cast<const T *>(product.x)};
  if constexpr (std::is_floating_point_v<T>) {
    vector_kernels<T>(instructions).sum_rows(rows, csr.offsets, first_row, count, sums);
  } else {
    sum_with([=](int64_t k) {
      return widen_inline(rows.values[k]) * widen_inline(rows.x[rows.indices[k]]);
    });
  }
}

template <class T>
void multiply_rows(const CsrView &csr, const Product &product, InstructionSet instructions,
                   ThreadPool &pool) {
  pool.run_ranges(csr.rows + csr.entries, product_grain, [&](int64_t begin, int64_t end) {
    const int64_t end_row = rows_done_after(csr, end);
    std::array<Sum<T>, 256> buffer;
    for (int64_t row = rows_done_after(csr, begin); row < end_row; row += std::ssize(buffer)) {
      const auto count = static_cast<int>(std::min(std::ssize(buffer), end_row - row));
      const ResultRows<T> result(product, row, count, buffer.data());
      sum_rows<T>(csr, product, instructions, row, count, result.sums());
      result.store();
    }
  });
}

// On one thread, as any entry may add to any row.
template <class T>
void scatter_entries(const UnplannedCsr &matrix, const Product &product) {
  const CsrView &csr = matrix.csr;
  const Input<T> x(product);
  auto *sums = static_cast<Sum<T> *>(product.workspace);
  std::fill_n(sums, matrix.result_rows(), Sum<T>{});
  for (int64_t row = 0, k = 0; k < csr.entries; ++row) {
    for (const int64_t end = csr.offsets[row + 1]; k < end; ++k) {
      matrix.visit_entry(row, k, [&](int64_t i, int64_t j, int64_t source) {
        sums[i] += widen(product.values.at<T>(source)) * widen(x[j]);
      });
    }
  }
  const Output<T> output(product);
  for (int64_t row = 0; row < matrix.result_rows(); ++row) output.store(row, sums[row]);
}

template <class T>
class CsrKernel final : public Kernel {
 public:
  CsrKernel(const CsrView &csr, RowSchedule schedule, ThreadPool &pool)
      : csr_(csr), schedule_(schedule), pool_(pool) {}
  void run(const Product &product, Stream /*stream*/) const override {
    multiply_rows<T>(csr_, product, instructions_, pool_);
  }
  void run_block(const ColumnBlock &block, Stream /*stream*/) const override {
    multiply_csr_block(csr_, schedule_, block, instructions_, pool_);
  }

 private:
  CsrView csr_;
  RowSchedule schedule_;
  InstructionSet instructions_ = chosen_instruction_set();
  ThreadPool &pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_csr_kernel(const CsrView &csr, int32_t type, DenseHint hint,
                                        Storage &storage, ThreadPool &pool) {
  RowSchedule schedule;
  if (hint.columns > 1 && !hint.least_scratch) {
    const int64_t tile = std::min<int64_t>(hint.columns, widest_tile_bytes / type_bytes(type));
    schedule = schedule_rows(csr, tile * type_bytes(type), storage, pool);
  }
  return make_typed<CsrKernel>(type, csr, schedule, pool);
}

void multiply_unplanned(const UnplannedCsr &matrix, const Product &product, ThreadPool &pool) {
  visit_type(matrix.type, [&]<class T>(T) {
    if (matrix.scatters()) {
      scatter_entries<T>(matrix, product);
    } else {
      multiply_rows<T>(matrix.csr, product, chosen_instruction_set(), pool);
    }
  });
}

}  // namespace libspla::core::cpu
