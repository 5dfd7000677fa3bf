// The sampled product of a BSR matrix on the CPU. A task takes consecutive blocks, batch after
// batch, and a block is cut into tiles. Each element is summed in the inner index's order.
//
// A tile's vectors run along its rows, unless only the left factor has adjacent lines: then it is
// turned, and holds the transpose.
#include "cpu/bsr/tile_sums.hpp"
#include "cpu/kernels.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

FactorLayout layout_of(const SampledFactor &factor) {
  return {factor.line_stride, factor.inner_stride, factor.conjugate};
}

template <class T>
class BlockSampler {
 public:
  BlockSampler(const BsrView &bsr, const SampledProduct &product, InstructionSet instructions)
      : bsr_(bsr),
        product_(product),
        alpha_(from_number<Sum<T>>(product.alpha.value)),
        turned_(product.left.line_stride == 1 && product.right.line_stride != 1),
        sums_(instructions, layout_of(turned_ ? product.right : product.left),
              layout_of(turned_ ? product.left : product.right)) {}

  void sample(int64_t batch, int64_t block_row, int64_t k) {
    const BlockShape shape = bsr_.shape;
    const int64_t place = bsr_.place(k);
    const bool has_sums = set_alpha(place) && product_.inner > 0;
    const int64_t first_row = block_row * shape.rows;
    const int64_t first_column = int64_t{bsr_.indices[k]} * shape.columns;
    for (int64_t i = 0; i < shape.rows; i += side) {
      for (int64_t j = 0; j < shape.columns; j += side) {
        const Size whole{std::min(side, shape.rows - i), std::min(side, shape.columns - j)};
        const Size inside{std::min(whole.rows, bsr_.rows - first_row - i),
                          std::min(whole.columns, bsr_.columns - first_column - j)};
        const Sum<T> *sums = has_sums && inside.rows > 0 && inside.columns > 0
                                 ? sum_tile(batch, first_row + i, first_column + j, inside)
                                 : nullptr;
        store(batch, place * shape.size() + i * shape.row_stride() + j * shape.column_stride(),
              whole, sums, sums == nullptr ? Size{0, 0} : inside);
      }
    }
  }

 private:
  static constexpr int64_t side = TileSums<T>::side;

  struct Size {
    int64_t rows, columns;
  };

  // False if the block's alpha is zero.
  bool set_alpha(int64_t place) {
    if (is_zero(alpha_)) return false;
    const RowInput<Sum<T>> gate(product_.gate);
    if (!gate.given()) return true;
    const bool open = !is_zero(gate[place]);
    product_.alpha.value = open ? to_number(scaled(alpha_, gate[place])) : Number{};
    return open;
  }

  const Sum<T> *sum_tile(int64_t batch, int64_t row, int64_t column, Size size) {
    const T *left = product_.left.template line<T>(batch, row);
    const T *right = product_.right.template line<T>(batch, column);
    if (turned_) {
      std::swap(left, right);
      std::swap(size.rows, size.columns);
    }
    sums_.start(static_cast<int>(size.rows), static_cast<int>(size.columns));
    sums_.add(left, right, product_.inner);
    return sums_.finish();
  }

  void store(int64_t batch, int64_t first_entry, Size whole, const Sum<T> *sums,
             Size summed) const {
    const SampledProduct product = product_;  // so that no store can change it
    const BlockShape shape = bsr_.shape;
    for (int64_t i = 0; i < whole.rows; ++i) {
      for (int64_t j = 0; j < whole.columns; ++j) {
        const bool has_sum = i < summed.rows && j < summed.columns;
        product.store<T>(batch, first_entry + i * shape.row_stride() + j * shape.column_stride(),
                         has_sum ? sums[turned_ ? j * side + i : i * side + j] : Sum<T>{});
      }
    }
  }

  const BsrView &bsr_;
  SampledProduct product_;  // its alpha is the current block's
  Sum<T> alpha_;
  bool turned_;
  TileSums<T> sums_;
};

template <class T>
void sample_blocks(const BsrView &bsr, const SampledProduct &product, InstructionSet instructions,
                   int64_t begin, int64_t end) {
  BlockSampler<T> sampler(bsr, product, instructions);
  int64_t block_row = 0;
  for (int64_t item = begin; item < end; ++item) {
    const int64_t k = item % bsr.blocks;
    if (k < bsr.offsets[block_row] || k >= bsr.offsets[block_row + 1])
      block_row =
          first_where(0, bsr.block_rows, [&](int64_t row) { return bsr.offsets[row + 1] > k; });
    sampler.sample(item / bsr.blocks, block_row, k);
  }
}

class BsrSampler final : public Sampler {
 public:
  BsrSampler(const BsrView &bsr, int32_t type, ThreadPool &pool)
      : bsr_(bsr),
        task_(visit_type(type, []<class T>(T) { return &sample_blocks<T>; })),
        instructions_(chosen_instruction_set()),
        pool_(pool) {}

  void run(const SampledProduct &product, Stream /*stream*/) const override {
    const int64_t grain = product_grain / bsr_.shape.size() / (1 + product.inner / 8);
    pool_.run_ranges(
        product.batches * bsr_.blocks, std::max<int64_t>(1, grain),
        [&](int64_t begin, int64_t end) { task_(bsr_, product, instructions_, begin, end); });
  }

 private:
  BsrView bsr_;
  decltype(&sample_blocks<float>) task_;
  InstructionSet instructions_;
  ThreadPool &pool_;
};

}  // namespace

std::unique_ptr<Sampler> make_bsr_sampler(const BsrView &bsr, int32_t type, ThreadPool &pool) {
  return std::make_unique<BsrSampler>(bsr, type, pool);
}

}  // namespace libspla::core::cpu
