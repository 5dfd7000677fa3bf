// The frame of every Hopper kernel: a ring of stages in shared memory, which one warpgroup fills
// through the copy engine while one or two others multiply.
//
// Work: a thread block stays for many tasks, so the next task's stages load while results are
// stored. Up to four loading warps take the stages in turn, which hides the wait for each stage's
// indices. A note beside each stage tells the multiplying warps what it holds.
//
// Invariants: a stage's `full` barrier completes when its note and bytes are there, and `empty`
// when every multiplying warp is done with it. There are no fewer stages than loading warps, so
// none gets two phases ahead. The counter of tasks gets one increment for each, and wraps to zero.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/tiles/hopper/tensor_maps.hpp"
#include "cuda/tiles/kernels.hpp"
#include "cuda/tiles/runs.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {

inline constexpr int group_warps = 4, ring_threads = 3 * group_warps * lanes;
inline constexpr int most_ring_stages = 16, swizzle_bytes = 1024;

struct RingShape {
  int32_t stages, stage_bytes;
  int32_t groups;  // that multiply

  static RingShape of(int64_t bytes, int32_t groups, const DeviceTraits &device) {
    constexpr int other_bytes = 1024 + swizzle_bytes;
    const auto stage_bytes = static_cast<int32_t>(round_up(bytes, swizzle_bytes));
    return {std::min((device.shared_bytes - other_bytes) / stage_bytes, int{most_ring_stages}),
            stage_bytes, groups};
  }

  Grid grid(int64_t tasks, const TileDevice &device) const {
    return {std::min<int64_t>(tasks, device.traits.multiprocessors), ring_threads,
            stages * stage_bytes + swizzle_bytes, device.starts_early};
  }
};

enum class Progress : int32_t { within_task, ends_task, no_task };

struct alignas(16) Note {
  uint64_t present;
  Progress progress;
  int32_t padding;
  int32_t row, column, batch;  // of the task
};

// A stage that a loading warp may fill.
struct Vacancy {
  uint32_t address, barrier;
  Note *note;

  // The whole warp calls this, before its copies.
  __device__ __forceinline__ void announce(const Note &contents, uint32_t bytes) const {
    if (lane_index() == 0) {
      *note = contents;
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                   :
                   : "r"(barrier), "r"(bytes)
                   : "memory");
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
};

class Ring {
 public:
  struct State {
    uint64_t full[most_ring_stages], empty[most_ring_stages];
    Note notes[most_ring_stages];
    uint32_t next_task[2];
  };

  // Every thread calls this.
  __device__ __forceinline__ Ring(State &state, const void *memory, RingShape shape)
      : state_(state),
        shape_(shape),
        first_stage_((shared_address(memory) + swizzle_bytes - 1) / swizzle_bytes * swizzle_bytes) {
    if (threadIdx.x < shape.stages) {
      const auto start = [](uint64_t &barrier, int arrivals) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                     :
                     : "r"(shared_address(&barrier)), "r"(arrivals)
                     : "memory");
      };
      start(state.full[threadIdx.x], 1);
      start(state.empty[threadIdx.x], shape.groups * group_warps);
      asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
    }
    __syncthreads();
    admit_later_work();
  }

  // The first warpgroup calls this. With no counter, the thread blocks take the tasks in turn.
  // open(task) gives a job with `stages`, look_up(stage), and fill(vacancy, looked up, stage).
  template <class Open>
  __device__ __forceinline__ void load(int warp, uint32_t tasks, uint32_t *counter,
                                       const Open &open) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 56;");
    const int warps = shape_.stages >= group_warps ? group_warps : 2;
    if (warp >= warps) return;
    phase_ = 1;
    advance(warp);
    int32_t stage = warp;
    for (uint32_t task = blockIdx.x, turn = 0; task < tasks; turn ^= 1) {
      const auto job = open(task);
      auto next = job.look_up(min(stage, job.stages - 1));
      await_earlier_work();
      if (counter != nullptr && threadIdx.x == 0) task = atomicInc(counter, tasks - 1);
      for (; stage < job.stages; stage += warps) {
        const auto contents = next;
        next = job.look_up(min(stage + warps, job.stages - 1));
        job.fill(await_vacancy(), contents, stage);
        advance(warps);
      }
      stage -= job.stages;
      if (counter != nullptr) {
        if (threadIdx.x == 0) state_.next_task[turn] = task;
        __syncwarp();
        asm volatile("bar.sync 1, %0;" : : "r"(warps * lanes) : "memory");
        task = state_.next_task[turn];
      }
      task += gridDim.x;
    }
    if (stage == 0) await_vacancy().announce({0, Progress::no_task}, 0);
  }

  // The other warpgroups call this. It runs multiply(sums, stage's address, slots present) for each
  // stage, and store(sums, note) for each task.
  template <int count, class Multiply, class Store>
  __device__ __forceinline__ void consume(int group, const Multiply &multiply, const Store &store) {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 224;");
    if (group >= shape_.groups) return;
    await_earlier_work();
    while (true) {
      float sums[count] = {};
      Note note;
      do {
        await(state_.full[slot_]);
        note = state_.notes[slot_];
        if (note.progress == Progress::no_task) return;
        multiply(sums, first_stage_ + slot_ * shape_.stage_bytes, note.present);
        __syncwarp();
        if (lane_index() == 0) {
          asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];"
                       :
                       : "r"(shared_address(&state_.empty[slot_]))
                       : "memory");
        }
        advance(1);
      } while (note.progress == Progress::within_task);
      store(sums, note);
    }
  }

 private:
  __device__ __forceinline__ void advance(int stages) {
    slot_ += stages;
    if (slot_ >= shape_.stages) {
      slot_ -= shape_.stages;
      phase_ ^= 1;
    }
  }

  __device__ __forceinline__ void await(const uint64_t &barrier) const {
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
        "  @!done bra again; }"
        :
        : "r"(shared_address(&barrier)), "r"(phase_)
        : "memory");
  }

  __device__ __forceinline__ Vacancy await_vacancy() const {
    await(state_.empty[slot_]);
    return {first_stage_ + slot_ * shape_.stage_bytes, shared_address(&state_.full[slot_]),
            &state_.notes[slot_]};
  }

  State &state_;
  RingShape shape_;
  uint32_t first_stage_;
  int slot_ = 0;
  uint32_t phase_ = 0;
};

}  // namespace libspla::core::gpu
