// Products with many columns.
#include "harness/column_checks.hpp"
#include "harness/epilogue.hpp"

namespace conformance {
namespace {

const Scope kUntuned{.formats = Formats::untuned};

void check_plan_free_views(const Case &test, const Storage &storage, const Placement &x_placement,
                           const Placement &out_placement) {
  const Note note("plan-free " + storage.name() + ", " + std::to_string(x_placement.width) +
                  " columns");
  const Arrays arrays(test.backend, test.sample, test.type, storage);
  const Dense x = test.random_input(test.problem.columns, 3, x_placement);
  const Dense y = test.random_input(test.problem.rows, 4, x_placement);
  Dense out = test.output({}, out_placement);
  const Expected expected =
      test.problem.oracle.product(x.read(), kAlpha, kBeta, y.read(), x_placement.width);
  PlanFreeCall call(test, arrays.view(), product_of(x, y));
  call.product.out = out.view();
  scale(call.product);
  run_captured(test, [&] { return call.run(); });
  expect_close(out.read(), expected);

  const Note in_place("in place");
  out.write(y.read());
  call.product.y = out.view();
  EXPECT_OK(call.run());
  expect_close(out.read(), expected);
}

TEST_CASE("any width, with each operand row-major or column-major", "[columns]") {
  sweep(varied(70, 50), kUntuned, [](const Case &test) {
    const Plan plan = test.plan();
    // 63 takes a pass of each width.
    for (int64_t width : {1, 2, 3, 17, 63}) {
      const Placement by_rows = row_major(width);
      const Placement by_columns = column_major(width, 70);
      check_views(test, plan, by_rows, by_rows);
      check_views(test, plan, by_columns, by_columns);
      check_views(test, plan, by_rows, by_columns, &by_rows);
      check_views(test, plan, by_columns, by_rows, &by_columns);
    }
  });
}

TEST_CASE("columns with padded, negative and zero strides, barely aligned", "[columns]") {
  sweep(untidy(60, 70), {.operations = {SPLA_OPERATION_ADJOINT}}, [](const Case &test) {
    const Plan plan = test.plan();
    const Placement padded{
        .width = 9, .row_stride = 11, .column_stride = 1, .barely_aligned = true};
    const Placement backwards{9, -20, -2};
    check_views(test, plan, padded, backwards, &padded);
    check_views(test, plan, backwards, {9, 0, 1}, &backwards);
    check_views(test, plan, {9, 1, 0}, {9, 1, 0}, &padded);
  });
}

TEST_CASE("columns of matrices with no entries, and of borrowed 64-bit patterns", "[columns]") {
  const Scope scope{.formats = Formats::untuned, .types = {SPLA_TYPE_F32, SPLA_TYPE_COMPLEX128}};
  for (const Sample &sample : {uniform(40, 3, 0), uniform(40, 0, 0), uniform(0, 5, 0),
                               varied(70, 50), as_pattern(varied(70, 50))}) {
    sweep(sample, scope, [](const Case &test) {
      const Arrays arrays(test.backend, test.sample, test.type,
                          {.flags = SPLA_SPARSE_BORROW,
                           .offset_type = SPLA_INDEX_64,
                           .index_type = SPLA_INDEX_64,
                           .index_base = 1});
      const Plan plan = test.plan_of(arrays.make_matrix().get());
      check_views(test, plan, row_major(11), row_major(11));
      check_views(test, plan, column_major(11, 70), column_major(11, 70));
    });
  }
}

TEST_CASE("a zero alpha or beta keeps its NaN out of every column", "[columns]") {
  sweep(varied(70, 50), kUntuned, [](const Case &test) {
    constexpr int64_t kWidth = 9;
    const double zero = 0;
    const Plan plan = test.plan();
    Dense x = test.random_input(test.problem.columns, 3, row_major(kWidth));
    const Dense y = test.output({}, row_major(kWidth));
    spla_product product = product_of(x, y);
    scale(product);
    product.beta = &zero;
    EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
    const Scalars given_x = x.read();
    const Scalars first = y.read();
    expect_close(first, test.problem.oracle.product(given_x, kAlpha, 0, {}, kWidth));

    x.write({});
    scale(product);
    product.alpha = &zero;
    EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
    expect_close(y.read(), test.problem.oracle.product(given_x, 0, kBeta, first, kWidth));
  });
}

TEST_CASE("every f16 number passes through a block unchanged", "[columns]") {
  constexpr int64_t kWidth = 32;
  constexpr int64_t kNumbers = 1 << 16;
  Bytes bits;
  for (int64_t number = 0; number < kNumbers; ++number) {
    bits.insert(bits.end(),
                {static_cast<unsigned char>(number), static_cast<unsigned char>(number >> 8)});
  }
  const Scalars numbers = decode(SPLA_TYPE_F16, bits);
  const Scope scope{.formats = Formats::only_auto, .types = {SPLA_TYPE_F16}};
  sweep(as_pattern(banded(kNumbers / kWidth, {0})), scope, [&](const Case &test) {
    const Dense x = test.input(numbers, row_major(kWidth));
    const Dense y = test.output(Scalars(kNumbers, 1), row_major(kWidth));
    const spla_product product = product_of(x, y);
    EXPECT_OK(spla_multiply(test.plan().get(), &product, test.stream()));
    expect_close(y.read(), {numbers, {}});
  });
}

TEST_CASE("1,100,000 columns", "[columns]") {
  constexpr int64_t kWidth = 1'100'000;
  const Sample sample = uniform(2, 3, 2);
  const Scalars given_x = random_values(3 * kWidth, 3);
  const Scalars given_y = random_values(2 * kWidth, 4);
  const Expected expected = Oracle(sample, SPLA_TYPE_F32, SPLA_OPERATION_PLAIN)
                                .product(given_x, kAlpha, kBeta, given_y, kWidth);
  const auto check = [&](const Case &test, const Multiply &multiply, bool by_rows) {
    const Dense x = test.input(given_x, by_rows ? row_major(kWidth) : Placement{kWidth, 1, 3});
    const Dense y = test.output(given_y, by_rows ? row_major(kWidth) : Placement{kWidth, 1, 2});
    spla_product product = product_of(x, y);
    scale(product);
    multiply(product);
    expect_close(y.read(), expected);
    EXPECT(x.is_unchanged());
  };
  sweep(sample, {.formats = Formats::untuned, .types = {SPLA_TYPE_F32}}, [&](const Case &test) {
    // The vendor format takes one column at a time.
    if (test.format.id == SPLA_FORMAT_VENDOR) return;
    check(test, with_plan(test.hinted({kWidth})),
          test.format.id == SPLA_FORMAT_CSR || test.format.id == SPLA_FORMAT_PACKETED);
    if (test.format.id == SPLA_FORMAT_AUTO) check(test, with_no_plan(test), true);
  });
}

TEST_CASE("many columns give the same bits with any number of threads", "[columns]") {
  const Sample sample = with_row_lengths("long, short and empty rows", 700, 900,
                                         [](int64_t row) { return row == 350 ? 900 : row % 7; });
  const Scope scope{.formats = Formats::untuned, .types = {SPLA_TYPE_COMPLEX128}};
  sweep(sample, scope, [](const Case &test) {
    if (test.format.id == SPLA_FORMAT_VENDOR) return;
    constexpr int64_t kWidth = 70;  // more than a tile
    const Arrays arrays(test.backend, test.sample, test.type);
    for (const Placement &placement : {row_major(kWidth), column_major(kWidth, 900)}) {
      const Dense x = test.random_input(test.problem.columns, 3, placement);
      const auto result_with = [&](int32_t threads) {
        const Context context = make_context(test.backend.device(), threads);
        const Plan plan = test.plan_of(arrays.make_matrix(context.get()).get());
        const Dense y = test.output({}, placement);
        const spla_product product = product_of(x, y);
        run_captured(test, [&] { return spla_multiply(plan.get(), &product, test.stream()); });
        return y.read();
      };
      const Scalars first = result_with(1);
      expect_close(first, test.problem.oracle.product(x.read(), 1, 0, {}, kWidth));
      EXPECT(result_with(8) == first);
    }
  });
}

TEST_CASE("many columns with every epilogue", "[columns]") {
  sweep(
      varied(70, 50), {.formats = Formats::untuned, .operations = kBothWays}, [](const Case &test) {
        Epilogue epilogue(test, 19);
        const Arrays arrays(test.backend, test.sample, test.type);
        for (const spla_dense *operand : {epilogue.diagonal_operand.view(), epilogue.out.view()}) {
          epilogue.product.diagonal_operand = operand;
          epilogue.check(test.plan());
          if (test.format.id != SPLA_FORMAT_AUTO) continue;
          const Note note("plan-free");
          const PlanFreeCall call(test, arrays.view(), epilogue.product);
          epilogue.check([&] { EXPECT_OK(call.run()); });
        }
      });
}

TEST_CASE("many columns with no plan", "[columns]") {
  const Sample general = untidy(50, 50);
  for (const Sample &sample :
       {general, one_triangle(general, SPLA_SYMMETRY_HERMITIAN, Triangle::lower)}) {
    sweep(sample, {.formats = Formats::only_auto, .operations = kBothWays}, [](const Case &test) {
      // A GPU scatters one column at a time.
      const bool scatters =
          test.operation != SPLA_OPERATION_PLAIN || test.sample.symmetry != SPLA_SYMMETRY_GENERAL;
      const int64_t width = test.backend.is_gpu() && scatters ? 5 : 261;
      const Storage wide{
          .offset_type = SPLA_INDEX_64, .index_type = SPLA_INDEX_64, .index_base = 1};
      check_plan_free_views(test, {}, row_major(width), row_major(width));
      check_plan_free_views(test, wide, column_major(7, 50), row_major(7));
    });
  }
}

}  // namespace
}  // namespace conformance
