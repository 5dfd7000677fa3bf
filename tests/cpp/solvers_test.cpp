// spla.hpp's wrappers for the solver, the vectors and a matrix's norms. They use a GPU if one
// works.
#include <spla.hpp>

#include "support/catch.hpp"

namespace libspla {
namespace {

using Doubles = std::vector<double>;

// [[4, 3], [3, 4]], whose inverse is [[4, -3], [-3, 4]] / 7
Matrix pair(const Context &context) {
  const int32_t offsets[] = {0, 2, 4}, columns[] = {0, 1, 0, 1};
  const double values[] = {4, 3, 3, 4};
  return Matrix::from_csr(context, csr_view(2, 2, 4, offsets, columns, values));
}

TEST_CASE("a solver outlives its plan, and throws unless it converges") {
  const Context context(SPLA_DEVICE_AUTO);
  Buffer<double> b(context, Doubles{7, 0}), x(context, 2), diagonal(context, 2);
  const spla_dense jacobi = diagonal.view();
  pair(context).diagonal(jacobi);
  ConjugateGradients solver(context, Plan(pair(context)), &jacobi);

  const spla_cg_result result = solver.solve(b.view(), x.view(), cg_options(1e-12));
  CHECK(result.iterations == 2);
  CHECK(x.to_host()[0] == Approx(4));
  CHECK(x.to_host()[1] == Approx(-3));

  spla_cg_options options = cg_options();
  options.max_iterations = 1;
  CHECK_THROWS_WITH(solver.solve(b.view(), x.view(), options), ContainsSubstring("not converged"));
  CHECK(solver.try_solve(b.view(), x.view(), options).outcome == SPLA_CG_ITERATION_LIMIT);
  CHECK_THROWS_AS(solver.try_solve(b.view(), b.view()), Error);
}

TEST_CASE("a product refuses vectors of another type than its plan's") {
  const Context context(SPLA_DEVICE_AUTO);
  Buffer<double> x(context, Doubles{1, 2}), y(context, 2);
  Buffer<float> narrow(context, 2);
  Plan plan(pair(context));
  CHECK_THROWS_WITH(plan.spmv(1, narrow.data(), 0, y.data()), ContainsSubstring("plan's type"));
  CHECK_THROWS_WITH(plan.spmv(1, x.data(), 0, narrow.data()), ContainsSubstring("plan's type"));
  plan.spmv(1, static_cast<const void *>(x.data()), 0, y.data());
  CHECK(y.to_host() == Doubles{10, 11});
}

TEST_CASE("progress may stop a solve, or throw") {
  const Context context(SPLA_DEVICE_AUTO);
  Buffer<double> b(context, Doubles{7, 0}), x(context, 2);
  ConjugateGradients solver(context, Plan(pair(context)));
  spla_cg_options options = cg_options();
  options.progress_interval = 1;

  const auto stop = [](int64_t iterations, double) { return iterations == 1; };
  CHECK(solver.try_solve(b.view(), x.view(), options, stop).outcome == SPLA_CG_STOPPED);
  const auto give_up = [](int64_t, double) -> bool { throw std::domain_error("mine"); };
  CHECK_THROWS_AS(solver.try_solve(b.view(), x.view(), options, give_up), std::domain_error);
  CHECK(solver.solve(b.view(), x.view()).outcome == SPLA_CG_CONVERGED);
}

TEST_CASE("vector functions") {
  const Context context(SPLA_DEVICE_AUTO);
  Buffer<double> x(context, Doubles{3, -4}), y(context, Doubles{1, 2}), out(context, 2);
  axpby(context, 2.0, x.view(), 10.0, y.view(), out.view());
  CHECK(out.to_host() == Doubles{16, 12});
  multiply_elements(context, x.view(), y.view(), out.view());
  CHECK(out.to_host() == Doubles{3, -8});
  const spla_dense bound = y.view();
  clamp(context, x.view(), &bound, nullptr, out.view());
  CHECK(out.to_host() == Doubles{3, 2});
  CHECK(dot<double>(context, x.view(), y.view()) == -5);
  CHECK(vector_norm(context, x.view()) == Approx(5));

  const Buffer<std::complex<float>> single(context, std::vector<std::complex<float>>{{0, 2}});
  CHECK(vector_norm(context, single.view(), SPLA_NORM_MAX) == Approx(2));
  CHECK_THROWS_AS(dot<float>(context, x.view(), y.view()), Error);
  CHECK_THROWS_AS(axpby(context, 1.0F, x.view(), 1.0F, y.view(), out.view()), Error);
}

TEST_CASE("a matrix's norms and scaling") {
  const Context context(SPLA_DEVICE_AUTO);
  Buffer<double> factors(context, Doubles{1, 10}), out(context, 2);
  const spla_dense scale = factors.view();
  const Matrix scaled = pair(context).scaled(&scale, nullptr);
  scaled.row_norms(SPLA_NORM_1, out.view());
  CHECK(out.to_host() == Doubles{7, 70});
  scaled.column_norms(SPLA_NORM_MAX, out.view());
  CHECK(out.to_host() == Doubles{30, 40});
  pair(context).gram_diagonal(&scale, out.view());
  CHECK(out.to_host() == Doubles{106, 169});
}

}  // namespace
}  // namespace libspla
