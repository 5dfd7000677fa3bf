#include "bench/cpu/contenders.hpp"

#include <map>
#include <memory>
#include <spla.hpp>

namespace libspla::bench::cpu {
namespace {

thread_local std::string latest_error;

// Kept, as the peers keep their threads.
const Context &context_with(int32_t threads) {
  static std::map<int32_t, Context> contexts;
  auto options = sized<spla_context_options>();
  options.threads = threads;
  return contexts.try_emplace(threads, options).first->second;
}

template <class T>
Prepared prepare_ours(const Problem &problem, int32_t format) {
  spla_sparse csr = csr_view(problem.rows, problem.columns, problem.entries, problem.offsets,
                             problem.indices, static_cast<const T *>(problem.values));
  csr.flags = SPLA_SPARSE_BORROW | SPLA_SPARSE_TRUSTED;  // as the peers take them
  auto options = sized<spla_plan_options>();
  options.format = format;
  options.dense_columns = problem.width;
  const auto plan =
      std::make_shared<Plan>(Matrix::from_csr(context_with(problem.threads), csr), options);
  const spla_dense x = dense_view(static_cast<T *>(problem.x), problem.columns, problem.width);
  const spla_dense y = dense_view(static_cast<T *>(problem.y), problem.rows, problem.width);
  const auto multiply = [plan, x, y] {
    auto product = sized<spla_product>();
    product.x = &x;
    product.out = &y;
    plan->multiply(product);
  };
  return {multiply, plan->info().reason};
}

Prepared prepare(const std::string &method, const Problem &problem) {
  if (method == "mkl") return prepare_mkl(problem);
  if (method == "eigen") return prepare_eigen(problem);
  const std::map<std::string, int32_t> formats = {
      {"auto", SPLA_FORMAT_AUTO}, {"csr", SPLA_FORMAT_CSR}, {"packeted", SPLA_FORMAT_PACKETED}};
  if (!formats.contains(method)) throw std::runtime_error("there is no format " + method);
  const int32_t format = formats.at(method);
  return problem.is_f64 != 0 ? prepare_ours<double>(problem, format)
                             : prepare_ours<float>(problem, format);
}

}  // namespace

void *guarded(const std::function<void *()> &make) {
  try {
    return make();
  } catch (const std::exception &error) {
    latest_error = error.what();
    return nullptr;
  }
}

extern "C" {

const char *bench_error() { return latest_error.c_str(); }

void *bench_prepare(const char *method, const Problem *problem) {
  return guarded([&] { return new Prepared(prepare(method, *problem)); });
}

const char *bench_describe(const Prepared *prepared) { return prepared->description.c_str(); }

void *bench_multiply(Prepared *prepared, int64_t calls) {
  return guarded([&] {
    for (int64_t call = 0; call < calls; ++call) prepared->multiply();
    return prepared;
  });
}

void bench_release(const Prepared *prepared) { delete prepared; }
}

}  // namespace libspla::bench::cpu
