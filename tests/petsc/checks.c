#include "checks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

PetscMPIInt own_rank(void) {
  PetscMPIInt rank;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  return rank;
}

PetscMPIInt last_rank(void) {
  PetscMPIInt size;
  MPI_Comm_size(PETSC_COMM_WORLD, &size);
  return size - 1;
}

PetscErrorCode assemble(Mat matrix) {
  PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  return 0;
}

static PetscErrorCode empty_matrix(MPI_Comm ranks, PetscInt rows, PetscInt columns, PetscInt order,
                                   PetscInt per_row, Mat *matrix) {
  PetscCall(MatCreate(ranks, matrix));
  PetscCall(MatSetSizes(*matrix, rows, columns, order, order));
  PetscCall(MatSetType(*matrix, MATAIJ));
  PetscCall(MatSetFromOptions(*matrix));
  PetscCall(MatSeqAIJSetPreallocation(*matrix, per_row, NULL));
  PetscCall(MatMPIAIJSetPreallocation(*matrix, per_row, NULL, per_row, NULL));
  PetscCall(MatSetOption(*matrix, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  return 0;
}

PetscErrorCode random_matrix(MPI_Comm ranks, PetscInt rows, PetscInt columns, PetscInt per_row,
                             Mat *matrix) {
  static unsigned short seed[3];
  PetscInt first, end, width;
  PetscCall(empty_matrix(ranks, rows, columns, PETSC_DETERMINE, 0, matrix));
  PetscCall(MatGetOwnershipRange(*matrix, &first, &end));
  PetscCall(MatGetSize(*matrix, NULL, &width));
  seed[2] += own_rank();
  for (PetscInt row = first; row < end && width > 0; ++row) {
    if (row < width) PetscCall(MatSetValue(*matrix, row, row, per_row, ADD_VALUES));
    for (PetscInt left = nrand48(seed) % (per_row + 1); left > 0; --left) {
      const PetscInt column = nrand48(seed) % width;
      PetscScalar value = erand48(seed) - 0.5;
#ifdef PETSC_USE_COMPLEX
      value += PETSC_i * (erand48(seed) - 0.5);
#endif
      PetscCall(MatSetValue(*matrix, row, column, value, ADD_VALUES));
    }
  }
  return assemble(*matrix);
}

PetscErrorCode ring_laplacian(PetscInt order, PetscReal shift, Mat *matrix) {
  PetscInt first, end;
  PetscCall(empty_matrix(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, order, 3, matrix));
  PetscCall(MatGetOwnershipRange(*matrix, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    const PetscInt columns[] = {(row + order - 1) % order, row, (row + 1) % order};
    const PetscScalar values[] = {-1, 2 + shift, -1};
    PetscCall(MatSetValues(*matrix, 1, &row, 3, columns, values, ADD_VALUES));
  }
  return assemble(*matrix);
}

// Spoils `found`. A NaN fails.
static PetscErrorCode check_close(Vec found, Vec expected, PetscReal tolerance) {
  PetscReal error;
  PetscCall(VecAXPY(found, -1, expected));
  PetscCall(VecNorm(found, NORM_2, &error));
  PetscCheck(error <= tolerance, PETSC_COMM_SELF, PETSC_ERR_PLIB, "an error of %g is over %g",
             (double)error, (double)tolerance);
  return 0;
}

static PetscErrorCode absolute_values(Mat matrix, Mat *absolute) {
  PetscInt first, end, length;
  const PetscInt *columns;
  const PetscScalar *values;
  PetscCall(MatDuplicate(matrix, MAT_DO_NOT_COPY_VALUES, absolute));
  PetscCall(MatGetOwnershipRange(matrix, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    PetscCall(MatGetRow(matrix, row, &length, &columns, &values));
    for (PetscInt k = 0; k < length; ++k)
      PetscCall(MatSetValue(*absolute, row, columns[k], PetscAbsScalar(values[k]), INSERT_VALUES));
    PetscCall(MatRestoreRow(matrix, row, &length, &columns, &values));
  }
  return assemble(*absolute);
}

// Each element, within rounding of its sum of absolute terms.
static PetscErrorCode check_elements(Vec found, Vec expected, Vec magnitudes) {
  PetscCall(VecAXPY(found, -1, expected));
  PetscCall(VecPointwiseDivide(found, found, magnitudes));
  PetscReal largest, total;
  PetscCall(VecNorm(found, NORM_INFINITY, &largest));
  PetscCall(VecNorm(found, NORM_1, &total));
  CHECK(largest <= 100 * PETSC_MACHINE_EPSILON && !PetscIsNanReal(total));
  return 0;
}

static PetscErrorCode fill_with_nan(Vec vector) {
  PetscScalar *elements;
  PetscInt length;
  PetscCall(VecGetLocalSize(vector, &length));
  PetscCall(VecGetArrayWrite(vector, &elements));
  for (PetscInt row = 0; row < length; ++row) elements[row] = NAN;
  return VecRestoreArrayWrite(vector, &elements);
}

static PetscErrorCode check_operation(Mat original, Mat absolute, Mat wrapper, bool transposes) {
  PetscErrorCode (*mult)(Mat, Vec, Vec) = transposes ? MatMultTranspose : MatMult;
  PetscErrorCode (*mult_add)(Mat, Vec, Vec, Vec) = transposes ? MatMultTransposeAdd : MatMultAdd;
  Vec x, found, expected, addend, magnitudes;
  PetscCall(MatCreateVecs(wrapper, transposes ? &found : &x, transposes ? &x : &found));
  PetscCall(VecDuplicate(found, &expected));
  PetscCall(VecDuplicate(found, &addend));
  PetscCall(VecDuplicate(found, &magnitudes));
  PetscCall(VecSet(x, 1));
  PetscCall(mult(absolute, x, magnitudes));
  PetscCall(VecShift(magnitudes, PETSC_SMALL));  // for empty rows
  PetscCall(VecSetRandom(x, NULL));
  PetscCall(VecSetRandom(addend, NULL));
  PetscCall(VecPointwiseMult(addend, addend, magnitudes));

  PetscCall(fill_with_nan(found));
  PetscCall(mult(original, x, expected));
  PetscCall(mult(wrapper, x, found));
  PetscCall(check_elements(found, expected, magnitudes));

  PetscCall(fill_with_nan(found));
  // Not the original's mult_add: transposed, PETSc 3.25's aijcusparse adds in the old result too.
  PetscCall(VecAXPY(expected, 1, addend));
  PetscCall(mult_add(wrapper, x, addend, found));
  PetscCall(check_elements(found, expected, magnitudes));
  PetscCall(mult_add(wrapper, x, addend, addend));
  PetscCall(check_elements(addend, expected, magnitudes));

  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&found));
  PetscCall(VecDestroy(&expected));
  PetscCall(VecDestroy(&magnitudes));
  return VecDestroy(&addend);
}

PetscErrorCode check_products(Mat original, Mat wrapper) {
  PetscBool is_square;
  Mat absolute;
  PetscCall(absolute_values(original, &absolute));
  PetscCall(check_operation(original, absolute, wrapper, false));
  PetscCall(check_operation(original, absolute, wrapper, true));
  PetscCall(MatDestroy(&absolute));
  PetscCall(MatHasCongruentLayouts(original, &is_square));
  if (!is_square) return 0;
  Vec found, expected;
  PetscCall(MatCreateVecs(original, &found, &expected));
  PetscCall(MatGetDiagonal(original, expected));
  PetscCall(MatGetDiagonal(wrapper, found));
  PetscCall(check_close(found, expected, 0));
  PetscCall(VecDestroy(&found));
  return VecDestroy(&expected);
}

PetscErrorCode wrap_and_check(Mat original) {
  Mat wrapper;
  PetscCall(spla_petsc_wrap(original, &wrapper));
  PetscCall(check_products(original, wrapper));
  return MatDestroy(&wrapper);
}

static PetscErrorCode solve(Mat products, Mat original, KSPType method, PCType preconditioner,
                            Vec b, Vec x, PetscInt *iterations) {
  KSP solver;
  PC pc;
  KSPConvergedReason reason;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetOperators(solver, products, original));
  PetscCall(KSPSetType(solver, method));
  PetscCall(KSPGetPC(solver, &pc));
  PetscCall(PCSetType(pc, preconditioner));
  PetscCall(KSPSetTolerances(solver, 1e4 * PETSC_MACHINE_EPSILON, 0, PETSC_DEFAULT, 2000));
  PetscCall(KSPSolve(solver, b, x));
  PetscCall(KSPGetConvergedReason(solver, &reason));
  PetscCheck(reason > 0, PETSC_COMM_SELF, PETSC_ERR_PLIB, "%s with %s ended in %s", method,
             preconditioner, KSPConvergedReasons[reason]);
  PetscCall(KSPGetIterationNumber(solver, iterations));
  return KSPDestroy(&solver);
}

PetscErrorCode check_solve(Mat original, KSPType method, PCType preconditioner) {
  Mat wrapper;
  Vec b, found, expected;
  PetscInt ours, theirs;
  PetscReal norm;
  PetscCall(spla_petsc_wrap(original, &wrapper));
  PetscCall(MatCreateVecs(original, &expected, &b));
  PetscCall(VecDuplicate(expected, &found));
  PetscCall(VecSetRandom(expected, NULL));
  PetscCall(MatMult(original, expected, b));
  PetscCall(solve(original, original, method, preconditioner, b, expected, &theirs));
  PetscCall(solve(wrapper, original, method, preconditioner, b, found, &ours));
  CHECK(PetscAbsInt(ours - theirs) <= 2 + theirs / 10);
  PetscCall(VecNorm(expected, NORM_2, &norm));
  PetscCall(check_close(found, expected, 10 * PETSC_SQRT_MACHINE_EPSILON * norm));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&found));
  PetscCall(VecDestroy(&expected));
  return MatDestroy(&wrapper);
}

PetscErrorCode check_view_says(Mat wrapper, const char *words) {
  char text[8192] = "", start[32];
  FILE *file = fmemopen(text, sizeof text, "w");
  PetscViewer viewer;
  PetscCall(PetscViewerASCIIOpenWithFILE(PETSC_COMM_WORLD, file, &viewer));
  PetscCall(PetscViewerPushFormat(viewer, PETSC_VIEWER_ASCII_INFO));
  PetscCall(MatView(wrapper, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  fclose(file);
  PetscCallMPI(MPI_Bcast(text, sizeof text, MPI_CHAR, 0, PETSC_COMM_WORLD));
  snprintf(start, sizeof start, "[%d] libspla", own_rank());
  char *line = strstr(text, start);
  CHECK(line != NULL);
  line[strcspn(line, "\n")] = '\0';
  PetscCheck(strstr(line, words), PETSC_COMM_SELF, PETSC_ERR_PLIB, "no '%s' in '%s'", words, line);
  return 0;
}
