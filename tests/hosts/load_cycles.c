/* usage: load_cycles LIBRARY. Opens, uses and closes it again and again, from threads that end
 * after the close, when their thread-local error messages are destroyed. */
#include <pthread.h>
#include <string.h>

#include "host.h"

static void *open_use_and_close(void *path) {
  void *library = open_library(path);
  REQUIRE(CALL(library, spla_version)() ==
          SPLA_VERSION_MAJOR * 10000 + SPLA_VERSION_MINOR * 100 + SPLA_VERSION_PATCH);
  multiply_on_each(library);

  /* The library must catch its own exceptions in a host with no C++ runtime. */
  REQUIRE(CALL(library, spla_context_create)(NULL, NULL) == SPLA_ERROR_ARGUMENT);
  REQUIRE(strlen(CALL(library, spla_last_error)()) > 0);
  REQUIRE(dlclose(library) == 0);
  return NULL;
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  for (int cycle = 0; cycle < 100; ++cycle) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, open_use_and_close, argv[1]) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    void *still_loaded = dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD);
    REQUIRE(still_loaded && dlclose(still_loaded) == 0);
  }
  return EXIT_SUCCESS;
}
