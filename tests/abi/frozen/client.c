/* A program written against the header beside it, which every later library must run. Neither file
 * may change. It is linked with immediate binding, and calls on each struct's frozen size. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spla.h"

#define REQUIRE(condition)                                                            \
  do {                                                                                \
    if (!(condition)) {                                                               \
      fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, spla_last_error()); \
      exit(EXIT_FAILURE);                                                             \
    }                                                                                 \
  } while (0)
#define OK(call) REQUIRE((call) == SPLA_OK)

/* A = [2 1 0; 1 4 0; 0 0 8]. All results below but the solver's are exact. */
static const int32_t offsets[] = {0, 2, 4, 5}, rows[] = {0, 0, 1, 1, 2},
                     columns[] = {0, 1, 0, 1, 2};
static const double values[] = {2, 1, 1, 4, 8};

static spla_context *context;
static spla_matrix *matrix;
static spla_dense x, y, entries; /* where the context computes; x is {1, 2, 4} */

static void *upload(const void *data, size_t bytes) {
  void *copy;
  OK(spla_allocate(context, bytes, NULL, &copy));
  OK(spla_copy(context, copy, data, bytes, NULL));
  return copy;
}

static spla_dense column_of(const double *data, int64_t count) {
  return (spla_dense){.size = sizeof(spla_dense),
                      .data = upload(data, count * sizeof *data),
                      .rows = count,
                      .columns = 1,
                      .row_stride = 1};
}

static int begins_with(const spla_dense *view, double first, double second, double third) {
  double found[3];
  OK(spla_copy(context, found, view->data, sizeof found, NULL));
  OK(spla_synchronize(context, NULL));
  const double a = found[0] - first, b = found[1] - second, c = found[2] - third;
  return a * a + b * b + c * c < 1e-20;
}

static spla_plan *plan_of(const spla_matrix *source, int32_t kind, int32_t how) {
  const spla_plan_options options = {.size = sizeof options, .kind = kind, .values = how};
  spla_plan *plan;
  OK(spla_plan_create(source, &options, NULL, &plan));
  return plan;
}

/* It takes the matrix over. */
static void require_product(spla_matrix *source, double first, double second, double third) {
  spla_plan *plan = plan_of(source, SPLA_KIND_MULTIPLY, SPLA_VALUES_FIXED);
  spla_matrix_destroy(source);
  OK(spla_spmv(plan, 1, x.data, 0, y.data, NULL));
  REQUIRE(begins_with(&y, first, second, third));
  spla_plan_destroy(plan);
}

static spla_sparse host_csr(void) {
  return (spla_sparse){.size = sizeof(spla_sparse),
                       .rows = 3,
                       .columns = 3,
                       .entries = 5,
                       .offsets = offsets,
                       .column_indices = columns,
                       .values = values,
                       .memory = SPLA_MEMORY_HOST};
}

static void use_layouts(void) {
  spla_sparse arrays = host_csr();
  spla_matrix *made;
  arrays.block_rows = arrays.block_columns = 1;
  OK(spla_matrix_from_bsr(context, &arrays, NULL, &made));
  spla_plan *softmax = plan_of(made, SPLA_KIND_SOFTMAX, 0);
  require_product(made, 4, 9, 32);
  spla_softmax_operands scores = {.size = sizeof scores, .x = &entries, .out = &entries};
  OK(spla_softmax(softmax, &scores, NULL));
  REQUIRE(begins_with(&entries, 0.5, 0.5, 0.5));
  scores.gradient = &entries;
  OK(spla_softmax_gradient(softmax, &scores, NULL));
  REQUIRE(begins_with(&entries, 0, 0, 0));
  spla_plan_destroy(softmax);

  arrays = host_csr();
  arrays.row_indices = columns;
  arrays.column_indices = NULL;
  OK(spla_matrix_from_csc(context, &arrays, NULL, &made));
  require_product(made, 4, 9, 32);
  arrays.offsets = NULL;
  arrays.column_indices = rows;
  OK(spla_matrix_from_coo(context, &arrays, NULL, &made));
  require_product(made, 4, 9, 32);
  arrays.rows = 2;
  REQUIRE(spla_matrix_from_coo(context, &arrays, NULL, &made) == SPLA_ERROR_DATA && made == NULL);
}

