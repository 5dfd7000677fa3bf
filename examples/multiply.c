/* y = A x from C, on a GPU if one works and otherwise on the CPU, with no CUDA header.
 *
 *   cc multiply.c $(pkg-config --cflags --libs libspla)
 */
#include <spla.h>
#include <stdio.h>
#include <stdlib.h>

static void check(spla_status status) {
  if (status == SPLA_OK) return;
  fprintf(stderr, "%s: %s\n", spla_status_name(status), spla_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  /*     | 1 0 2 0 |
   * A = | 0 3 0 0 |
   *     | 4 0 5 6 | */
  const int32_t offsets[] = {0, 2, 3, 6};
  const int32_t columns[] = {0, 2, 1, 0, 2, 3};
  const double values[] = {1, 2, 3, 4, 5, 6};
  const double x[] = {1, 10, 100, 1000};
  double y[3];
  void *const stream = NULL;

  const spla_context_options options = {.size = sizeof options, .device = SPLA_DEVICE_AUTO};
  spla_context *context;
  check(spla_context_create(&options, &context));
  spla_context_info info = {.size = sizeof info};
  check(spla_context_get_info(context, &info));
  printf("device: %s (%s)\n", info.name, info.reason);

  const spla_sparse csr = {.size = sizeof csr,
                           .rows = 3,
                           .columns = 4,
                           .entries = 6,
                           .offsets = offsets,
                           .column_indices = columns,
                           .values = values,
                           .memory = SPLA_MEMORY_HOST};
  spla_matrix *matrix;
  spla_plan *plan;
  check(spla_matrix_from_csr(context, &csr, stream, &matrix));
  check(spla_plan_create(matrix, NULL, stream, &plan));
  spla_matrix_destroy(matrix); /* The plan keeps what it needs. */

  /* x and y must be where the context computes. */
  void *device_x, *device_y;
  check(spla_allocate(context, sizeof x, stream, &device_x));
  check(spla_allocate(context, sizeof y, stream, &device_y));
  check(spla_copy(context, device_x, x, sizeof x, stream));
  check(spla_spmv(plan, 1.0, device_x, 0.0, device_y, stream));
  check(spla_copy(context, y, device_y, sizeof y, stream));
  check(spla_synchronize(context, stream));

  check(spla_free(context, device_x, stream));
  check(spla_free(context, device_y, stream));
  spla_plan_destroy(plan);
  spla_context_destroy(context);

  printf("y = %g %g %g\n", y[0], y[1], y[2]);
  return y[0] == 201 && y[1] == 30 && y[2] == 6504 ? EXIT_SUCCESS : EXIT_FAILURE;
}
