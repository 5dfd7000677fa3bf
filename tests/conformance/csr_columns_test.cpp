// CSR and COO times several columns. A GPU cuts these matrices into tiles of about 900 entries and
// rows for a plan, and of 2000 to 4000 without one.
#include "harness/column_checks.hpp"

namespace conformance {
namespace {

using Body = std::function<void(const Case &, const Multiply &)>;

// A csr plan, a coo plan and no plan.
void sweep_kernels(const Sample &sample, const std::vector<int32_t> &types, const Body &body,
                   Storage storage = {}) {
  sweep(sample, {.formats = Formats::unpacked, .types = types}, [&](const Case &test) {
    const Arrays arrays(test.backend, test.sample, test.type, storage);
    body(test, with_plan(test, test.hinted({2}).plan_of(arrays.make_matrix().get())));
    if (test.format.id != SPLA_FORMAT_CSR) return;
    const Note note("plan-free");
    body(test, with_no_plan(test, storage));
  });
}

// The first tile has rows for a stream, a warp and the block. The longest row crosses many tiles.
Sample each_row_length(int64_t longest) {
  const std::vector<int64_t> lengths = {3,   0, 16, 17,  5, 1,       2, 0, 4, 7,   200,
                                        513, 6, 2,  512, 9, longest, 0, 0, 1, 100, 1100};
  return with_repeats("short, long and huge rows", 61, 47, [&](int64_t row) {
    return row < std::ssize(lengths) ? lengths[row] : row % 4;
  });
}

TEST_CASE("tiles with short, long and huge rows, at widths around each edge", "[tiles]") {
  sweep_kernels(each_row_length(8200), all_types(), [](const Case &test, const Multiply &multiply) {
    for (int64_t width : {2, 3, 4, 8, 16, 17, 32, 72}) check_alignments(test, multiply, width);
    check_product(test, multiply, column_major(67, 47), column_major(67, 61));
    check_product(test, multiply, {16, -16, 1}, {16, 16, -1});
  });
}

TEST_CASE("tiles that no row crosses, with many columns", "[tiles]") {
  const Sample sample = with_repeats("short rows", 150, 47, [](int64_t row) { return row % 16; });
  sweep_kernels(sample, all_types(), [](const Case &test, const Multiply &multiply) {
    for (int64_t width : {36, 64, 264}) check_alignments(test, multiply, width);
  });
}

TEST_CASE("tiles of empty rows, of many long ones, and of one", "[tiles]") {
  const Sample samples[] = {
      with_repeats("runs of empty rows", 9000, 47,
                   [](int64_t row) {
                     return row == 300 ? 5000 : row == 301 || row == 8700 ? 3 : 0;
                   }),
      with_repeats("long rows among empty ones", 1200, 47,
                   [](int64_t row) { return row % 4 == 0 ? 17 + row % 7 : 0; }),
      with_repeats("rows that all cross", 12, 47, [](int64_t row) { return 700 + 97 * row; }),
      with_repeats("one row", 1, 47, [](int64_t) { return 70'000; })};
  for (const Sample &sample : samples) {
    sweep_kernels(sample, {SPLA_TYPE_F32, SPLA_TYPE_COMPLEX128},
                  [](const Case &test, const Multiply &multiply) {
                    for (int64_t width : {3, 20})
                      check_product(test, multiply, row_major(width), row_major(width));
                  });
  }
}

TEST_CASE("tiles of a matrix with no entries", "[tiles]") {
  for (const Sample &sample : {uniform(40, 3, 0), uniform(40, 0, 0), uniform(0, 5, 0)}) {
    sweep_kernels(sample, {SPLA_TYPE_F32}, [](const Case &test, const Multiply &multiply) {
      for (int64_t width : {3, 72})
        check_product(test, multiply, row_major(width), row_major(width));
    });
  }
}

TEST_CASE("so many entries that a plan has large tiles too", "[tiles]") {
  const Sample sample =
      with_repeats("two million entries", 3000, 47, [](int64_t row) { return row % 1500; });
  sweep(sample, {.formats = Formats::unpacked, .types = {SPLA_TYPE_F32}}, [](const Case &test) {
    check_product(test, with_plan(test.hinted({8})), row_major(8), row_major(8));
  });
}

TEST_CASE("tiles with each kind of scalar and epilogue, and with Inf and NaN", "[tiles]") {
  sweep_kernels(each_row_length(2000), all_types(), [](const Case &test, const Multiply &multiply) {
    for (const Placement &placement : {row_major(4), row_major(40), shifted_rows(5)}) {
      check_scalars(test, multiply, placement, placement);
      check_epilogues(test, multiply, placement, placement);
      check_non_finite(test, multiply, placement);
    }
  });
}

TEST_CASE("tiles of borrowed arrays with each index width and base, and of patterns", "[tiles]") {
  const Body body = [](const Case &test, const Multiply &multiply) {
    for (int64_t width : {3, 8}) check_product(test, multiply, row_major(width), row_major(width));
  };
  // The pattern has no duplicates, whose equal terms would all be rounded the same way.
  const Sample distinct =
      with_row_lengths("one huge row", 30, 4300, [](int64_t row) { return row == 9 ? 4200 : row; });
  for (const Sample &sample : {each_row_length(4200), as_pattern(distinct)}) {
    for (int32_t offset_type : {SPLA_INDEX_32, SPLA_INDEX_64}) {
      for (int32_t index_type : {SPLA_INDEX_32, SPLA_INDEX_64}) {
        const Storage storage{.flags = SPLA_SPARSE_BORROW,
                              .offset_type = offset_type,
                              .index_type = index_type,
                              .index_base = index_type == offset_type ? 1 : 0,
                              .barely_aligned = true};
        const Note note(storage.name());
        sweep_kernels(sample, {SPLA_TYPE_BF16, SPLA_TYPE_COMPLEX64}, body, storage);
      }
    }
  }
}

TEST_CASE("tiles with strided external values, both ways", "[tiles]") {
  sweep(each_row_length(2000), {.formats = Formats::unpacked, .operations = kBothWays},
        [](const Case &test) {
          const Multiply multiply = with_plan(test, test.hinted({8}).plan(SPLA_VALUES_EXTERNAL));
          for (int64_t stride : {1, 3, -2}) {
            const Scalars values = random_values(test.sample.entries(), 50 + stride);
            const Dense given = test.input(values, {.row_stride = stride, .barely_aligned = true});
            const Dense x = test.random_input(test.problem.columns, 3, row_major(8));
            const Dense y = test.output({}, row_major(8));
            spla_product product = product_of(x, y);
            product.values = given.view();
            multiply(product);
            const Oracle oracle(with_values(test.sample, values), test.type, test.operation);
            expect_close(y.read(), oracle.product(x.read(), 1, 0, {}, 8));
          }
        });
}

}  // namespace
}  // namespace conformance
