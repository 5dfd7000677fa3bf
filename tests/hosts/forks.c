/* usage: forks LIBRARY. Children use and destroy their parent's handles, and make their own, though
 * the parent had a product running as it forked and, if there is one, was using a GPU. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

static atomic_bool stops;

static void *keep_multiplying(void *argument) {
  const Reversal *busy = argument;
  __typeof__(&spla_spmv) spmv = CALL(busy->library, spla_spmv);
  while (!stops) REQUIRE(spmv(busy->plan, 1, busy->x, 0, busy->y, NULL) == SPLA_OK);
  return NULL;
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  void *library = open_library(argv[1]);
  multiply_on_each(library);
  const Reversal idle = start_reversal(library, SPLA_DEVICE_CPU);
  Reversal busy = start_reversal(library, SPLA_DEVICE_CPU);
  check_reversal(&idle);
  check_reversal(&busy);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, keep_multiplying, &busy) == 0);
  for (int turn = 0; turn < 20; ++turn) {
    const pid_t child = fork();
    if (child == 0) {
      check_reversal(&idle);
      check_reversal(&busy);
      end_reversal(&idle);
      end_reversal(&busy);
      /* CUDA does not work in a child. */
      REQUIRE(multiply_on(library, SPLA_DEVICE_AUTO) == SPLA_DEVICE_CPU);
      _exit(EXIT_SUCCESS);
    }
    int status = -1;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
  }
  stops = 1;
  REQUIRE(pthread_join(thread, NULL) == 0);
  check_reversal(&busy);
  end_reversal(&busy);
  end_reversal(&idle);
  return EXIT_SUCCESS;
}
