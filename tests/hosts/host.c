#include "host.h"

#include <string.h>

enum { kRows = 100000, kBytes = kRows * sizeof(double) };

static void *loaded(void *pointer) {
  if (!pointer) fprintf(stderr, "%s\n", dlerror());
  REQUIRE(pointer);
  return pointer;
}

void *open_library(const char *path) { return loaded(dlopen(path, RTLD_NOW | RTLD_LOCAL)); }

void *find_function(void *library, const char *name) { return loaded(dlsym(library, name)); }

static spla_plan *plan_reversal(void *library, spla_context *context) {
  int32_t *rows = malloc(2 * kRows * sizeof *rows), *columns = rows + kRows;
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
  free(rows);
  return plan;
}

Reversal start_reversal(void *library, int32_t device) {
  Reversal made = {.library = library};
  const spla_context_options options = {.size = sizeof options, .device = device, .threads = 3};
  REQUIRE(CALL(library, spla_context_create)(&options, &made.context) == SPLA_OK);
  spla_context_info info = {.size = sizeof info};
  REQUIRE(CALL(library, spla_context_get_info)(made.context, &info) == SPLA_OK);
  made.device = info.device;
  made.plan = plan_reversal(library, made.context);
  REQUIRE(CALL(library, spla_allocate)(made.context, kBytes, NULL, &made.x) == SPLA_OK);
  REQUIRE(CALL(library, spla_allocate)(made.context, kBytes, NULL, &made.y) == SPLA_OK);
  return made;
}

void check_reversal(const Reversal *reversal) {
  void *library = reversal->library, *x = reversal->x, *y = reversal->y;
  spla_context *context = reversal->context;
  double *vector = malloc(kBytes);
  for (int32_t i = 0; i < kRows; ++i) vector[i] = i;
  REQUIRE(CALL(library, spla_copy)(context, x, vector, kBytes, NULL) == SPLA_OK);
  REQUIRE(CALL(library, spla_copy)(context, y, vector, kBytes, NULL) == SPLA_OK);
  REQUIRE(CALL(library, spla_spmv)(reversal->plan, 2.0, x, 0.0, y, NULL) == SPLA_OK);
  REQUIRE(CALL(library, spla_copy)(context, vector, y, kBytes, NULL) == SPLA_OK);
  REQUIRE(CALL(library, spla_synchronize)(context, NULL) == SPLA_OK);
  for (int32_t i = 0; i < kRows; ++i) REQUIRE(vector[i] == 2.0 * (kRows - 1 - i));
  free(vector);
}

void end_reversal(const Reversal *reversal) {
  void *library = reversal->library;
  REQUIRE(CALL(library, spla_free)(reversal->context, reversal->x, NULL) == SPLA_OK);
  REQUIRE(CALL(library, spla_free)(reversal->context, reversal->y, NULL) == SPLA_OK);
  CALL(library, spla_plan_destroy)(reversal->plan);
  CALL(library, spla_context_destroy)(reversal->context);
}

int32_t multiply_on(void *library, int32_t device) {
  const Reversal reversal = start_reversal(library, device);
  check_reversal(&reversal);
  end_reversal(&reversal);
  return reversal.device;
}

void multiply_on_each(void *library) {
  const char *require_gpu = getenv("SPLA_REQUIRE_GPU");
  REQUIRE(multiply_on(library, SPLA_DEVICE_CPU) == SPLA_DEVICE_CPU);
  multiply_on(library,
              require_gpu && !strcmp(require_gpu, "1") ? SPLA_DEVICE_CUDA : SPLA_DEVICE_AUTO);
}
