#include "sampling.hpp"

#include <utility>

namespace conformance {
namespace {

int64_t aligned_stride(const SamplingShape &shape) { return shape.inner / 8 * 8 + 8; }

Placement left_placement(const SamplingShape &shape, int64_t rows) {
  if (shape.aligned) {
    return {.width = shape.inner,
            .row_stride = aligned_stride(shape),
            .column_stride = 1,
            .batches = shape.left_batches,
            .batch_stride = rows * aligned_stride(shape)};
  }
  Placement placement =
      shape.strided ? Placement{shape.inner, -1, rows + 2} : row_major(shape.inner);
  placement.barely_aligned = true;
  return placement.in_batches(shape.left_batches, rows);
}

Placement right_placement(const SamplingShape &shape, int64_t columns) {
  if (shape.aligned) {
    return {.width = columns,
            .column_stride = aligned_stride(shape),
            .batches = shape.right_batches,
            .batch_stride = columns * aligned_stride(shape)};
  }
  const Placement placement =
      shape.strided ? row_major(columns) : column_major(columns, shape.inner);
  return placement.in_batches(shape.right_batches, shape.inner);
}

Placement vector_placement(int64_t stride, int64_t batches, int64_t entries) {
  return Placement{.row_stride = stride, .barely_aligned = true}.in_batches(batches, entries);
}

}  // namespace

Sampling::Sampling(const Case &test, Sample entries, const SamplingShape &shape)
    : test(test),
      given(std::move(entries)),
      inner(shape.inner),
      left(test.random_input(given.rows, 21, left_placement(shape, given.rows))),
      right(test.random_input(inner, 22, right_placement(shape, given.columns))),
      y(test.random_input(
          given.entries(), 23,
          vector_placement(shape.strided ? -2 : 1, shape.y_batches, given.entries()))),
      out(Dense::output(
          test.backend, test.type, given.entries(), {},
          vector_placement(shape.strided ? 3 : 1, shape.out_batches, given.entries()))) {
  product.left = left.view();
  product.right = right.view();
  product.y = y.view();
  product.out = out.view();
  scale(product);
}

// Entry k is row k of a matrix that picks terms from the right factor's elements, so that the
// oracle of the other products gives both the values and their tolerances.
Expected Sampling::expected(Scalar alpha, Scalar beta) const {
  const auto factor = [&](const Dense &dense, int64_t batch, uint32_t conjugating_flag) {
    Scalars values = dense.batch(batch);
    if ((product.flags & conjugating_flag) != 0) {
      for (Scalar &value : values) value = std::conj(value);
    }
    return values;
  };
  Expected all;
  for (int64_t batch = 0; batch < out.view()->batches; ++batch) {
    const Scalars of_left = factor(left, batch, SPLA_SAMPLED_CONJUGATE_LEFT);
    Sample terms{"terms", given.entries(), given.columns * inner};
    for (int64_t k = 0; k < given.entries(); ++k) {
      if (given.is_beyond_edge(k)) continue;
      for (int64_t j = 0; j < inner; ++j) {
        terms.add(k, given.column_indices[k] * inner + j,
                  of_left[j * given.rows + given.row_indices[k]]);
      }
    }
    const Expected one = Oracle(terms, test.type, SPLA_OPERATION_PLAIN)
                             .product(factor(right, batch, SPLA_SAMPLED_CONJUGATE_RIGHT), alpha,
                                      beta, y.batch(batch));
    all.values.insert(all.values.end(), one.values.begin(), one.values.end());
    all.tolerances.insert(all.tolerances.end(), one.tolerances.begin(), one.tolerances.end());
  }
  return all;
}

spla_status Sampling::run(const Plan &plan) const {
  return spla_multiply_sampled(plan.get(), &product, test.stream());
}

Bytes Sampling::check(const Plan &plan) {
  const Note note("sampled, inner size " + std::to_string(inner));
  out.write({});
  EXPECT_OK(run(plan));
  expect_close(out.read(), expected());
  EXPECT(left.is_unchanged() && right.is_unchanged() && y.is_unchanged());
  return out.bits();
}

}  // namespace conformance
