// Test bodies for the kernels that take several columns at once, with or without a plan.
#pragma once

#include "checks.hpp"

namespace conformance {

// Runs a product, each time with a new workspace that holds garbage.
using Multiply = std::function<void(const spla_product &)>;

Multiply with_plan(const Case &test, Plan plan);
inline Multiply with_plan(const Case &test) { return with_plan(test, test.plan()); }
Multiply with_no_plan(const Case &test, const Storage &storage = {});

// Row-major with NaN after each row. Rows start at multiples of 16 bytes, or else barely aligned.
Placement aligned_rows(int64_t width);
Placement shifted_rows(int64_t width);

// Short and empty rows, and some that pieces of 12 entries cut in 3, 8, 9 and many.
Sample rows_to_split(int64_t rows = 103);

// kAlpha op(A) x + kBeta y, in place. Returns the result.
Scalars check_product(const Case &test, const Multiply &multiply, const Placement &x,
                      const Placement &y);

// Each of x, y and out with and without vectors. The alignment of x must change no bit.
void check_alignments(const Case &test, const Multiply &multiply, int64_t width);

// Complex and zero scalars in each memory space. An operand that a zero hides is NaN.
void check_scalars(const Case &test, const Multiply &multiply, const Placement &x,
                   const Placement &y);

// With NaN in row 0 of x, which idle lanes read, and an Inf in each column.
void check_non_finite(const Case &test, const Multiply &multiply, const Placement &x);

// With and without dot products, which may take another kernel, and with out as an operand.
void check_epilogues(const Case &test, const Multiply &multiply, const Placement &x,
                     const Placement &out);

}  // namespace conformance
