// spla_batched_* beside the same calls of cuBLAS, whose lists of pointers are ready. The matrices
// are square and stored by column. With "listing" our call first makes its own lists.
#include <cublas_v2.h>

#include <bit>
#include <random>

#include "bench/drop_ins/comparison.hpp"

namespace libspla::bench::drop_ins {
namespace {

struct Shape {
  int side, batches;
};
constexpr Shape shapes[] = {{4, 200'000}, {16, 20'000}, {32, 10'000},
                            {64, 1000},   {256, 64},    {16, 100}};

// Near the identity, so that repeated solves in place neither overflow nor vanish.
template <class T>
std::vector<T> near_identities(Shape shape) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> small(-0.1F / shape.side, 0.1F / shape.side);
  std::vector<T> values(size_t{1} * shape.side * shape.side * shape.batches);
  for (size_t k = 0; k < values.size(); ++k) {
    values[k] = small(random) + (k % shape.side == k / shape.side % shape.side ? 1 : 0);
  }
  return values;
}

template <class Value, class T>
struct Matrices {
  Matrices(const Context &context, const std::vector<T> &values, Shape shape)
      : elements(context, values), list(context, addresses(shape)), view(sized<spla_dense>()) {
    view.type = TypeOf<T>::value;
    view.data = data();
    view.rows = view.columns = view.column_stride = shape.side;
    view.row_stride = 1;
    view.batches = shape.batches;
    view.batch_stride = shape.side * shape.side;
  }

  Value *data() { return reinterpret_cast<Value *>(elements.data()); }
  std::vector<Value *> addresses(Shape shape) {
    std::vector<Value *> result(shape.batches);
    for (size_t batch = 0; batch < result.size(); ++batch)
      result[batch] = data() + batch * shape.side * shape.side;
    return result;
  }

  Buffer<T> elements;
  Buffer<Value *> list;
  spla_dense view;
};

template <class Value, class T>
void compare(const Context &context, cublasHandle_t handle, const char *type, Shape shape,
             Comparison &comparison, auto gemm, auto geam, auto trsm, auto getrf) {
  const int n = shape.side, batches = shape.batches, size = n * n;
  const std::vector<T> values = near_identities<T>(shape);
  Matrices<Value, T> a(context, values, shape), b(context, values, shape),
      ours(context, values, shape), theirs(context, values, shape);
  Buffer<int32_t> pivots(context, size_t{1} * n * batches), info(context, batches);
  Buffer<char> workspace(context, size_t{1} * SPLA_BATCHED_WORKSPACE_BYTES * batches);
  const T unit = 1;
  const Value one = std::bit_cast<Value>(unit), zero{};
  auto operands = sized<spla_batched_operands>();

  const auto add = [&](const std::string &name, auto routine, auto their_call) {
    const auto restore = [&] {
      for (auto *out : {&ours, &theirs})
        check(spla_copy(context.get(), out->data(), a.data(), values.size() * sizeof(T), nullptr));
    };
    const auto our_call = [&] { check(routine(context.get(), &operands, nullptr)); };
    restore();
    operands.flags = 0;
    our_call();
    check_nvidia(their_call());
    require_agreement(ours.elements, theirs.elements);
    const auto time = [&](const std::string &group) {
      comparison.add(
          group,
          type + (", " + std::to_string(batches)) + " of " + std::to_string(n) + " x " +
              std::to_string(n),
          our_call, [&] { check_nvidia(their_call()); }, restore);
    };
    if (operands.workspace != nullptr) {
      time(name + ", listing");
      operands.flags = SPLA_BATCHED_WORKSPACE_READY;
    }
    time(name);
  };
  constexpr cublasOperation_t plain = CUBLAS_OP_N;
  operands.a = &a.view;
  operands.b = &b.view;
  operands.out = &ours.view;
  add("gemm", spla_batched_gemm, [&] {
    return gemm(handle, plain, plain, n, n, n, &one, a.data(), n, size, b.data(), n, size, &zero,
                theirs.data(), n, size, batches);
  });
  add("geam", spla_batched_geam, [&] {
    return geam(handle, plain, plain, n, n * batches, &one, a.data(), n, &one, b.data(), n,
                theirs.data(), n);
  });
  operands.b = nullptr;
  operands.workspace = workspace.data();
  operands.workspace_bytes = static_cast<int64_t>(workspace.size());
  add("trsm", spla_batched_trsm, [&] {
    return trsm(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, plain, CUBLAS_DIAG_NON_UNIT, n, n,
                &one, a.list.data(), n, theirs.list.data(), n, batches);
  });
  operands.a = nullptr;
  operands.pivots = pivots.data();
  operands.info = info.data();
  add("getrf", spla_batched_getrf,
      [&] { return getrf(handle, n, theirs.list.data(), n, pivots.data(), info.data(), batches); });
}

}  // namespace

void compare_batched(const Context &context) {
  cublasHandle_t handle = nullptr;
  check_nvidia(cublasCreate(&handle));
  Comparison comparison("batched routines and cuBLAS");
#define SPLA_COMPARE(Value, T, name, letter)                                                      \
  compare<Value, T>(context, handle, name, shape, comparison, cublas##letter##gemmStridedBatched, \
                    cublas##letter##geam, cublas##letter##trsmBatched,                            \
                    cublas##letter##getrfBatched)
  for (const Shape shape : shapes) {
    SPLA_COMPARE(float, float, "f32", S);
    SPLA_COMPARE(double, double, "f64", D);
    SPLA_COMPARE(cuComplex, std::complex<float>, "complex64", C);
    SPLA_COMPARE(cuDoubleComplex, std::complex<double>, "complex128", Z);
  }
  comparison.sum_up();
  cublasDestroy(handle);
}

}  // namespace libspla::bench::drop_ins
