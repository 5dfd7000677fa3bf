// Preloaded into the command to make every product slightly wrong, which `spla bench` must notice.
#include <dlfcn.h>
#include <spla.h>

spla_status spla_spmv(spla_plan *plan, double alpha, const void *x, double beta, void *y,
                      void *stream) {
  static const auto original =
      reinterpret_cast<decltype(&spla_spmv)>(dlsym(RTLD_NEXT, "spla_spmv"));
  return original(plan, alpha * 1.0001, x, beta, y, stream);
}

// Leaves the last column out.
spla_status spla_multiply(spla_plan *plan, const spla_product *product, void *stream) {
  static const auto original =
      reinterpret_cast<decltype(&spla_multiply)>(dlsym(RTLD_NEXT, "spla_multiply"));
  spla_dense x = *product->x;
  spla_dense out = *product->out;
  out.columns = --x.columns;
  spla_product spoiled = *product;
  spoiled.x = &x;
  spoiled.out = &out;
  return original(plan, &spoiled, stream);
}

// Leaves the last term of each sum out.
spla_status spla_multiply_sampled(spla_plan *plan, const spla_sampled_product *product,
                                  void *stream) {
  static const auto original =
      reinterpret_cast<decltype(&spla_multiply_sampled)>(dlsym(RTLD_NEXT, "spla_multiply_sampled"));
  spla_dense left = *product->left;
  spla_dense right = *product->right;
  right.rows = --left.columns;
  spla_sampled_product spoiled = *product;
  spoiled.left = &left;
  spoiled.right = &right;
  return original(plan, &spoiled, stream);
}
