// Preloaded into the command to make every product slightly wrong, which `spla bench` must notice.
#include <dlfcn.h>
#include <spla.h>

spla_status spla_spmv(spla_plan *plan, double alpha, const void *x, double beta, void *y,
                      void *stream) {
  static const auto original =
      reinterpret_cast<decltype(&spla_spmv)>(dlsym(RTLD_NEXT, "spla_spmv"));
  return original(plan, alpha * 1.0001, x, beta, y, stream);
}
