/* usage: without_cuda LIBRARY cpu|gpu, under hide_cuda; or LIBRARY old, beside old_driver. The
 * library loads and multiplies, and a request for a GPU gets a status that says why it fails. */
#include <string.h>

#include "host.h"

static void ask_for_a_gpu(void *library, spla_status expected) {
  spla_build_info build = {.size = sizeof build};
  REQUIRE(CALL(library, spla_get_build_info)(&build) == SPLA_OK);
  REQUIRE((build.cuda_version != 0) == BUILT_WITH_CUDA);

  const spla_context_options options = {.size = sizeof options, .device = SPLA_DEVICE_CUDA};
  spla_context *context;
  const spla_status status = CALL(library, spla_context_create)(&options, &context);
  puts(CALL(library, spla_last_error)());
  REQUIRE(status == (BUILT_WITH_CUDA ? expected : SPLA_ERROR_NO_GPU_CODE));
  REQUIRE(context == NULL);
  REQUIRE(multiply_on(library, SPLA_DEVICE_AUTO) == SPLA_DEVICE_CPU);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  void *library = open_library(argv[1]);
  REQUIRE(multiply_on(library, SPLA_DEVICE_CPU) == SPLA_DEVICE_CPU);
  if (strcmp(argv[2], "gpu") == 0) {
    REQUIRE(dlopen("libcudart.so", RTLD_LAZY) == NULL); /* The hiding works. */
    ask_for_a_gpu(library, SPLA_ERROR_NO_DRIVER);
  }
  if (strcmp(argv[2], "old") == 0) ask_for_a_gpu(library, SPLA_ERROR_OLD_DRIVER);
  return EXIT_SUCCESS;
}
