/* Solves -laplace(u) = f in the unit cube, with u = 0 on its faces, by seven-point differences.
 *
 *   mpirun -n 2 ./example_petsc -side 100 -spla_device cpu -ksp_view
 */
#include <petscksp.h>
#include <spla_petsc.h>

static PetscErrorCode assemble_laplacian(PetscInt side, Mat *matrix) {
  const PetscInt order = side * side * side;
  const PetscReal weight = (PetscReal)(side + 1) * (side + 1);
  PetscInt first, end;
  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, matrix));
  PetscCall(MatSetSizes(*matrix, PETSC_DECIDE, PETSC_DECIDE, order, order));
  PetscCall(MatSetFromOptions(*matrix)); /* AIJ, or what -mat_type names */
  PetscCall(MatSeqAIJSetPreallocation(*matrix, 7, NULL));
  PetscCall(MatMPIAIJSetPreallocation(*matrix, 7, NULL, 6, NULL));
  PetscCall(MatGetOwnershipRange(*matrix, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    PetscCall(MatSetValue(*matrix, row, row, 6 * weight, INSERT_VALUES));
    for (PetscInt step = 1; step < order; step *= side) {
      const PetscInt place = row / step % side;
      if (place > 0) PetscCall(MatSetValue(*matrix, row, row - step, -weight, INSERT_VALUES));
      if (place < side - 1)
        PetscCall(MatSetValue(*matrix, row, row + step, -weight, INSERT_VALUES));
    }
  }
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

/* u = p(x) p(y) p(z) with p(t) = t (1 - t), for which the differences are exact. */
static PetscErrorCode fill_problem(PetscInt side, Vec solution, Vec source) {
  PetscScalar *u, *f;
  PetscInt first, end;
  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(solution, &first, &end));
  PetscCall(VecGetArrayWrite(solution, &u));
  PetscCall(VecGetArrayWrite(source, &f));
  for (PetscInt row = first; row < end; ++row) {
    PetscReal p[3];
    for (PetscInt axis = 0, step = 1; axis < 3; ++axis, step *= side) {
      const PetscReal t = (PetscReal)(row / step % side + 1) / (side + 1);
      p[axis] = t * (1 - t);
    }
    u[row - first] = p[0] * p[1] * p[2];
    f[row - first] = 2 * (p[0] * p[1] + p[1] * p[2] + p[2] * p[0]);
  }
  PetscCall(VecRestoreArrayWrite(solution, &u));
  PetscCall(VecRestoreArrayWrite(source, &f));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv) {
  PetscInt side = 48, iterations;
  Mat matrix, fast;
  Vec exact, source, found;
  KSP solver;
  PetscReal error;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-side", &side, NULL));
  PetscCheck(side >= 2 && side <= 1290, PETSC_COMM_WORLD, PETSC_ERR_ARG_OUTOFRANGE,
             "-side must be from 2 to 1290");
  PetscCall(assemble_laplacian(side, &matrix));
  PetscCall(MatCreateVecs(matrix, &exact, &source));
  PetscCall(VecDuplicate(exact, &found));
  PetscCall(fill_problem(side, exact, source));

  PetscCall(spla_petsc_wrap(matrix, &fast));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetOperators(solver, fast, matrix));
  PetscCall(KSPSetType(solver, KSPCG));
  PetscCall(KSPSetTolerances(solver, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPSetFromOptions(solver));
  PetscCall(KSPSolve(solver, source, found));

  PetscCall(KSPGetIterationNumber(solver, &iterations));
  PetscCall(VecAXPY(found, -1, exact));
  PetscCall(VecNorm(found, NORM_INFINITY, &error));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%" PetscInt_FMT " iterations, largest error %.1e\n",
                        iterations, (double)error));

  PetscCall(KSPDestroy(&solver));
  PetscCall(VecDestroy(&found));
  PetscCall(VecDestroy(&source));
  PetscCall(VecDestroy(&exact));
  PetscCall(MatDestroy(&fast));
  PetscCall(MatDestroy(&matrix));
  PetscCall(PetscFinalize());
  return error < 1e-6 ? 0 : 1;
}