static void use_exports(const char *path) {
  spla_status (*const exports[])(const spla_matrix *, const spla_sparse_buffers *, void *) = {
      spla_matrix_to_csr, spla_matrix_to_csc, spla_matrix_to_coo, spla_matrix_to_bsr};
  for (int kind = 0; kind < 4; ++kind) {
    double found[5] = {0};
    const spla_sparse_buffers buffers = {.size = sizeof buffers,
                                         .capacity = 5,
                                         .values = found,
                                         .memory = SPLA_MEMORY_HOST,
                                         .block_rows = kind == 3,
                                         .block_columns = kind == 3};
    OK(exports[kind](matrix, &buffers, NULL));
    REQUIRE(memcmp(found, values, sizeof values) == 0);
  }
  int64_t count;
  spla_matrix_info info = {.size = sizeof info};
  OK(spla_matrix_get_info(matrix, &info));
  OK(spla_matrix_count_exported(matrix, NULL, &count));
  REQUIRE(count == 5 && info.entries == 5 && info.layout == SPLA_LAYOUT_CSR);
  OK(spla_matrix_count_blocks(matrix, 2, 2, NULL, &count));
  REQUIRE(count == 2);

  double elements[9];
  const spla_dense whole = {.size = sizeof whole,
                            .flags = SPLA_DENSE_CONTIGUOUS,
                            .data = elements,
                            .rows = 3,
                            .columns = 3};
  const spla_read_options options = {.size = sizeof options};
  OK(spla_matrix_to_dense(matrix, &whole, NULL));
  for (int dense = 0; dense < 2; ++dense) {
    spla_matrix *again;
    OK(dense ? spla_dense_write(context, &whole, path) : spla_matrix_write(matrix, path, NULL));
    OK(spla_matrix_read(context, path, &options, &again));
    require_product(again, 4, 9, 32);
  }
  REQUIRE(remove(path) == 0);
}

static void use_plans(void) {
  spla_plan *plan = plan_of(matrix, SPLA_KIND_MULTIPLY, SPLA_VALUES_UPDATABLE), *clone;
  spla_plan_info info = {.size = sizeof info};
  spla_plan_part part = {.size = sizeof part};
  OK(spla_check_support(context, SPLA_FORMAT_PACKETED, SPLA_TYPE_F64));
  OK(spla_plan_get_info(plan, &info));
  OK(spla_plan_get_part(plan, info.parts - 1, &part));
  REQUIRE(info.values == SPLA_VALUES_UPDATABLE && part.first_row + part.rows == 3);
  OK(spla_plan_clone(plan, NULL, &clone));

  spla_plan *sampler = plan_of(matrix, SPLA_KIND_SAMPLED, 0);
  spla_dense row = x;
  row.rows = row.column_stride = 1;
  row.columns = 3;
  const spla_sampled_product outer = {
      .size = sizeof outer, .left = &x, .right = &row, .out = &entries};
  OK(spla_multiply_sampled(sampler, &outer, NULL));
  OK(spla_plan_update_values(plan, &entries, NULL));
  const spla_product product = {.size = sizeof product, .x = &x, .y = &y, .diagonal = &x};
  OK(spla_multiply(clone, &product, NULL));
  REQUIRE(begins_with(&y, 6, 14, 80));
  spla_plan_destroy(sampler);
  spla_plan_destroy(plan);
  spla_plan_destroy(clone);
}

static void use_arrays_once(void) {
  spla_sparse csr = host_csr();
  void *own[] = {upload(offsets, sizeof offsets), upload(columns, sizeof columns),
                 upload(values, sizeof values), NULL};
  csr.offsets = own[0];
  csr.column_indices = own[1];
  csr.values = own[2];
  csr.memory = SPLA_MEMORY_DEFAULT;
  const spla_sparse_buffers csc = {.size = sizeof csc, .capacity = 5, .values = entries.data};
  OK(spla_csr_to_csc(context, &csr, &csc, NULL));
  REQUIRE(begins_with(&entries, 2, 1, 1));
  csr.flags = SPLA_SPARSE_TRUSTED;
  spla_product product = {.size = sizeof product, .x = &x, .y = &y};
  OK(spla_csr_workspace_bytes(context, &csr, SPLA_OPERATION_PLAIN, &product.workspace_bytes));
  OK(spla_allocate(context, (size_t)product.workspace_bytes, NULL, &own[3]));
  product.workspace = own[3];
  OK(spla_csr_multiply(context, &csr, SPLA_OPERATION_PLAIN, &product, NULL));
  REQUIRE(begins_with(&y, 4, 9, 32));
  for (int index = 0; index < 4; ++index) OK(spla_free(context, own[index], NULL));
}

static void use_vectors(void) {
  double number;
  OK(spla_vector_multiply(context, &x, &x, &y, NULL));
  OK(spla_vector_axpby(context, NULL, &x, NULL, &y, &y, SPLA_MEMORY_HOST, NULL));
  REQUIRE(begins_with(&y, 2, 6, 20));
  OK(spla_vector_clamp(context, &y, NULL, &x, &y, NULL));
  OK(spla_vector_dot(context, &x, &y, &number, NULL, NULL));
  REQUIRE(number == 21);
  OK(spla_vector_norm(context, &x, SPLA_NORM_1, &number, NULL, NULL));
  REQUIRE(number == 7);

  spla_matrix *scaled;
  OK(spla_matrix_diagonal(matrix, &y, NULL));
  REQUIRE(begins_with(&y, 2, 4, 8));
  OK(spla_matrix_row_norms(matrix, SPLA_NORM_1, &y, NULL));
  REQUIRE(begins_with(&y, 3, 5, 8));
  OK(spla_matrix_column_norms(matrix, SPLA_NORM_MAX, &y, NULL));
  REQUIRE(begins_with(&y, 2, 4, 8));
  OK(spla_matrix_gram_diagonal(matrix, NULL, &y, NULL));
  REQUIRE(begins_with(&y, 5, 17, 64));
  OK(spla_matrix_scale(matrix, &x, NULL, NULL, &scaled));
  require_product(scaled, 4, 18, 128);
}

