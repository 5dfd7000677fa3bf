// The frame of every Hopper kernel: a ring of stages in shared memory, which one warpgroup fills
// through the copy engine while up to four others multiply.
//
// Work: a thread block stays for many tasks, so the next task's stages load while results are
// stored. Up to four loading warps take the stages in turn, which hides the wait for each stage's
// indices. A note beside each stage tells the multiplying warps what it holds.
//
// Twins are a cluster of two blocks with the same stages but other columns. Each copies half of
// what they share, to both, so a stage is vacant once both are done with it.
//
// Invariants: a stage's `full` barrier completes when its note and bytes are there, and `empty`
// when every multiplying warp is done with it. There are no fewer stages than loading warps, so
// none gets two phases ahead. The counter of tasks gets one increment for each, and wraps to zero.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/tiles/hopper/barriers.cuh"
#include "cuda/tiles/hopper/tensor_maps.hpp"
#include "cuda/tiles/kernels.hpp"
#include "cuda/tiles/runs.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {

inline constexpr int group_warps = 4, most_ring_stages = 16, swizzle_bytes = 1024;

SPLA_HOST_DEVICE constexpr int ring_threads(int multiplying_groups) {
  return (1 + multiplying_groups) * group_warps * lanes;
}

template <class... Parameters>
void load_ring_kernel(void (*kernel)(Parameters...), TileDevice &device) {
  load_tensor_maps();
  load_with_all_shared_memory(kernel, device.traits);
  device.starts_early = can_start_early(kernel);
}

struct RingShape {
  int32_t stages, stage_bytes;
  int32_t warps;  // that multiply
  int32_t cluster = 1;
  bool twins = false;

  static RingShape of(int64_t bytes, int32_t warps, const DeviceTraits &device,
                      int64_t reserved = 0) {
    constexpr int other_bytes = 1280 + swizzle_bytes;
    const auto stage_bytes = static_cast<int32_t>(round_up(bytes, swizzle_bytes));
    const auto fitting =
        static_cast<int32_t>((device.shared_bytes - other_bytes - reserved) / stage_bytes);
    return {std::min(fitting, int{most_ring_stages}), stage_bytes, warps};
  }

  Grid grid(int64_t tasks, int most_groups, const TileDevice &device) const {
    return {std::min<int64_t>(tasks, device.traits.multiprocessors / cluster * cluster),
            ring_threads(most_groups), stages * stage_bytes + swizzle_bytes, device.starts_early,
            cluster};
  }
};

enum class Progress : int32_t { within_task, ends_task, no_task };

__device__ __forceinline__ Progress progress_at(int32_t stage, int32_t stages) {
  return stage + 1 == stages ? Progress::ends_task : Progress::within_task;
}

struct alignas(16) Note {
  uint64_t present[2];
  Progress progress;
  int32_t row, column, batch;  // of the task
};

__device__ __forceinline__ void prefetch_map(const TensorMap &map) {
  asm volatile("prefetch.tensormap [%0];" : : "l"(&map.map) : "memory");
}

// A stage that a loading warp may fill.
struct Vacancy {
  uint32_t address, barrier;
  Note *note;

  // The whole warp calls this, before its copies.
  __device__ __forceinline__ void announce(const Note &contents, uint32_t bytes) const {
    if (lane_index() == 0) {
      *note = contents;
      arrive_and_expect(barrier, bytes);
    }
    __syncwarp();
  }

  __device__ __forceinline__ void copy(uint32_t offset, const TensorMap &source, int32_t along,
                                       int32_t row, int32_t batch) const {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4}], [%5];"
        :
        : "r"(address + offset), "l"(&source.map), "r"(along), "r"(row),
          "r"(source.has_batches ? batch : 0), "r"(barrier)
        : "memory");
  }

  __device__ __forceinline__ void copy_to_twins(uint32_t offset, const TensorMap &source,
                                                int32_t along, int32_t row, int32_t batch) const {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes"
        ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;"
        :
        : "r"(address + offset), "l"(&source.map), "r"(along), "r"(row),
          "r"(source.has_batches ? batch : 0), "r"(barrier), "h"(uint16_t{3})
        : "memory");
  }
};

struct RingState {
  uint64_t full[most_ring_stages], empty[most_ring_stages];
  Note notes[most_ring_stages];
  uint32_t next_task[2];
  // The first twin's tasks, each with its turn, for the second. The ring keeps it from running
  // further ahead than this.
  uint64_t mail[2 * most_ring_stages];
};

// The multiplying warps get the registers that the loading ones give up.
template <int most_groups, int loading_registers = 56>
class Ring {
 public:
  // Every thread calls this.
  __device__ __forceinline__ Ring(RingState &state, const void *memory, RingShape shape)
      : state_(state),
        shape_(shape),
        first_stage_((shared_address(memory) + swizzle_bytes - 1) / swizzle_bytes * swizzle_bytes) {
    if (threadIdx.x < shape.stages) {
      start_barrier(shared_address(&state.full[threadIdx.x]), 1);
      start_barrier(shared_address(&state.empty[threadIdx.x]), shape.warps << shape.twins);
    }
    if (threadIdx.x < 2 * most_ring_stages) state.mail[threadIdx.x] = 0;
    shape.cluster > 1 ? synchronize_cluster() : __syncthreads();
    admit_later_work();
  }

