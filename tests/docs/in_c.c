/* Runs the manual's examples in C. Each function gives one its variables, and checks its result. */
#include <spla.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define HOLDS(array, ...) holds(array, (double[]){__VA_ARGS__}, sizeof(double[]){__VA_ARGS__} / 8)

/* The examples ignore statuses, but a failure leaves its message. */
static void require(int holds, const char *condition, int line) {
  if (holds && *spla_last_error() == '\0') return;
  fprintf(stderr, "line %d: %s; %s\n", line, condition, spla_last_error());
  exit(EXIT_FAILURE);
}

static int holds(const double *found, const double *expected, size_t count) {
  for (size_t k = 0; k < count; ++k) {
    if (!(found[k] - expected[k] < 1e-7 && expected[k] - found[k] < 1e-7)) return 0;
  }
  return 1;
}

/* A = [2 1; 1 3] */
enum { m = 2, n = 2, nnz = 4, entries = nnz };
static const int32_t offsets[] = {0, 2, 4}, columns[] = {0, 1, 0, 1};
static const double values[] = {2, 1, 1, 3};

static void *const stream = NULL;
static spla_context *context;
static spla_matrix *matrix;
static spla_plan *plan;

static spla_dense view_of(double *data, int64_t rows) {
  return (spla_dense){
      .size = sizeof(spla_dense), .data = data, .rows = rows, .columns = 1, .row_stride = 1};
}

static spla_plan *plan_of(const spla_matrix *source, int32_t kind, int32_t how) {
  const spla_plan_options options = {.size = sizeof options, .kind = kind, .values = how};
  spla_plan *made = NULL;
  spla_plan_create(source, &options, stream, &made);
  return made;
}

static void first_product(void) {
  double x[] = {1, 10}, y[2];
#include "readme_1.c"
  REQUIRE(HOLDS(y, 12, 31));
}

static void strided_product(void) {
  double table[] = {1, 0, 0, 10}, result[2];
#include "interface_1.c"
  REQUIRE(HOLDS(result, 12, 31));
}

static void wide_plan(void) {
  spla_plan *plan = NULL;
#include "interface_2.c"
  REQUIRE(plan != NULL);
  spla_plan_destroy(plan);
}

static void batches(void) {
  enum { width = 1 };
  double weights[8 * entries] = {[28] = 1, 2, 3, 4}, result[8 * m];
  const spla_dense x = view_of((double[]){1, 10}, n);
  spla_plan *plan = plan_of(matrix, SPLA_KIND_MULTIPLY, SPLA_VALUES_EXTERNAL);
#include "interface_3.c"
  REQUIRE(HOLDS(result + 12, 0, 0, 21, 43));
  spla_plan_destroy(plan);
}

static void gradient_of_values(void) {
  enum { width = 1 };
  double x_data[] = {1, 10}, result[entries];
  const spla_dense g = view_of((double[]){2, 3}, m), gradient = view_of(result, entries);
  spla_plan *sampled_plan = plan_of(matrix, SPLA_KIND_SAMPLED, 0);
#include "interface_4.c"
  REQUIRE(HOLDS(result, 2, 20, 3, 30));
  spla_plan_destroy(sampled_plan);
}

static void blocks_and_softmax(void) {
  enum { m = 3, n = 3, blocks = 1 };
  const int32_t offsets[] = {0, 1};
  double values[9] = {0};
  spla_matrix *matrix = NULL;
#include "interface_5.c"
  spla_plan *softmax_plan = plan_of(matrix, SPLA_KIND_SOFTMAX, 0);
  const spla_dense scores = view_of(values, 9);
#include "interface_6.c"
  REQUIRE(HOLDS(values, 1, 0, 0, 0.5, 0.5, 0, 1.0 / 3));
  spla_plan_destroy(softmax_plan);
  spla_matrix_destroy(matrix);
}

static void epilogue(void) {
  double p_dot_q[1];
  const spla_dense p = view_of((double[]){1, 10}, n), q = view_of((double[m]){0}, m);
  const spla_dense d = view_of((double[]){5, 1}, m);
#include "interface_7.c"
  REQUIRE(HOLDS(q.data, 17, 41) && HOLDS(p_dot_q, 427));
}

static void vectors(void) {
  const int on_gpu = 0;
  double device_scalar[1];
  void *workspace = malloc(SPLA_REDUCTION_WORKSPACE_BYTES);
  const spla_dense x = view_of((double[]){1, 2}, 2), y = view_of((double[]){3, 4}, 2);
  const spla_dense out = view_of((double[2]){0}, 2);
#include "interface_8.c"
  REQUIRE(HOLDS(out.data, 14, 26));
  free(workspace);
}

static void solver(void) {
  const spla_dense b = view_of((double[]){12, 31}, m), x = view_of((double[n]){0}, n);
  spla_status status;
  spla_cg *cg;
#include "solvers_1.c"
  REQUIRE(status == SPLA_OK && HOLDS(x.data, 1, 10));
}

static void factors(void) {
  enum { count = 1 };
  double matrices[] = {2, 1, 1, 3};
  int32_t pivots[n];
  spla_status status;
#include "batched_1.c"
  REQUIRE(status == SPLA_OK && HOLDS(matrices, 2, 0.5, 1, 2.5));
}

static void *take_from_pool(void *pool, size_t bytes, void *on) {
  (void)on;
  ++*(int *)pool;
  return malloc(bytes);
}

static void give_to_pool(void *pool, void *pointer, void *on) {
  (void)on;
  --*(int *)pool;
  free(pointer);
}

static void own_allocator(void) {
  int pool[1] = {0};
  void *memory = NULL;
  spla_context *context = NULL;
#include "embedding_1.c"
  spla_allocate(context, 8, stream, &memory);
  REQUIRE(*pool == 1);
  spla_free(context, memory, stream);
  spla_context_destroy(context);
}

int main(void) {
  first_product();
  strided_product();
  wide_plan();
  batches();
  gradient_of_values();
  blocks_and_softmax();
  epilogue();
  vectors();
  solver();
  factors();
  own_allocator();
  spla_plan_destroy(plan);
  spla_matrix_destroy(matrix);
  spla_context_destroy(context);
  return EXIT_SUCCESS;
}
