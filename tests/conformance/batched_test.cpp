// spla_batched_*: their results on any layout, and their failures.
#include <bit>
#include <cmath>

#include "harness/checks.hpp"
#include "harness/counting_allocator.hpp"
#include "harness/faults.hpp"
#include "harness/vectors.hpp"

namespace conformance {
namespace {

enum Layout { by_column, by_row, packed_by_column, scattered, barely_aligned };
constexpr Layout kEveryLayout[] = {by_column, by_row, packed_by_column, scattered, barely_aligned};
constexpr int32_t kPlain = SPLA_OPERATION_PLAIN;

// Column after column, and batch after batch. One batch stands for any.
struct Batch {
  int64_t rows, columns, batches;
  Scalars values = Scalars(rows * columns * batches);

  Scalar &at(int64_t batch, int64_t i, int64_t j) {
    return values[(batch % batches * columns + j) * rows + i];
  }
  Scalar at(int64_t batch, int64_t i, int64_t j) const {
    return values[(batch % batches * columns + j) * rows + i];
  }

  Batch &fill(const std::function<Scalar(int64_t, int64_t, int64_t)> &element) {
    for (int64_t k = 0; k < std::ssize(values); ++k)
      values[k] = element(k / (rows * columns), k % rows, k / rows % columns);
    return *this;
  }
};

Batch random_batch(const Case &test, int64_t rows, int64_t columns, int64_t batches,
                   uint64_t seed) {
  return {rows, columns, batches,
          rounded(test.type, random_values(rows * columns * batches, seed))};
}

Batch applied(int32_t operation, const Batch &a) {
  if (operation == kPlain) return a;
  return Batch{a.columns, a.rows, a.batches}.fill([&](int64_t batch, int64_t i, int64_t j) {
    return operation == SPLA_OPERATION_ADJOINT ? std::conj(a.at(batch, j, i)) : a.at(batch, j, i);
  });
}

Batch product(const Batch &a, const Batch &b) {
  return Batch{a.rows, b.columns, std::max(a.batches, b.batches)}.fill(
      [&](int64_t batch, int64_t i, int64_t j) {
        Scalar sum = 0;
        for (int64_t k = 0; k < a.columns; ++k) sum += a.at(batch, i, k) * b.at(batch, k, j);
        return sum;
      });
}

Batch sum(Scalar alpha, const Batch &a, Scalar beta, const Batch &b) {
  return Batch{b.rows, b.columns, std::max(a.batches, b.batches)}.fill(
      [&](int64_t batch, int64_t i, int64_t j) {
        return alpha * a.at(batch, i, j) + beta * b.at(batch, i, j);
      });
}

Dense placed(const Case &test, const Batch &batch, Layout layout, bool holds_nan = false) {
  Placement placement = layout == by_row      ? Placement{batch.columns, batch.columns + 2, 1}
                        : layout == scattered ? Placement{batch.columns, -2, 2 * batch.rows + 1}
                                              : column_major(batch.columns, batch.rows);
  placement = placement.in_batches(batch.batches, batch.rows);
  if (layout == scattered) placement.batch_stride *= -1;
  if (layout == packed_by_column) {
    placement.column_stride = batch.rows;
    placement.batch_stride = batch.rows * batch.columns;
  }
  placement.barely_aligned = layout == barely_aligned;
  return Dense::output(test.backend, test.type, batch.rows, holds_nan ? Scalars{} : batch.values,
                       placement);
}

// Each element is a sum of `terms` products of a few units.
void expect_near(const Case &test, const Scalars &actual, const Batch &expected, int64_t terms) {
  const double tolerance = 64.0 * static_cast<double>(terms + 1) * describe(test.type).epsilon;
  expect_close(actual, {expected.values, std::vector<double>(actual.size(), tolerance)});
}

struct Operands : spla_batched_operands {
  Operands(const Case &test, const Dense *left, const Dense *right, const Dense &result)
      : spla_batched_operands(blank<spla_batched_operands>()),
        scalars(rounded(test.type, {{-1.5, 0.5}, {0.75, -2}})) {
    a = left != nullptr ? left->view() : nullptr;
    b = right != nullptr ? right->view() : nullptr;
    out = result.view();
    alpha = left != nullptr ? &scalars[0] : nullptr;
    beta = right != nullptr ? &scalars[1] : nullptr;
    scalar_type = SPLA_TYPE_COMPLEX128;
  }