/* On three matrices of one element each. */
static void use_batches(void) {
  if (spla_check_batched_support(context) == SPLA_ERROR_LIBRARY_ABSENT) return;
  spla_dense in = x, out = y;
  in.rows = out.rows = in.batch_stride = out.batch_stride = 1;
  in.batches = out.batches = 3;
  spla_batched_operands operands = {.size = sizeof operands, .a = &in, .b = &in, .out = &out};
  OK(spla_batched_geam(context, &operands, NULL));
  REQUIRE(begins_with(&y, 2, 4, 8));
  OK(spla_batched_gemm(context, &operands, NULL));
  operands.b = NULL;
  OK(spla_batched_trsm(context, &operands, NULL));
  operands.a = NULL;
  operands.pivots = entries.data;
  OK(spla_batched_getrf(context, &operands, NULL));
  REQUIRE(begins_with(&y, 1, 2, 4));
  spla_matrix *inverse;
  OK(spla_matrix_block_jacobi(matrix, 1, NULL, &inverse));
  require_product(inverse, 0.5, 0.5, 0.5);
}

static int32_t count_reports(void *user, int64_t iterations, double residual) {
  *(int64_t *)user += iterations > 0 && residual >= 0;
  return 0;
}

static void use_solver(void) {
  spla_plan *plan = plan_of(matrix, SPLA_KIND_MULTIPLY, SPLA_VALUES_FIXED);
  const spla_cg_system system = {.size = sizeof system, .p = plan};
  int64_t reports = 0;
  const spla_cg_options options = {.size = sizeof options,
                                   .relative_tolerance = 1e-12,
                                   .progress = count_reports,
                                   .progress_user = &reports,
                                   .progress_interval = 1};
  spla_cg_result result = {.size = sizeof result};
  spla_cg *cg;
  OK(spla_cg_create(context, &system, NULL, &cg));
  OK(spla_cg_solve(cg, &x, &y, &options, &result, NULL));
  REQUIRE(result.outcome == SPLA_CG_CONVERGED && reports > 0);
  REQUIRE(begins_with(&y, 2.0 / 7, 3.0 / 7, 0.5));
  spla_cg_destroy(cg);
  spla_plan_destroy(plan);
}

static void use_device(const spla_context_options *options, const char *path) {
  spla_context_info info = {.size = sizeof info};
  spla_driver_info driver = {.size = sizeof driver};
  OK(spla_context_create(options, &context));
  OK(spla_context_get_info(context, &info));
  if (info.device == SPLA_DEVICE_CUDA) OK(spla_get_driver_info(&driver));
  puts(info.name);
  const spla_sparse csr = host_csr();
  OK(spla_matrix_from_csr(context, &csr, NULL, &matrix));
  x = column_of((const double[]){1, 2, 4}, 3);
  y = column_of(values, 3);
  entries = column_of(values, 5);
  use_layouts();
  use_exports(path);
  use_plans();
  use_arrays_once();
  use_vectors();
  use_batches();
  use_solver();
  OK(spla_free(context, x.data, NULL));
  OK(spla_free(context, y.data, NULL));
  OK(spla_free(context, entries.data, NULL));
  spla_context_destroy(context);
  spla_matrix_destroy(matrix);
}

static void *allocate(void *blocks, size_t bytes, void *stream) {
  ++*(int *)blocks;
  return stream == NULL ? malloc(bytes) : NULL;
}

static void deallocate(void *blocks, void *pointer, void *stream) {
  *(int *)blocks -= stream == NULL;
  free(pointer);
}

/* usage: client SCRATCH_FILE */
int main(int argc, char **argv) {
  spla_build_info build = {.size = sizeof build};
  REQUIRE(argc == 2);
  REQUIRE(spla_version() >= SPLA_VERSION_MAJOR * 10000 + SPLA_VERSION_MINOR * 100);
  REQUIRE(strcmp(spla_status_name(SPLA_ERROR_SINGULAR), "SPLA_ERROR_SINGULAR") == 0);
  OK(spla_get_build_info(&build));
  puts(build.version);

  int blocks = 0;
  const spla_allocator allocator = {sizeof allocator, 0, &blocks, allocate, deallocate, NULL};
  const spla_context_options cpu = {.size = sizeof cpu, .allocator = &allocator};
  const spla_context_options any = {.size = sizeof any, .device = SPLA_DEVICE_AUTO};
  use_device(&cpu, argv[1]);
  REQUIRE(blocks == 0);
  use_device(&any, argv[1]);
  return EXIT_SUCCESS;
}
