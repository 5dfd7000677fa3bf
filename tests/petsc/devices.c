// The options, each rank's share of a node, and the staging of vectors, on pretended hardware.
#include <stdio.h>
#include <stdlib.h>

#include "checks.h"
#include "pretend.h"

static PetscErrorCode check_options(void) {
  Mat matrix, wrapper;
  PetscCall(ring_laplacian(100, 1, &matrix));
  PetscCall(MatSetOptionsPrefix(matrix, "ring_"));
  PetscCall(PetscOptionsInsertString(NULL, "-ring_spla_format coo -ring_spla_threads 3"));
  PetscCall(spla_petsc_wrap(matrix, &wrapper));
  PetscCall(check_view_says(wrapper, "CPU, threads: 3; coo"));
  PetscCall(MatDestroy(&wrapper));

  PetscCall(MatSetOptionsPrefix(matrix, NULL));
  setenv("SPLA_NUM_THREADS", "5", 1);
  PetscCall(spla_petsc_wrap(matrix, &wrapper));
  unsetenv("SPLA_NUM_THREADS");
  PetscCall(check_view_says(wrapper, "CPU, threads: 5;"));
  PetscCall(MatDestroy(&wrapper));
  return MatDestroy(&matrix);
}

static PetscErrorCode check_share(const char *format, int number) {
  Mat matrix, wrapper;
  char words[64];
  snprintf(words, sizeof words, format, number);
  PetscCall(ring_laplacian(100, 1, &matrix));
  PetscCall(spla_petsc_wrap(matrix, &wrapper));
  PetscCall(check_view_says(wrapper, words));
  PetscCall(MatDestroy(&wrapper));
  return MatDestroy(&matrix);
}

static PetscErrorCode check_cores(void) {
  const int ranks = last_rank() + 1;
  pretence = (Pretence){.cores = 12, .default_threads = 12};
  PetscCall(check_share("threads: %d;", 12 / ranks));
  const char *no_counts[] = {"0", "-2", "many", "3x"};
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(no_counts); ++index) {
    setenv("SPLA_NUM_THREADS", no_counts[index], 1);
    PetscCall(check_share("threads: %d;", 12 / ranks));
  }
  unsetenv("SPLA_NUM_THREADS");
  pretence.first_core = 12 * own_rank();
  PetscCall(check_share("threads: %d;", 12));
  pretence.first_core = 12 * (own_rank() / 2);
  PetscCall(check_share("threads: %d;", ranks == 1 ? 12 : 6));
  pretence.default_threads = 3;  // a quota
  PetscCall(check_share("threads: %d;", PetscMax(1, 3 / ranks)));
  return 0;
}

static PetscErrorCode check_gpus(void) {
  pretence = (Pretence){.gpus = 3};
  PetscCall(PetscOptionsSetValue(NULL, "-spla_device", "cuda"));
  PetscCall(check_share("GPU %d (CPU), staged vectors", own_rank() % 3));
  PetscCall(check_layouts());
  PetscCall(check_changes());
  CHECK(pretence.staged_products > 0 && pretence.allocations == 0);
  return 0;
}

PetscErrorCode test_devices(void) {
  unsetenv("OMP_NUM_THREADS");
  PetscCall(check_options());
  PetscCall(check_cores());
  return check_gpus();
}
