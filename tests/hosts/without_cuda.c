/* usage: without_cuda LIBRARY cpu|gpu, under hide_cuda. The library loads and multiplies, and a
 * request for a GPU gets a status that says why there is none. */
#include <string.h>

#include "host.h"

static void ask_for_a_gpu(void *library) {
  spla_build_info build = {.size = sizeof build};
  REQUIRE(CALL(library, spla_get_build_info)(&build) == SPLA_OK);
  REQUIRE((build.cuda_version != 0) == BUILT_WITH_CUDA);

  const spla_context_options options = {.size = sizeof options, .device = SPLA_DEVICE_CUDA};
  spla_context *context;
  const spla_status status = CALL(library, spla_context_create)(&options, &context);
  puts(CALL(library, spla_last_error)());
  REQUIRE(status == (BUILT_WITH_CUDA ? SPLA_ERROR_NO_DRIVER : SPLA_ERROR_NO_GPU_CODE));
  REQUIRE(context == NULL);
  REQUIRE(multiply_on(library, SPLA_DEVICE_AUTO) == SPLA_DEVICE_CPU);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  void *library = open_library(argv[1]);
  REQUIRE(multiply_on(library, SPLA_DEVICE_CPU) == SPLA_DEVICE_CPU);
  if (strcmp(argv[2], "gpu") == 0) {
    REQUIRE(dlopen("libcudart.so", RTLD_LAZY) == NULL); /* The hiding works. */
    ask_for_a_gpu(library);
  }
  return EXIT_SUCCESS;
}
