// The frame of every Hopper kernel: a ring of stages in shared memory, which one warpgroup fills
// through the copy engine (ring_loader.cuh) while up to four others multiply (ring_reader.cuh).
//
// Work    A thread block stays for many tasks, so the next task's stages load while results are
//         stored. A record beside each stage tells each multiplying warp in one word what to do
//         with it, since every instruction between two stages is on that warp's critical path.
//         Twins are a cluster of two blocks with the same stages but other columns. Each copies
//         half of what they share, to both, so a stage is vacant once both are done with it.
// Holds   A stage's `full` barrier completes when its record and bytes are there, and `empty` when
//         every multiplying warp is done with it.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/tiles/hopper/barriers.cuh"
#include "cuda/tiles/hopper/tensor_maps.hpp"
#include "cuda/tiles/kernels.hpp"
#include "cuda/tiles/runs.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {

inline constexpr int group_warps = 4, most_ring_stages = 16, swizzle_bytes = 1024;

// A kernel's warpgroups that multiply, its thread blocks on a multiprocessor, and its registers. A
// block that is alone there moves what its loading warps can spare to the others.
struct RingRoles {
  int groups, residents = 1, loading_registers = 56;

  SPLA_HOST_DEVICE constexpr int threads() const { return (1 + groups) * group_warps * lanes; }
  SPLA_HOST_DEVICE constexpr int multiplying_registers() const {
    const int at_launch = 65536 / threads() / 8 * 8;
    return at_launch + (at_launch - loading_registers) / groups / 8 * 8;
  }
};

// Which task a stage belongs to.
struct alignas(16) Note {
  int32_t row, column, batch;
};

// The bits of a warp's word that are not the kernel's own.
inline constexpr uint32_t ends_task = 1U << 30, no_task = 1U << 31;

struct StageRecord {
  uint64_t full, empty;
  Note note;
  uint32_t words[4 * group_warps];
};

struct RingState {
  StageRecord records[most_ring_stages];
  uint32_t next_task[2];
  // The first twin's tasks, each with its turn, for the second. The ring keeps it from running
  // further ahead than this.
  uint64_t mail[2 * most_ring_stages];
};

struct RingShape {
  int32_t stages, stage_bytes;
  int32_t warps;  // that multiply
  int32_t cluster = 1;
  bool twins = false;

  static RingShape of(int64_t bytes, int32_t warps, RingRoles roles, const DeviceTraits &device,
                      int64_t reserved = 0) {
    constexpr int of_driver = 1024, static_bytes = 2048;
    static_assert(sizeof(RingState) + 128 <= static_bytes);
    const int64_t room = (device.shared_bytes + of_driver) / roles.residents - of_driver -
                         static_bytes - swizzle_bytes - reserved;
    const auto stage_bytes = static_cast<int32_t>(round_up(bytes, swizzle_bytes));
    if (room < 2 * stage_bytes) fail(SPLA_ERROR_INTERNAL, "two stages do not fit shared memory");
    return {std::min(static_cast<int32_t>(room / stage_bytes), int{most_ring_stages}), stage_bytes,
            warps};
  }

  Grid grid(int64_t tasks, RingRoles roles, const TileDevice &device) const {
    return {std::min<int64_t>(tasks,
                              roles.residents * device.traits.multiprocessors / cluster * cluster),
            roles.threads(), stages * stage_bytes + swizzle_bytes, device.starts_early, cluster};
  }
};

template <class... Parameters>
void load_ring_kernel(void (*kernel)(Parameters...), TileDevice &device) {
  load_tensor_maps();
  load_with_all_shared_memory(kernel, device.traits);
  device.starts_early = can_start_early(kernel);
}

// A warp's place in the ring. It holds addresses, which the compiler would derive anew each time.
struct RingPosition {
  const RingShape &shape;
  uint32_t record, stage;
  int slot = 0;
  uint32_t phase = 0;

  // Every thread calls this.
  __device__ __forceinline__ RingPosition(RingState &state, const void *memory,
                                          const RingShape &shape)
      : shape(shape),
        record(shared_address(state.records)),
        stage((shared_address(memory) + swizzle_bytes - 1) / swizzle_bytes * swizzle_bytes) {
    if (threadIdx.x < shape.stages) {
      start_barrier(shared_address(&state.records[threadIdx.x].full), lanes);
      start_barrier(shared_address(&state.records[threadIdx.x].empty), shape.warps << shape.twins);
    }
    if (threadIdx.x < 2 * most_ring_stages) state.mail[threadIdx.x] = 0;
    shape.cluster > 1 ? synchronize_cluster() : __syncthreads();
  }

  __device__ __forceinline__ uint32_t full() const { return record + offsetof(StageRecord, full); }
  __device__ __forceinline__ uint32_t empty() const {
    return record + offsetof(StageRecord, empty);
  }
  __device__ __forceinline__ StageRecord &contents() const {
    return *static_cast<StageRecord *>(__cvta_shared_to_generic(record));
  }
  // Where the kernel's other shared memory begins.
  __device__ __forceinline__ uint32_t end() const {
    return stage + (shape.stages - slot) * shape.stage_bytes;
  }

  __device__ __forceinline__ void advance(int stages) {
    const bool wraps = slot + stages >= shape.stages;
    const int step = wraps ? stages - shape.stages : stages;
    slot += step;
    record += step * int{sizeof(StageRecord)};
    stage += step * shape.stage_bytes;
    phase ^= wraps;
  }
};

}  // namespace libspla::core::gpu
