// The square and rectangular matrices of $SPLA_DATA/matrices.
#include <glob.h>
#include <spla.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "checks.h"

#define CHECK_SPLA(call) \
  PetscCheck((call) == SPLA_OK, PETSC_COMM_SELF, PETSC_ERR_LIB, "%s", spla_last_error())

static PetscErrorCode distribute(const spla_matrix *whole, const spla_matrix_info *info,
                                 Mat *matrix) {
  const int32_t index_type = sizeof(PetscInt) == 8 ? SPLA_INDEX_64 : SPLA_INDEX_32;
  spla_sparse_buffers csr = {
      .size = sizeof csr, .offset_type = index_type, .index_type = index_type};
  PetscInt *offsets, *indices, rows = PETSC_DECIDE, all_rows = (PetscInt)info->rows, end;
  PetscScalar *values;
  CHECK_SPLA(spla_matrix_count_exported(whole, NULL, &csr.capacity));
  PetscCall(PetscMalloc3(all_rows + 1, &offsets, csr.capacity, &indices, csr.capacity, &values));
  csr.offsets = offsets;
  csr.column_indices = indices;
  csr.values = values;
  CHECK_SPLA(spla_matrix_to_csr(whole, &csr, NULL));
  PetscCall(PetscSplitOwnership(PETSC_COMM_WORLD, &rows, &all_rows));
  PetscCallMPI(MPI_Scan(&rows, &end, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  PetscInt *own = offsets + end - rows;
  const PetscInt first = own[0];
  for (PetscInt row = 0; row <= rows; ++row) own[row] -= first;
  PetscCall(MatCreate(PETSC_COMM_WORLD, matrix));
  PetscCall(MatSetSizes(*matrix, rows, PETSC_DECIDE, all_rows, (PetscInt)info->columns));
  PetscCall(MatSetType(*matrix, MATAIJ));
  PetscCall(MatSetFromOptions(*matrix));
  PetscCall(MatSeqAIJSetPreallocationCSR(*matrix, own, indices + first, values + first));
  PetscCall(MatMPIAIJSetPreallocationCSR(*matrix, own, indices + first, values + first));
  return PetscFree3(offsets, indices, values);
}

static PetscErrorCode check_file(spla_context *context, const char *path, int *checked) {
  const bool is_double = sizeof(PetscReal) == 8;
  const spla_read_options options = {sizeof options,
                                     PetscDefined(USE_COMPLEX)
                                         ? (is_double ? SPLA_TYPE_COMPLEX128 : SPLA_TYPE_COMPLEX64)
                                         : (is_double ? SPLA_TYPE_F64 : SPLA_TYPE_F32)};
  spla_matrix *whole;
  spla_matrix_info info = {.size = sizeof info};
  Mat matrix;
  const spla_status status = spla_matrix_read(context, path, &options, &whole);
  if (status != SPLA_OK && strstr(spla_last_error(), "the file is complex") != NULL) return 0;
  CHECK_SPLA(status);
  CHECK_SPLA(spla_matrix_get_info(whole, &info));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s\n", path));
  PetscCall(distribute(whole, &info, &matrix));
  spla_matrix_destroy(whole);
  PetscCall(wrap_and_check(matrix));
  const bool is_stiffness_matrix = strstr(path, "bcsstk16") != NULL;
  if (is_stiffness_matrix) PetscCall(check_solve(matrix, KSPCG, PCJACOBI));
  ++*checked;
  return MatDestroy(&matrix);
}

PetscErrorCode test_files(void) {
  const char *data = getenv("SPLA_DATA");
  char pattern[PETSC_MAX_PATH_LEN];
  glob_t found;
  snprintf(pattern, sizeof pattern, "%s/matrices/*.mtx*", data != NULL ? data : "../shared");
  if (glob(pattern, 0, NULL, &found) != 0)
    return PetscPrintf(PETSC_COMM_WORLD, "skipped: there is no %s; set SPLA_DATA\n", pattern);
  const spla_context_options options = {.size = sizeof options, .threads = 1};
  spla_context *context;
  int checked = 0;
  CHECK_SPLA(spla_context_create(&options, &context));
  for (size_t index = 0; index < found.gl_pathc; ++index)
    PetscCall(check_file(context, found.gl_pathv[index], &checked));
  CHECK(checked > 0);
  spla_context_destroy(context);
  globfree(&found);
  return 0;
}
