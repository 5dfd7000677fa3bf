/* usage: openmp LIBRARY RUNTIME... Multiplies inside and between parallel regions of each runtime.
 * LLVM's also has GNU's entry point, so this needs no compiler's help. */
#include <stdatomic.h>

#include "host.h"

enum { kThreads = 3, kSkipped = 77 };

static atomic_int products;

static void multiply(void *library) {
  multiply_on_each(library);
  ++products;
}

static void run_region(void *runtime, void *library) {
  void (*parallel)(void (*)(void *), void *, unsigned, unsigned) =
      (__typeof__(parallel))find_function(runtime, "GOMP_parallel");
  products = 0;
  parallel(multiply, library, kThreads, 0);
  REQUIRE(products == kThreads);
}

int main(int argc, char **argv) {
  REQUIRE(argc > 2);
  for (int index = 2; index < argc; ++index) {
    if (dlopen(argv[index], RTLD_NOW | RTLD_GLOBAL) != NULL) continue;
    puts(dlerror());
    return kSkipped;
  }
  void *library = open_library(argv[1]);
  for (int index = 2; index < argc; ++index) {
    run_region(open_library(argv[index]), library);
    multiply_on_each(library);
  }
  return EXIT_SUCCESS;
}
