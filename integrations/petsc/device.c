#define _GNU_SOURCE
#include "device.h"

#include <petscdevice.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

// In the order of SPLA_DEVICE_* and SPLA_FORMAT_*.
static const char *const device_names[] = {"cpu", "cuda", "auto", NULL};
static const char *const format_names[] = {"auto", "csr", "coo", "packeted", "vendor", NULL};

typedef struct {
  int32_t device, format, threads;
} Options;

typedef struct {
  PetscMPIInt rank, ranks;  // on this node
  int cores;                // that this rank may run on
  int sharers;              // the ranks that may run on any of them, with this one
} NodeShare;

static int32_t choose(const char *option, const char *given, const char *const *names,
                      const char *choices, Failure *failure) {
  for (int32_t index = 0; names[index] != NULL; ++index) {
    if (strcasecmp(given, names[index]) == 0) return index;
  }
  note_failure(failure, PETSC_ERR_ARG_OUTOFRANGE, "%s is '%s'; give %s", option, given, choices);
  return 0;
}

// They are read as text, since PETSc would refuse a bad value on that rank alone.
static PetscErrorCode read_options(Mat original, Options *options, Failure *failure) {
  const char *prefix, *manual = "spla_petsc_wrap";
  const char *devices = "cpu, cuda or auto", *formats = "auto, csr, coo, packeted or vendor";
  char device[32], format[32] = "auto", threads[32] = "0", *end;
  PetscFunctionBeginUser;
  PetscCall(PetscStrncpy(device, device_names[options->device], sizeof device));
  PetscCall(MatGetOptionsPrefix(original, &prefix));
  PetscOptionsBegin(PetscObjectComm((PetscObject)original), prefix, "libspla's products", "Mat");
  PetscCall(
      PetscOptionsString("-spla_device", devices, manual, device, device, sizeof device, NULL));
  PetscCall(
      PetscOptionsString("-spla_format", formats, manual, format, format, sizeof format, NULL));
  PetscCall(PetscOptionsString("-spla_threads", "for each rank; 0 is its share of the cores",
                               manual, threads, threads, sizeof threads, NULL));
  PetscOptionsEnd();
  options->device = choose("-spla_device", device, device_names, devices, failure);
  options->format = choose("-spla_format", format, format_names, formats, failure);
  const long count = strtol(threads, &end, 10);
  if (end == threads || *end != '\0' || count < 0 || count > CPU_SETSIZE) {
    note_failure(failure, PETSC_ERR_ARG_OUTOFRANGE, "-spla_threads is '%s'; give 0 to %d", threads,
                 CPU_SETSIZE);
  } else {
    options->threads = (int32_t)count;
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode find_share(MPI_Comm ranks, NodeShare *share) {
  MPI_Comm node;
  cpu_set_t own, *masks;
  PetscFunctionBeginUser;
  if (sched_getaffinity(0, sizeof own, &own) != 0) memset(&own, 0xFF, sizeof own);
  PetscCallMPI(MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  PetscCallMPI(MPI_Comm_rank(node, &share->rank));
  PetscCallMPI(MPI_Comm_size(node, &share->ranks));
  PetscCall(PetscMalloc1(share->ranks, &masks));
  PetscCallMPI(MPI_Allgather(&own, sizeof own, MPI_BYTE, masks, sizeof own, MPI_BYTE, node));
  PetscCallMPI(MPI_Comm_free(&node));
  share->cores = CPU_COUNT(&own);
  share->sharers = 0;
  for (int rank = 0; rank < share->ranks; ++rank) {
    CPU_AND(&masks[rank], &masks[rank], &own);
    share->sharers += CPU_COUNT(&masks[rank]) > 0;
  }
  PetscCall(PetscFree(masks));

  // Ranks outside the communicator cannot be asked. They may be on this node, with matrices of
  // their own, so they count as if they were.
  PetscMPIInt size, world_size;
  PetscCallMPI(MPI_Comm_size(ranks, &size));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &world_size));
  if (size < world_size) {
    PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &share->rank));
    share->ranks += world_size - size;
    share->sharers += world_size - size;
  }
  PetscFunctionReturn(0);
}

// libspla ignores anything else, and would take every core.
static bool is_count(const char *variable, const char *endings) {
  const char *value = getenv(variable);
  char *end = NULL;
  return value != NULL && strtol(value, &end, 10) > 0 &&
         strchr(endings, end[strspn(end, " \t\r\n")]) != NULL;
}

static int32_t share_of_threads(const NodeShare *share, Failure *failure) {
  if (is_count("SPLA_NUM_THREADS", "") || is_count("OMP_NUM_THREADS", ",")) return 0;
  spla_context *alone = NULL;
  spla_context_info info = {.size = sizeof info};
  if (succeeded(spla_context_create(NULL, &alone), failure))
    succeeded(spla_context_get_info(alone, &info), failure);
  spla_context_destroy(alone);
  // Fewer threads than cores mean a cgroup's quota, which all ranks on the node draw on.
  return PetscMax(1, info.threads / (info.threads < share->cores ? share->ranks : share->sharers));
}

static PetscErrorCode has_cuda_vectors(Mat original, bool *answer) {
  VecType type;
  PetscFunctionBeginUser;
  PetscCall(MatGetVecType(original, &type));
  *answer = strstr(type, "cuda") != NULL;
  PetscFunctionReturn(0);
}

PetscErrorCode open_device(Mat original, Device *device, Failure *failure) {
  MPI_Comm ranks = PetscObjectComm((PetscObject)original);
  NodeShare share;
  PetscFunctionBeginUser;
  PetscCall(has_cuda_vectors(original, &device->shares_petscs_gpu));
  Options options = {.device = device->shares_petscs_gpu ? SPLA_DEVICE_CUDA : SPLA_DEVICE_CPU};
  PetscCall(read_options(original, &options, failure));
  PetscCall(find_share(ranks, &share));

  spla_context_options wish = {.size = sizeof wish, .device = options.device};
  wish.threads = options.threads > 0 ? options.threads : share_of_threads(&share, failure);
  spla_driver_info driver = {.size = sizeof driver};
  // With CUDA vectors this makes PETSc's choice of GPU the current one, if nothing has yet.
  if (device->shares_petscs_gpu) PetscCall(PetscDeviceInitialize(PETSC_DEVICE_CUDA));
  if (wish.device != SPLA_DEVICE_CPU && !device->shares_petscs_gpu &&
      spla_get_driver_info(&driver) == SPLA_OK) {
    wish.flags = SPLA_CONTEXT_USE_GPU_INDEX;
    wish.gpu_index = share.rank % driver.gpu_count;
  }
  spla_context_info info = {.size = sizeof info};
  if (succeeded(spla_context_create(&wish, &device->context), failure))
    succeeded(spla_context_get_info(device->context, &info), failure);
  device->format = options.format;
  device->is_gpu = info.device == SPLA_DEVICE_CUDA;
  device->shares_petscs_gpu &= device->is_gpu;
  int any = device->is_gpu;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, ranks));
  device->any_rank_has_gpu = any;
  PetscFunctionReturn(0);
}
