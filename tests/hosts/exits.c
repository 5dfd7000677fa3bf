/* usage: exits LIBRARY WAY. The process ends with live handles and queued products:
 *   abandoned   and never destroys them
 *   busy        while another thread multiplies on the CPU
 *   late        and destroys them after the library's and CUDA's own clean-up, as a C++ global
 * would
 */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "host.h"

static Reversal reversals[2];
static __typeof__(&spla_spmv) spmv;

static void multiply(const Reversal *reversal) {
  spmv(reversal->plan, 1, reversal->x, 0, reversal->y, NULL);
}

static void *multiply_for_ever(void *reversal) {
  for (;;) multiply(reversal);
  return NULL;
}

/* CUDA may refuse calls by now, but nothing may crash. */
static void destroy_late(void) {
  check_reversal(&reversals[0]);
  for (const Reversal *one = reversals; one != reversals + 2; ++one) {
    CALL(one->library, spla_free)(one->context, one->x, NULL);
    CALL(one->library, spla_free)(one->context, one->y, NULL);
    CALL(one->library, spla_plan_destroy)(one->plan);
    CALL(one->library, spla_context_destroy)(one->context);
  }
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  if (strcmp(argv[2], "late") == 0) REQUIRE(atexit(destroy_late) == 0);
  void *library = open_library(argv[1]);
  spmv = CALL(library, spla_spmv);
  multiply_on_each(library);
  for (int index = 0; index < 2; ++index) {
    reversals[index] = start_reversal(library, index == 0 ? SPLA_DEVICE_CPU : SPLA_DEVICE_AUTO);
    check_reversal(&reversals[index]);
  }
  if (strcmp(argv[2], "busy") == 0) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, multiply_for_ever, &reversals[0]) == 0);
    usleep(10000);
  }
  for (int turn = 0; turn < 100; ++turn) multiply(&reversals[1]);
  return EXIT_SUCCESS;
}
