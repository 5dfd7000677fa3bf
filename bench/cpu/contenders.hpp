// The CPU products that compare.py times, and what it hands them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace libspla::bench::cpu {

// CSR arrays, and row-major x and y with `width` columns. compare.py declares the same.
struct Problem {
  int64_t rows, columns, entries, width;
  int32_t *offsets, *indices;
  void *values, *x, *y;
  int32_t is_f64, threads;
};

struct Prepared {
  std::function<void()> multiply;  // owns the plan
  std::string description;
};

Prepared prepare_eigen(const Problem &problem);
// Opens the library that the variable MKL_RT names.
Prepared prepare_mkl(const Problem &problem);

// For functions that Python calls: null, and a message for bench_error, if `make` throws.
void *guarded(const std::function<void *()> &make);

}  // namespace libspla::bench::cpu
