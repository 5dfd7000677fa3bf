/* usage: broken_cusparse LIBRARY deadly|rubbish, with such copies first on the loader's path.
 * Products never open them, and a request for cuSPARSE or cuBLAS passes over those that fail. */
#include <string.h>

#include "host.h"

static void require_found_or_absent(void *library, spla_status status, const char *name) {
  if (status == SPLA_OK) return;
  REQUIRE(status == SPLA_ERROR_LIBRARY_ABSENT);
  REQUIRE(strstr(CALL(library, spla_last_error)(), name));
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  void *library = open_library(argv[1]);
  multiply_on_each(library);
  if (strcmp(argv[2], "rubbish") != 0) return EXIT_SUCCESS;

  REQUIRE(dlopen("libcusparse.so.12", RTLD_LAZY) == NULL && strstr(dlerror(), "rubbish"));
  const Reversal reversal = start_reversal(library, SPLA_DEVICE_AUTO);
  spla_context *context = reversal.context;
  require_found_or_absent(library, CALL(library, spla_check_batched_support)(context), "libcublas");
  if (reversal.device == SPLA_DEVICE_CUDA) {
    const spla_status status =
        CALL(library, spla_check_support)(context, SPLA_FORMAT_VENDOR, SPLA_TYPE_F64);
    require_found_or_absent(library, status, "libcusparse");
  }
  check_reversal(&reversal);
  end_reversal(&reversal);
  return EXIT_SUCCESS;
}
