#include "host.h"

enum { kRows = 100000 };

static void *loaded(void *pointer) {
  if (!pointer) fprintf(stderr, "%s\n", dlerror());
  REQUIRE(pointer);
  return pointer;
}

void *open_library(const char *path) { return loaded(dlopen(path, RTLD_NOW | RTLD_LOCAL)); }

void *find_function(void *library, const char *name) { return loaded(dlsym(library, name)); }

/* Plans the permutation that reverses a vector. */
static spla_plan *plan_reversal(void *library, spla_context *context) {
  static int32_t rows[kRows], columns[kRows];
  for (int32_t i = 0; i < kRows; ++i) {
    rows[i] = i;
    columns[i] = kRows - 1 - i;
  }
  const spla_sparse coo = {.size = sizeof coo,
                           .rows = kRows,
                           .columns = kRows,
                           .entries = kRows,
                           .row_indices = rows,
                           .column_indices = columns,
                           .memory = SPLA_MEMORY_HOST};
  spla_matrix *matrix;
  spla_plan *plan;
  REQUIRE(CALL(library, spla_matrix_from_coo)(context, &coo, NULL, &matrix) == SPLA_OK);
  REQUIRE(CALL(library, spla_plan_create)(matrix, NULL, NULL, &plan) == SPLA_OK);
  CALL(library, spla_matrix_destroy)(matrix);
  return plan;
}

int32_t multiply_on(void *library, int32_t device) {
  const spla_context_options options = {.size = sizeof options, .device = device, .threads = 3};
  spla_context *context;
  REQUIRE(CALL(library, spla_context_create)(&options, &context) == SPLA_OK);
  spla_context_info info = {.size = sizeof info};
  REQUIRE(CALL(library, spla_context_get_info)(context, &info) == SPLA_OK);
  spla_plan *plan = plan_reversal(library, context);

  static double vector[kRows];
  for (int32_t i = 0; i < kRows; ++i) vector[i] = i;
  void *x, *y;
  REQUIRE(CALL(library, spla_allocate)(context, sizeof vector, NULL, &x) == SPLA_OK);
  REQUIRE(CALL(library, spla_allocate)(context, sizeof vector, NULL, &y) == SPLA_OK);
  REQUIRE(CALL(library, spla_copy)(context, x, vector, sizeof vector, NULL) == SPLA_OK);
  REQUIRE(CALL(library, spla_spmv)(plan, 2.0, x, 0.0, y, NULL) == SPLA_OK);
  REQUIRE(CALL(library, spla_copy)(context, vector, y, sizeof vector, NULL) == SPLA_OK);
  REQUIRE(CALL(library, spla_synchronize)(context, NULL) == SPLA_OK);
  for (int32_t i = 0; i < kRows; ++i) REQUIRE(vector[i] == 2.0 * (kRows - 1 - i));

  REQUIRE(CALL(library, spla_free)(context, x, NULL) == SPLA_OK);
  REQUIRE(CALL(library, spla_free)(context, y, NULL) == SPLA_OK);
  CALL(library, spla_plan_destroy)(plan);
  CALL(library, spla_context_destroy)(context);
  return info.device;
}
