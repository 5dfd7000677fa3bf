// What goes wrong on one rank is an error on all, and the wrapper works again afterwards.
#include <stdio.h>
#include <string.h>

#include "checks.h"
#include "pretend.h"

static char message[1024];

static PetscErrorCode keep_message(PETSC_UNUSED MPI_Comm ranks, PETSC_UNUSED int line,
                                   PETSC_UNUSED const char *function, PETSC_UNUSED const char *file,
                                   PetscErrorCode code, PetscErrorType type, const char *text,
                                   PETSC_UNUSED void *context) {
  if (type == PETSC_ERROR_INITIAL) snprintf(message, sizeof message, "%s", text);
  return code;
}

#define CHECK_FAILS(call, words)                                                        \
  do {                                                                                  \
    PetscCall(PetscPushErrorHandler(keep_message, NULL));                               \
    const PetscErrorCode outcome = (call);                                              \
    PetscCall(PetscPopErrorHandler());                                                  \
    pretence.failing_call = NULL;                                                       \
    PetscCheck(outcome != 0 && strstr(message, words), PETSC_COMM_SELF, PETSC_ERR_PLIB, \
               "%s gave %d, '%s'", #call, (int)outcome, message);                       \
  } while (0)

static char culprit[32];

static void fail_on_last_rank(const char *call) {
  if (own_rank() == last_rank()) pretence.failing_call = call;
}

// MatMult would leave x locked after an error.
static PetscErrorCode try_product(Mat wrapper, MatOperation name) {
  PetscErrorCode (*product)(Mat, Vec, Vec);
  Vec x, y;
  PetscCall(MatShellGetOperation(wrapper, name, (void (**)(void)) & product));
  PetscCall(MatCreateVecs(wrapper, &x, &y));
  const PetscErrorCode outcome = product(wrapper, x, y);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  return outcome;
}

static PetscErrorCode check_wrapping(Mat matrix) {
  Mat wrapper = matrix, dense;
  CHECK_FAILS(spla_petsc_wrap(NULL, &wrapper), "original is NULL");
  CHECK(wrapper == NULL);
  CHECK_FAILS(spla_petsc_wrap(matrix, NULL), "wrapper is NULL");
  PetscCall(MatConvert(matrix, MATDENSE, MAT_INITIAL_MATRIX, &dense));
  CHECK_FAILS(spla_petsc_wrap(dense, &wrapper), "make it MATAIJ");
  PetscCall(MatDestroy(&dense));

  fail_on_last_rank("spla_context_create");
  CHECK_FAILS(spla_petsc_wrap(matrix, &wrapper), culprit);
  fail_on_last_rank("spla_plan_create");
  CHECK_FAILS(spla_petsc_wrap(matrix, &wrapper), culprit);
  CHECK(wrapper == NULL);
  if (own_rank() == last_rank()) PetscCall(MatSetValue(matrix, 99, 99, 1, ADD_VALUES));
  CHECK_FAILS(spla_petsc_wrap(matrix, &wrapper), "not assembled");
  PetscCall(assemble(matrix));

  // Each rank may have options of its own.
  if (own_rank() == last_rank()) PetscCall(PetscOptionsSetValue(NULL, "-spla_format", "elf"));
  CHECK_FAILS(spla_petsc_wrap(matrix, &wrapper), "-spla_format is 'elf'");
  if (own_rank() == last_rank()) PetscCall(PetscOptionsSetValue(NULL, "-spla_format", "vendor"));
  CHECK_FAILS(spla_petsc_wrap(matrix, &wrapper), "SPLA_ERROR_UNSUPPORTED");
  PetscCall(PetscOptionsClearValue(NULL, "-spla_format"));
  if (own_rank() == last_rank()) PetscCall(PetscOptionsSetValue(NULL, "-spla_threads", "-2"));
  CHECK_FAILS(spla_petsc_wrap(matrix, &wrapper), "-spla_threads is '-2'");
  return PetscOptionsClearValue(NULL, "-spla_threads");
}

static PetscErrorCode check_later_plans(Mat matrix) {
  Mat wrapper, twin, larger;
  PetscCall(spla_petsc_wrap(matrix, &wrapper));
  CHECK_FAILS(MatScale(wrapper, 2), "change the original");
  CHECK_FAILS(MatShift(wrapper, 2), "change the original");
  const PetscInt row = 0;
  CHECK_FAILS(MatZeroRows(wrapper, 1, &row, 1, NULL, NULL), "change the original");
  CHECK_FAILS(MatZeroRowsColumns(wrapper, 1, &row, 1, NULL, NULL), "change the original");
  CHECK_FAILS(MatDuplicate(wrapper, MAT_DO_NOT_COPY_VALUES, &larger), "duplicate the original");
  PetscCall(MatDuplicate(wrapper, MAT_COPY_VALUES, &twin));
  CHECK_FAILS(MatCopy(wrapper, twin, SAME_NONZERO_PATTERN), "copy the original");
  PetscCall(check_products(matrix, twin));
  PetscCall(MatDestroy(&twin));
  fail_on_last_rank("spla_plan_create");
  CHECK_FAILS(try_product(wrapper, MATOP_MULT_TRANSPOSE), culprit);
  PetscCall(check_products(matrix, wrapper));

  static const char *const calls[] = {"spla_plan_create", "spla_plan_update_values"};
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(calls); ++index) {
    PetscCall(MatScale(matrix, 2));
    fail_on_last_rank(calls[index]);
    CHECK_FAILS(try_product(wrapper, MATOP_MULT), culprit);
    PetscCall(check_products(matrix, wrapper));
  }

  PetscCall(ring_laplacian(120, 1, &larger));
  PetscCall(MatHeaderReplace(matrix, &larger));
  CHECK_FAILS(try_product(wrapper, MATOP_MULT), "size has changed");
  return MatDestroy(&wrapper);
}

static PetscErrorCode check_gpu_products(Mat matrix) {
  Mat wrapper;
  // The other ranks are on the CPU, and must hear of it all the same.
  if (own_rank() == last_rank()) {
    pretence.gpus = 1;
    PetscCall(PetscOptionsSetValue(NULL, "-spla_device", "cuda"));
  }
  PetscCall(spla_petsc_wrap(matrix, &wrapper));
  fail_on_last_rank("spla_allocate");
  CHECK_FAILS(try_product(wrapper, MATOP_MULT), culprit);
  fail_on_last_rank("spla_spmv");
  CHECK_FAILS(try_product(wrapper, MATOP_MULT), culprit);
  PetscCall(check_products(matrix, wrapper));
  return MatDestroy(&wrapper);
}

PetscErrorCode test_failures(void) {
  Mat matrix;
  snprintf(culprit, sizeof culprit, "on rank %d:", last_rank());
  PetscCall(ring_laplacian(100, 1, &matrix));
  PetscCall(check_wrapping(matrix));
  PetscCall(check_later_plans(matrix));
  PetscCall(check_gpu_products(matrix));
  return MatDestroy(&matrix);
}
