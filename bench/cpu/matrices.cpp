// Hands compare.py the matrices of `spla bench`.
#include "bench/cpu/contenders.hpp"
#include "bench/generators.hpp"
#include "bench/host_matrix.hpp"

namespace libspla::bench::cpu {

extern "C" {

// Null past the last, and empty for one that is not in the set of SpMV.
const char *bench_generator_name(int64_t index) {
  if (index >= std::ssize(generators())) return nullptr;
  return generators()[index].for_vectors ? generators()[index].name : "";
}

void *bench_generate(int64_t index, int64_t entries) {
  return guarded([&] {
    const Generator &generator = generators()[index];
    const double scale = static_cast<double>(entries) / generator.full_entries;
    return new HostMatrix(with_normal_values(generator.generate(scale), false));
  });
}

// As it is, or else tiled to about `entries`.
void *bench_read(const char *path, int64_t entries) {
  return guarded([&] {
    HostMatrix matrix = exported(Matrix::read(Context(), path));
    if (matrix.is_complex()) throw std::runtime_error("it is complex");
    if (matrix.pattern.entries() == 0) throw std::runtime_error("it has no entries");
    return new HostMatrix(entries == 0 ? std::move(matrix) : tiled(matrix, entries));
  });
}

// Fills in the matrix's part of the problem, in f64.
void bench_view(HostMatrix *matrix, Problem *problem) {
  Pattern &pattern = matrix->pattern;
  problem->rows = pattern.rows;
  problem->columns = pattern.columns;
  problem->entries = pattern.entries();
  problem->offsets = pattern.offsets.data();
  problem->indices = pattern.column_indices.data();
  problem->values = matrix->real.data();
}

void bench_free(const HostMatrix *matrix) { delete matrix; }
}

}  // namespace libspla::bench::cpu
