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
  // Whether the set of SpMV has it, and that of SpMM and SDDMM.
  bool for_vectors = true;
  bool for_blocks = true;
};

std::span<const Generator> generators();

}  // namespace libspla::bench
