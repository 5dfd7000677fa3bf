#include <cmath>

#include "support/catch.hpp"
#include "support/values.hpp"

using namespace libspla::core;

TEST_CASE("a double is rounded to a half type once, not through float") {
  const double nudge = std::ldexp(1, -40);
  for (const double sign : {1.0, -1.0}) {
    const auto as_f16 = [&](double value) {
      return sign * widen(from_number<Half>({sign * value, 0}));
    };
    const auto as_bf16 = [&](double value) {
      return sign * widen(from_number<BFloat>({sign * value, 0}));
    };
    CHECK(as_f16(1 + 0x1p-11) == 1);
    CHECK(as_f16(1 + 0x1p-11 + nudge) == 1 + 0x1p-10);
    CHECK(as_f16(1 + 0x3p-11 - nudge) == 1 + 0x1p-10);
    CHECK(as_bf16(1 + 0x1p-8 + nudge) == 1 + 0x1p-7);
    CHECK(as_bf16(1e-300) == 0);
    CHECK(as_bf16(1e300) == INFINITY);
    CHECK(std::isnan(as_bf16(NAN)));
  }
}