  // Where the kernel's other shared memory begins.
  __device__ __forceinline__ uint32_t end() const {
    return first_stage_ + shape_.stages * shape_.stage_bytes;
  }

  // The first warpgroup calls this. With no counter, the thread blocks take the tasks in turn.
  // open(task) gives a job with `stages`, look_up(stage), and fill(vacancy, looked up, stage).
  template <class Open>
  __device__ __forceinline__ void load(int warp, uint32_t tasks, uint32_t *counter,
                                       const Open &open) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(loading_registers));
    const int warps = shape_.stages >= group_warps ? group_warps : 2;
    if (warp >= warps) return;
    phase_ = 1;
    advance(warp);
    int32_t stage = warp;
    for (uint32_t task = blockIdx.x, turn = 1; task < tasks; ++turn) {
      const auto job = open(task);
      auto next = job.look_up(min(stage, job.stages - 1));
      await_earlier_work();
      if (counter != nullptr && threadIdx.x == 0 && twin() == 0) {
        task = atomicInc(counter, (tasks >> shape_.twins) - 1) << shape_.twins;
      }
      for (; stage < job.stages; stage += warps) {
        const auto contents = next;
        next = job.look_up(min(stage + warps, job.stages - 1));
        job.fill(await_vacancy(), contents, stage);
        advance(warps);
      }
      stage -= job.stages;
      if (counter != nullptr) {
        if (threadIdx.x == 0) state_.next_task[turn % 2] = shape_.twins ? agree(task, turn) : task;
        __syncwarp();
        asm volatile("bar.sync 1, %0;" : : "r"(warps * lanes) : "memory");
        task = state_.next_task[turn % 2];
      }
      task += gridDim.x;
    }
    if (stage == 0) await_vacancy().announce({{}, Progress::no_task}, 0);
  }

  // The other warpgroups call this. It runs multiply(sums, stage's address, note, is first) for
  // each stage, and store(sums, note) for each task.
  template <int count, class Multiply, class Store>
  __device__ __forceinline__ void consume(int warp, const Multiply &multiply, const Store &store) {
    constexpr int at_launch = 65536 / ring_threads(most_groups) / 8 * 8;
    constexpr int registers = at_launch + (at_launch - loading_registers) / most_groups / 8 * 8;
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(registers));
    if (warp >= shape_.warps) return;
    await_earlier_work();
    while (true) {
      float sums[count] = {};
      Note note;
      bool is_first = true;
      do {
        await(state_.full[slot_]);
        note = state_.notes[slot_];
        if (note.progress == Progress::no_task) {
          if (shape_.twins) synchronize_cluster();  // The twin may still signal this block.
          return;
        }
        multiply(sums, first_stage_ + slot_ * shape_.stage_bytes, note, is_first);
        is_first = false;
        __syncwarp();
        const uint32_t empty = shared_address(&state_.empty[slot_]);
        if (shape_.twins) {
          if (lane_index() < 2) arrive_in_block(empty, lane_index());
        } else if (lane_index() == 0) {
          arrive(empty);
        }
        advance(1);
      } while (note.progress == Progress::within_task);
      store(sums, note);
    }
  }

 private:
  __device__ __forceinline__ uint32_t twin() const { return shape_.twins ? blockIdx.x % 2 : 0; }

  // The first twin knows its next task, and the second takes the one after.
  __device__ __forceinline__ uint32_t agree(uint32_t task, uint32_t turn) const {
    const uint32_t box = shared_address(&state_.mail[turn % (2 * most_ring_stages)]);
    uint64_t letter = uint64_t{turn} << 32 | task;
    if (twin() == 0) {
      asm volatile("st.relaxed.cluster.shared::cluster.u64 [%0], %1;"
                   :
                   : "r"(in_block(box, 1)), "l"(letter)
                   : "memory");
      return task;
    }
    do {
      asm volatile("ld.relaxed.cluster.shared::cta.u64 %0, [%1];"
                   : "=l"(letter)
                   : "r"(box)
                   : "memory");
    } while (letter >> 32 != turn);
    return static_cast<uint32_t>(letter) + 1;
  }

  __device__ __forceinline__ void advance(int stages) {
    slot_ += stages;
    if (slot_ >= shape_.stages) {
      slot_ -= shape_.stages;
      phase_ ^= 1;
    }
  }

  __device__ __forceinline__ void await(const uint64_t &barrier) const {
    await_phase(shared_address(&barrier), phase_);
  }

  __device__ __forceinline__ Vacancy await_vacancy() const {
    await(state_.empty[slot_]);
    return {first_stage_ + slot_ * shape_.stage_bytes, shared_address(&state_.full[slot_]),
            &state_.notes[slot_]};
  }

  RingState &state_;
  RingShape shape_;
  uint32_t first_stage_;
  int slot_ = 0;
  uint32_t phase_ = 0;
};

}  // namespace libspla::core::gpu