  Scalars scalars;
};

using Routine = decltype(&spla_batched_gemm);

spla_status run(const Case &test, Routine routine, const spla_batched_operands &operands) {
  return routine(test.backend.context(), &operands, test.stream());
}

struct Integers : Buffer {
  Integers(const Case &test, int64_t count)
      : Buffer(test.backend, Bytes(count * sizeof(int32_t), kPoison)) {}
  int32_t *data() const { return reinterpret_cast<int32_t *>(Buffer::data()); }
  std::vector<int32_t> read() const {
    const Bytes bytes = Buffer::read();
    const auto *first = reinterpret_cast<const int32_t *>(bytes.data());
    return {first, first + bytes.size() / sizeof(int32_t)};
  }
};

// The sizes are those of op(a), op(b) and out.
struct Sizes {
  int64_t rows, columns, inner, batches, a_batches = batches;
};
struct Form {
  Layout a = by_column, b = by_column, out = by_column;
  int32_t a_operation = kPlain, b_operation = kPlain;
};

Note note_of(const Sizes &sizes, const Form &form, uint32_t flags = 0) {
  std::string text = "sizes, layouts, operations and flags:";
  for (int64_t number : std::initializer_list<int64_t>{
           sizes.rows, sizes.columns, sizes.inner, sizes.batches, sizes.a_batches, form.a, form.b,
           form.out, form.a_operation, form.b_operation, flags}) {
    text += " " + std::to_string(number);
  }
  return Note(text);
}

// Each pair of layouts of a and out with each operation. Those of b take turns.
void for_each_form(const std::function<void(const Form &)> &body) {
  int turn = 0;
  for (Layout a : kEveryLayout) {
    for (Layout out : kEveryLayout) {
      for (int32_t operation : kEveryOperation) {
        ++turn;
        body({a, kEveryLayout[turn % 4], out, operation, turn / 4 % 3});
      }
    }
  }
}

const Form kByRow{by_row, by_row, by_row};

void check_gemm_and_geam(const Case &test, const Sizes &sizes, const Form &form) {
  const Note note = note_of(sizes, form);
  const Batch before = random_batch(test, sizes.rows, sizes.columns, sizes.batches, 3);
  for (const bool multiplies : {true, false}) {
    const Batch a = random_batch(test, sizes.rows, multiplies ? sizes.inner : sizes.columns,
                                 sizes.a_batches, 1);
    const Batch b =
        random_batch(test, multiplies ? sizes.inner : sizes.rows, sizes.columns, sizes.batches, 2);
    const Dense left = placed(test, applied(form.a_operation, a), form.a),
                right = placed(test, applied(form.b_operation, b), form.b);
    const Dense out = placed(test, before, form.out, !multiplies);
    Operands call(test, &left, &right, out);
    call.a_operation = form.a_operation;
    call.b_operation = form.b_operation;
    EXPECT_OK(run(test, multiplies ? spla_batched_gemm : spla_batched_geam, call));
    expect_near(test, out.read(),
                sum(call.scalars[0], multiplies ? product(a, b) : a, call.scalars[1],
                    multiplies ? before : b),
                sizes.inner);
    EXPECT(left.is_unchanged() && right.is_unchanged());
  }
}

// What trsm must not read is NaN.
void check_trsm(const Case &test, const Sizes &sizes, const Form &form, uint32_t flags) {
  const Note note = note_of(sizes, form, flags);
  const bool right = flags & SPLA_BATCHED_RIGHT, unit = flags & SPLA_BATCHED_UNIT_DIAGONAL;
  const int64_t size = right ? sizes.columns : sizes.rows;
  const Batch entries = random_batch(test, size, size, sizes.a_batches, 1);
  const auto triangle = [&](Scalar outside, Scalar unit_diagonal) {
    return Batch(entries).fill([&](int64_t batch, int64_t i, int64_t j) {
      if (i == j) return unit ? unit_diagonal : 4.0 * entries.at(batch, i, j);
      if ((flags & SPLA_BATCHED_UPPER) != 0 ? i > j : i < j) return outside;
      return entries.at(batch, i, j) / static_cast<double>(std::bit_ceil<uint64_t>(2 * size));
    });
  };
  const Batch sides = random_batch(test, sizes.rows, sizes.columns, sizes.batches, 2);
  const Dense a = placed(test, triangle(NAN, NAN), form.a), out = placed(test, sides, form.out);
  Operands call(test, &a, nullptr, out);
  call.flags = flags;
  call.a_operation = form.a_operation;
  EXPECT_OK(run(test, spla_batched_trsm, call));
  const Batch x{sides.rows, sides.columns, sides.batches, out.read()},
      matrix = applied(form.a_operation, triangle(0, 1));
  expect_near(test, (right ? product(x, matrix) : product(matrix, x)).values,
              sum(call.scalars[0], sides, 0, sides), size);
  EXPECT(a.is_unchanged());
}

void check_getrf(const Case &test, const Sizes &sizes, const Form &form) {
  const Note note = note_of(sizes, form);
  const int64_t size = sizes.rows;
  // Well conditioned, but only with its rows exchanged.
  Batch a = random_batch(test, size, size, sizes.batches, 1);
  for (int64_t batch = 0; batch < a.batches; ++batch) {
    for (int64_t i = 0; i < size; ++i)
      a.at(batch, (i + batch + 1) % size, i) = 4.0 * static_cast<double>(size);
  }
  const Dense factors = placed(test, a, form.a);
  const Integers pivots(test, size * a.batches), info(test, a.batches);
  Operands call(test, nullptr, nullptr, factors);
  call.pivots = pivots.data();
  call.info = info.data();
  EXPECT_OK(run(test, spla_batched_getrf, call));
  EXPECT(info.read() == std::vector<int32_t>(a.batches));

  const Batch both{size, size, a.batches, factors.read()};
  Batch lower = both, upper = both, exchanged = a;
  lower.fill([&](int64_t batch, int64_t i, int64_t j) {
    return i > j ? both.at(batch, i, j) : i == j ? 1 : 0;
  });
  upper.fill([&](int64_t batch, int64_t i, int64_t j) { return i > j ? 0 : both.at(batch, i, j); });
  const std::vector<int32_t> rows = pivots.read();
  for (int64_t k = 0; k < std::ssize(rows); ++k) {
    EXPECT(rows[k] > k % size && rows[k] <= size);
    for (int64_t j = 0; j < size; ++j)
      std::swap(exchanged.at(k / size, k % size, j), exchanged.at(k / size, rows[k] - 1, j));
  }
  expect_near(test, product(lower, upper).values, exchanged, size);

  const Batch sides = random_batch(test, size, sizes.columns, a.batches, 2);
  const Dense x = placed(test, sides, form.out);
  Operands solve(test, &factors, nullptr, x);
  solve.alpha = nullptr;
  solve.flags = SPLA_BATCHED_UNIT_DIAGONAL;
  solve.pivots = pivots.data();
  EXPECT_OK(run(test, spla_batched_trsm, solve));
  solve.flags = SPLA_BATCHED_UPPER;
  solve.pivots = nullptr;
  EXPECT_OK(run(test, spla_batched_trsm, solve));
  expect_near(test, product(a, {size, sizes.columns, a.batches, x.read()}).values, sides, size);
}

void check_all(const Case &test, const Sizes &sizes, const Form &form) {
  check_gemm_and_geam(test, sizes, form);
  for (uint32_t flags = 0; flags < 8; ++flags) check_trsm(test, sizes, form, flags);
  if (form.a_operation == kPlain) check_getrf(test, sizes, form);
}

TEST_CASE("batched: each layout and operation", "[batched]") {
  for_each_vector_type([](const Case &test) {
    for_each_form([&](const Form &form) { check_all(test, {5, 3, 4, 3}, form); });
  });
}

TEST_CASE("batched: vectors, empty matrices, and one that all batches share", "[batched]") {
  for_each_vector_type(
      [](const Case &test) {
        for (const Sizes &sizes : {Sizes{1, 1, 1, 2},
                                   {1, 4, 3, 1},
                                   {4, 1, 1, 2},
                                   {0, 3, 2, 2},
                                   {3, 0, 2, 2},
                                   {3, 2, 0, 2},
                                   {3, 2, 4, 3, 1}}) {
          for (int32_t operation : kEveryOperation) {
            for (Layout layout : {packed_by_column, by_row})
              check_all(test, sizes, {layout, layout, layout, operation, operation});
          }
        }
      },
      {SPLA_TYPE_F32, SPLA_TYPE_COMPLEX128});
}

TEST_CASE("batched: beyond a tile, and beyond a grid's batches", "[batched]") {
  for_each_vector_type(
      [](const Case &test) {
        check_gemm_and_geam(test, {520, 515, 2, 2}, {by_row, by_column, by_column});
        check_gemm_and_geam(test, {3, 2, 515, 2}, kByRow);
        check_trsm(test, {3, 300, 0, 2}, {}, SPLA_BATCHED_UPPER);
        check_trsm(test, {300, 3, 0, 2}, {}, SPLA_BATCHED_RIGHT);
        check_getrf(test, {70, 2, 0, 2}, {});
        check_gemm_and_geam(test, {2, 1, 2, 66'000}, {});
        check_getrf(test, {2, 1, 0, 66'000}, {});
      },
      {SPLA_TYPE_F64});
}

TEST_CASE("batched: zero scalars, defaults, and results in place", "[batched][sanitize]") {
  for_each_vector_type([](const Case &test) {
    for (Layout layout : {packed_by_column, by_row, scattered}) {
      const Batch values = random_batch(test, 3, 3, 2, 1), zeros{3, 3, 2};
      const Dense a = placed(test, values, layout), nan = placed(test, values, layout, true);
      Dense out = placed(test, values, layout, true);
      const auto expect = [&](Routine routine, const Operands &call, const Batch &expected) {
        EXPECT_OK(run(test, routine, call));
        expect_near(test, out.read(), expected, 3);
      };
      Operands call(test, &a, &a, out);
      call.alpha = call.beta = nullptr;
      expect(spla_batched_gemm, call, product(values, values));
      expect(spla_batched_geam, call, sum(1, values, 1, values));
      call.b = out.view();
      expect(spla_batched_geam, call, sum(3, values, 0, values));
      call.a = nan.view();
      call.scalars[0] = 0;
      call.alpha = &call.scalars[0];
      expect(spla_batched_geam, call, sum(3, values, 0, values));
      call.b = nan.view();
      call.beta = &call.scalars[1];
      expect(spla_batched_gemm, call, sum(3.0 * call.scalars[1], values, 0, values));
      call.b = nullptr;
      call.beta = nullptr;
      for (Routine routine : {spla_batched_geam, spla_batched_trsm}) {
        out.write({});
        expect(routine, call, zeros);
      }

      out.write(values.values);
      spla_dense turned = *out.view();
      std::swap(turned.row_stride, turned.column_stride);
      call.a = &turned;
      call.a_operation = SPLA_OPERATION_ADJOINT;
      call.alpha = nullptr;
      expect(spla_batched_geam, call,
             applied(SPLA_OPERATION_TRANSPOSE, applied(SPLA_OPERATION_ADJOINT, values)));
      check_getrf(test, {3, 2, 0, 2}, {layout, layout, layout});
    }
  });
}

TEST_CASE("batched: singular matrices are told by their index", "[batched]") {
  for_each_vector_type([](const Case &test) {
    const Batch matrices{2, 2, 4, {2, 1, 1, 2, /**/ 1, 2, 2, 4, /**/ 0, 1, 1, 0, /**/ 0, 0, 1, 1}};
    const Scalars factors = {2, 0.5, 1, 1.5, /**/ 2, 0.5, 4, 0, /**/ 1, 0, 0, 1};
    const Integers pivots(test, 8), info(test, 4);
    for (const bool has_info : {true, false}) {
      const Dense out = placed(test, matrices, by_column);
      Operands call(test, nullptr, nullptr, out);
      call.pivots = pivots.data();
      call.info = has_info ? info.data() : nullptr;
      EXPECT_STATUS(run(test, spla_batched_getrf, call), has_info ? SPLA_OK : SPLA_ERROR_SINGULAR);
      const Scalars found = out.read();
      EXPECT(std::equal(factors.begin(), factors.end(), found.begin()));
    }
    expect_message_has("matrix 1 of the batch is singular: its U(1, 1) is zero");
    expect_message_has("2 of 4");
    EXPECT(info.read() == (std::vector<int32_t>{0, 2, 0, 1}));
  });
}

TEST_CASE("batched: in place they allocate nothing, and a graph captures them", "[batched]") {
  const auto check = [](const Case &test) {
    CountingAllocator allocator(test.backend);
    const Context context = allocator.make_context();
    EXPECT_OK(spla_check_batched_support(context.get()));
    const Batch values = random_batch(test, 6, 6, 4, 1);
    const Dense by_columns = placed(test, values, by_column), a = placed(test, values, by_row);
    Dense out = placed(test, values, by_row), factors = placed(test, values, by_column);
    const Integers pivots(test, 24), info(test, 4);
    const Buffer workspace = make_workspace(test.backend, 4 * SPLA_BATCHED_WORKSPACE_BYTES);
    Operands two(test, &a, &by_columns, out), solve(test, &factors, nullptr, out),
        factor(test, nullptr, nullptr, factors);
    two.a_operation = SPLA_OPERATION_ADJOINT;
    factor.info = info.data();
    for (Operands *call : {&solve, &factor}) {
      call->pivots = pivots.data();
      call->workspace = workspace.data();
      call->workspace_bytes = 4 * SPLA_BATCHED_WORKSPACE_BYTES;
    }
    const auto work = [&] {
      EXPECT_OK(spla_batched_geam(context.get(), &two, test.stream()));
      EXPECT_OK(spla_batched_gemm(context.get(), &two, test.stream()));
      EXPECT_OK(spla_batched_getrf(context.get(), &factor, test.stream()));
      EXPECT_OK(spla_batched_trsm(context.get(), &solve, test.stream()));
    };
    work();
    EXPECT(allocator.calls() == 0);
    if (!test.backend.is_gpu()) return;
    const Bytes direct = out.bits();
    out.write({});
    factors.write(values.values);
    Context other = make_context(test.backend.device());
    EXPECT_OK(spla_check_batched_support(other.get()));
    const Graph graph(test.stream(), [&] {
      work();
      other.reset();
      solve.workspace = nullptr;
      EXPECT_BAD_ARGUMENT(spla_batched_trsm(context.get(), &solve, test.stream()));
    });
    EXPECT(out.is_unchanged());
    graph.launch();
    EXPECT(out.bits() == direct);
  };
  for_each_vector_type(check, {SPLA_TYPE_COMPLEX64});
}

TEST_CASE("batched: a workspace that is ready gives the same bits", "[batched]") {
  const auto check = [](const Case &test) {
    const Batch values = random_batch(test, 5, 5, 3, 1);
    const Integers pivots(test, 15), info(test, 3);
    const Buffer workspace = make_workspace(test.backend, 3 * SPLA_BATCHED_WORKSPACE_BYTES);
    for (Layout layout : kEveryLayout) {
      const Dense a = placed(test, values, layout);
      Dense out = placed(test, values, layout);
      for (Routine routine : {spla_batched_getrf, spla_batched_trsm}) {
        const bool factors = routine == spla_batched_getrf;
        Operands call(test, factors ? nullptr : &a, nullptr, out);
        call.pivots = pivots.data();
        call.info = factors ? info.data() : nullptr;
        call.workspace = workspace.data();
        call.workspace_bytes = 3 * SPLA_BATCHED_WORKSPACE_BYTES;
        const auto bits = [&](uint32_t flags) {
          out.write(values.values);
          call.flags = flags;
          EXPECT_OK(run(test, routine, call));
          EXPECT(!out.is_unchanged());
          return out.bits();
        };
        const Bytes first = bits(0);
        EXPECT(bits(SPLA_BATCHED_WORKSPACE_READY) == first);
      }
    }
  };
  for_each_vector_type(check, {SPLA_TYPE_F64});
}

TEST_CASE("batched: a workspace is ready after a call that copied, or solved nothing",
          "[batched]") {
  const auto check = [](const Case &test) {
    const Batch values = random_batch(test, 5, 5, 3, 1);
    const Dense a = placed(test, values, by_row);
    Dense out = placed(test, values, by_column);
    Operands call(test, &a, nullptr, out), adjoint = call, scaled_to_zero = call;
    adjoint.a_operation = SPLA_OPERATION_ADJOINT;
    const Scalar zero = 0;
    scaled_to_zero.alpha = &zero;
    EXPECT_OK(run(test, spla_batched_trsm, call));
    const Bytes expected = out.bits();
    call.flags = SPLA_BATCHED_WORKSPACE_READY;
    for (Operands *first : {&adjoint, &scaled_to_zero}) {
      const Buffer workspace = make_workspace(test.backend, 3 * SPLA_BATCHED_WORKSPACE_BYTES);
      first->workspace = call.workspace = workspace.data();
      first->workspace_bytes = call.workspace_bytes = 3 * SPLA_BATCHED_WORKSPACE_BYTES;
      EXPECT_OK(run(test, spla_batched_trsm, *first));
      out.write(values.values);
      EXPECT_OK(run(test, spla_batched_trsm, call));
      EXPECT(out.bits() == expected);
    }
  };
  for_each_vector_type(check, {SPLA_TYPE_COMPLEX128});
}

TEST_CASE("batched: the CPU's trsm scales before it solves", "[batched]") {
  const auto check = [](const Case &test) {
    if (test.backend.is_gpu()) return;  // cuBLAS scales last, and overflows here
    const Scalar tiny = std::ldexp(1.0, -60), huge = std::ldexp(1.0, 100);
    const Dense a = placed(test, {1, 1, 1, {tiny}}, by_column);
    const Dense out = placed(test, {1, 1, 1, {huge}}, by_column);
    Operands call(test, &a, nullptr, out);
    call.alpha = &tiny;
    EXPECT_OK(run(test, spla_batched_trsm, call));
    EXPECT(out.read() == Scalars{huge});
  };
  for_each_vector_type(check, {SPLA_TYPE_F32});
}

TEST_CASE("batched: each allocation fails in turn, and the bits do not depend on the threads",
          "[batched]") {
  const auto check = [](const Case &test) {
    const Batch values = random_batch(test, 20, 20, 30, 1);
    const Dense a = placed(test, values, scattered), out = placed(test, values, scattered);
    const Operands call(test, &a, nullptr, out);
    CountingAllocator allocator(test.backend);
    Context context = allocator.make_context();
    for (int64_t successes = 0; successes == 0 || allocator.has_failed(); ++successes) {
      EXPECT(allocator.live_blocks() == 0 && out.is_unchanged());
      allocator.fail_after(successes);
      const spla_status status = spla_batched_trsm(context.get(), &call, test.stream());
      EXPECT_STATUS(status, allocator.has_failed() ? SPLA_ERROR_OUT_OF_MEMORY : SPLA_OK);
    }
    context.reset();
    allocator.expect_finished();
    for (int32_t threads : {1, 3}) {
      const Dense again = placed(test, values, scattered);
      const Operands same(test, &a, nullptr, again);
      EXPECT_OK(spla_batched_trsm(make_context(test.backend.device(), threads).get(), &same,
                                  test.stream()));
      EXPECT(again.bits() == out.bits());
    }
  };
  for_each_vector_type(check, {SPLA_TYPE_F64});
}

TEST_CASE("batched: each bad argument is refused", "[batched]") {
  sweep(uniform(1, 1, 1), kOneCase, [](const Case &test) {
    const Batch values = random_batch(test, 3, 3, 2, 1);
    const Dense a = placed(test, values, by_column), out = placed(test, values, by_column);
    const Integers pivots(test, 6), info(test, 2);
    const Buffer workspace = make_workspace(test.backend, 32);
    const auto calling = [&](Routine routine) {
      return [&test, routine](const spla_batched_operands &given) {
        return run(test, routine, given);
      };
    };
    const Operands two(test, &a, &a, out);
    for (Routine routine : {spla_batched_gemm, spla_batched_geam}) {
      EXPECT_BAD_ARGUMENT(routine(nullptr, &two, test.stream()));
      EXPECT_BAD_ARGUMENT(routine(test.backend.context(), nullptr, test.stream()));
      expect_each_refused<spla_batched_operands>(
          two,
          {FAULT(size = 0), FAULT(flags = kUnknownFlag), FAULT(flags = SPLA_BATCHED_UPPER),
           FAULT(reserved = 1), FAULT(a = nullptr), FAULT(out = nullptr),
           FAULT(a_operation = kUnknown), FAULT(b_operation = -1), FAULT(scalar_type = kUnknown),
           FAULT(workspace_bytes = 16), FAULT(flags = SPLA_BATCHED_WORKSPACE_READY)},
          calling(routine));
      for (auto field : {&Operands::a, &Operands::b, &Operands::out}) {
        expect_each_refused(*(two.*field),
                            {FAULT(type = SPLA_TYPE_F32), FAULT(type = SPLA_TYPE_F16),
                             FAULT(rows = 2), FAULT(columns = 2), FAULT(batches = 3),
                             FAULT(data = nullptr), FAULT(memory = kUnknown)},
                            [&](const spla_dense &view) {
                              auto spoiled = static_cast<const spla_batched_operands &>(two);
                              spoiled.*field = &view;
                              return run(test, routine, spoiled);
                            });
      }
      Operands in_place(test, &out, &a, out);
      in_place.a_operation = routine == spla_batched_geam ? SPLA_OPERATION_TRANSPOSE : kPlain;
      EXPECT_BAD_ARGUMENT(run(test, routine, in_place));
      expect_message_has("overlap");
    }

    Operands factor(test, nullptr, nullptr, out), solve(test, &a, nullptr, out);
    for (Operands *call : {&solve, &factor}) {
      call->pivots = pivots.data();
      call->workspace = workspace.data();
      call->workspace_bytes = 32;
    }
    factor.info = info.data();
    // The pivots are still garbage, which must do no harm.
    expect_each_refused<spla_batched_operands>(
        solve,
        {FAULT(flags = SPLA_BATCHED_RIGHT), FAULT(b = spoiled.a), FAULT(a = spoiled.out),
         FAULT(info = spoiled.pivots), FAULT(workspace_bytes = 31),
         FAULT(workspace = spoiled.a->data),
         FAULT(pivots = static_cast<int32_t *>(spoiled.out->data))},
        calling(spla_batched_trsm));
    expect_each_refused<spla_batched_operands>(
        factor,
        {FAULT(pivots = nullptr), FAULT(info = spoiled.pivots + 5), FAULT(a = spoiled.out),
         FAULT(flags = SPLA_BATCHED_UPPER),
         FAULT(workspace = static_cast<char *>(spoiled.workspace) + 8)},
        calling(spla_batched_getrf));
    spla_dense oblong = *out.view();
    oblong.columns = 2;
    factor.out = &oblong;
    EXPECT_BAD_ARGUMENT(run(test, spla_batched_getrf, factor));
    EXPECT_BAD_ARGUMENT(spla_check_batched_support(nullptr));
  });
}

}  // namespace
}  // namespace conformance
