// The warpgroup that fills a ring.
//
// Work    Up to four warps take the stages in turn, which hides the wait for each stage's indices.
// Holds   There are no fewer stages than loading warps, so none gets two phases ahead. The counter
//         of tasks gets one increment for each task or pair of twins, and wraps to zero.
#pragma once

#include "cuda/tiles/hopper/ring.cuh"

namespace libspla::core::gpu {

__device__ __forceinline__ void prefetch_map(const TensorMap &map) {
  asm volatile("prefetch.tensormap [%0];" : : "l"(&map.map) : "memory");
}

// A stage that a loading warp may fill.
struct Vacancy {
  const RingPosition &at;
  uint32_t progress;

  // The whole warp calls this, before its copies. Lane w gives the word of multiplying warp w.
  __device__ __forceinline__ void announce(Note note, uint32_t word, uint32_t bytes) const {
    if (lane_index() < at.shape.warps) at.contents().words[lane_index()] = word | progress;
    if (lane_index() == 0) at.contents().note = note;
    arrive_and_expect(at.full(), lane_index() == 0 ? bytes : 0);
    __syncwarp();
  }

  __device__ __forceinline__ void copy(uint32_t offset, const TensorMap &source, int32_t along,
                                       int32_t row, int32_t batch, bool to_twins = false) const {
#define SPLA_COPY(multicast, blocks)                                                               \
  asm volatile(                                                                                    \
      "cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes" multicast \
      " [%0], [%1, {%2, %3, %4}], [%5]" blocks ";"                                                 \
      :                                                                                            \
      : "r"(at.stage + offset), "l"(&source.map), "r"(along), "r"(row),                            \
        "r"(source.has_batches ? batch : 0), "r"(at.full()), "h"(uint16_t{3})                      \
      : "memory")
    if (to_twins) {
      SPLA_COPY(".multicast::cluster", ", %6");
    } else {
      SPLA_COPY("", "");
    }
#undef SPLA_COPY
  }
};

// The first twin knows its next task, and the second takes the one after.
__device__ __forceinline__ uint32_t agree_on_task(RingState &state, uint32_t task, uint32_t turn) {
  const uint32_t box = shared_address(&state.mail[turn % (2 * most_ring_stages)]);
  uint64_t letter = uint64_t{turn} << 32 | task;
  if (blockIdx.x % 2 == 0) {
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

// The first warpgroup calls this. With no counter, the thread blocks take the tasks in turn.
// open(task) gives a job with `stages`, look_up(stage), and fill(vacancy, looked up, stage).
template <RingRoles roles, class Open>
__device__ __forceinline__ void load_ring(RingPosition at, RingState &state, int warp,
                                          uint32_t tasks, uint32_t *counter, const Open &open) {
  if constexpr (roles.residents == 1) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(roles.loading_registers));
  }
  const bool twins = at.shape.twins;
  const int warps = at.shape.stages >= group_warps ? group_warps : 2;
  if (warp >= warps) return;
  at.phase = 1;
  at.advance(warp);
  int32_t stage = warp;
  for (uint32_t task = blockIdx.x, turn = 1; task < tasks; ++turn) {
    const auto job = open(task);
    auto next = job.look_up(min(stage, job.stages - 1));
    await_earlier_work();
    if (counter != nullptr && threadIdx.x == 0 && (!twins || blockIdx.x % 2 == 0)) {
      task = atomicInc(counter, (tasks >> twins) - 1) << twins;
    }
    for (; stage < job.stages; stage += warps) {
      const auto contents = next;
      next = job.look_up(min(stage + warps, job.stages - 1));
      await_phase(at.empty(), at.phase);
      job.fill({at, stage + 1 == job.stages ? ends_task : 0}, contents, stage);
      at.advance(warps);
    }
    stage -= job.stages;
    if (counter != nullptr) {
      if (threadIdx.x == 0)
        state.next_task[turn % 2] = twins ? agree_on_task(state, task, turn) : task;
      __syncwarp();
      asm volatile("bar.sync 1, %0;" : : "r"(warps * lanes) : "memory");
      task = state.next_task[turn % 2];
    }
    task += gridDim.x;
  }
  if (stage != 0) return;
  await_phase(at.empty(), at.phase);
  Vacancy{at, no_task}.announce({}, 0, 0);
}

}  // namespace libspla::core::gpu
