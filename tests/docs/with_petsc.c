// Runs the manual's example for PETSc.
#include <petscksp.h>
#include <spla_petsc.h>

int main(int argc, char **argv) {
  Mat A, fast;
  Vec x, b;
  KSP ksp;
  PetscScalar sum;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, 3, 3, 1, NULL, &A));
  for (PetscInt row = 0; row < 3; ++row)
    PetscCall(MatSetValue(A, row, row, 1 << row, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecSet(b, 4));
  PetscCall(KSPCreate(PETSC_COMM_SELF, &ksp));
#include "petsc_1.c"
  PetscCall(VecSum(x, &sum));
  PetscCall(PetscFinalize());
  return !(PetscAbsScalar(sum - 7) < 1e-4);
}
