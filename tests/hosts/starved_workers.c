/* Memory runs out on the worker threads of a library that came through dlopen. That must be a
 * status, although glibc ends the process if it cannot allocate a thread's local storage. */
#include <pthread.h>
#include <stdatomic.h>

#include "host.h"

void *__libc_malloc(size_t size); /* NOLINT(bugprone-reserved-identifier): glibc's own malloc */

static pthread_t main_thread;
static atomic_bool starving;

void *malloc(size_t size) {
  return starving && !pthread_equal(pthread_self(), main_thread) ? NULL : __libc_malloc(size);
}

enum { kRows = 1000000, kMostTries = 1000 };

int main(int count, char **arguments) {
  REQUIRE(count == 2);
  main_thread = pthread_self();
  void *library = open_library(arguments[1]);
  const spla_context_options threads = {.size = sizeof threads, .threads = 4};
  spla_context *context;
  REQUIRE(CALL(library, spla_context_create)(&threads, &context) == SPLA_OK);

  /* Sorting the entries of a row takes memory. */
  static int32_t rows[kRows], columns[kRows];
  for (int32_t i = 0; i < kRows; ++i) {
    rows[i] = i / 2;
    columns[i] = kRows - 1 - i;
  }
  const spla_sparse unsorted = {.size = sizeof unsorted,
                                .rows = kRows,
                                .columns = kRows,
                                .entries = kRows,
                                .row_indices = rows,
                                .column_indices = columns};
  spla_matrix *matrix;
  REQUIRE(CALL(library, spla_matrix_from_coo)(context, &unsorted, NULL, &matrix) == SPLA_OK);

  /* The calling thread may do all the work before a worker wakes. */
  const spla_plan_options packeted = {.size = sizeof packeted, .format = SPLA_FORMAT_PACKETED};
  spla_plan *plan;
  spla_status status = SPLA_OK;
  starving = 1;
  for (int tries = 0; tries < kMostTries && status == SPLA_OK; ++tries) {
    status = CALL(library, spla_plan_create)(matrix, &packeted, NULL, &plan);
    CALL(library, spla_plan_destroy)(plan);
  }
  starving = 0;
  REQUIRE(status == SPLA_ERROR_OUT_OF_MEMORY);
  REQUIRE(CALL(library, spla_plan_create)(matrix, &packeted, NULL, &plan) == SPLA_OK);
  return 0;
}
