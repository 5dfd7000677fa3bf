// The generated set: patterns that stand for the common kinds of large sparse matrix.
#pragma once

#include <span>

#include "bench/pattern.hpp"

namespace libspla::bench {

struct Generator {
  const char *name;
  double full_entries;
  // The pattern with about scale * full_entries entries.
  Pattern (*generate)(double scale);
};

std::span<const Generator> generators();

}  // namespace libspla::bench
