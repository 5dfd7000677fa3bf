// A warp that multiplies a ring's stages.
#pragma once

#include "cuda/tiles/hopper/ring.cuh"

namespace libspla::core::gpu {

class RingReader {
 public:
  // `warp` counts the multiplying ones.
  __device__ __forceinline__ RingReader(const RingPosition &at, int warp) : at_(at), warp_(warp) {}

  // Runs body(note) for each task. It must call for_each_stage once.
  template <RingRoles roles, class Body>
  __device__ __forceinline__ void for_each_task(const Body &body) {
    if constexpr (roles.residents == 1) {
      asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(roles.multiplying_registers()));
    }
    if (warp_ >= at_.shape.warps) return;
    await_earlier_work();
    admit_later_work();
    for (word_ = await_word(); word_ != no_task; word_ = await_word())
      body(Note{at_.contents().note});
    if (at_.shape.twins) synchronize_cluster();  // The twin may still signal this block.
  }

  // start(stage's address, word) may leave work in flight, which finish() awaits. Meanwhile the
  // next word is fetched, if it is there.
  template <class Start, class Finish>
  __device__ __forceinline__ void for_each_stage(const Start &start, const Finish &finish) {
    while (true) {
      start(at_.stage, word_);
      const uint32_t empty = at_.empty();
      at_.advance(1);
      const uint32_t next = try_word();
      finish();
      __syncwarp();
      release(empty);
      if ((word_ & ends_task) != 0) return;
      word_ = next != no_task ? next : await_word();
    }
  }

  __device__ __forceinline__ const RingPosition &position() const { return at_; }

 private:
  __device__ __forceinline__ uint32_t await_word() const {
    await_phase(at_.full(), at_.phase);
    return at_.contents().words[warp_];
  }

  __device__ __forceinline__ uint32_t try_word() const {
    uint32_t word = no_task;
    asm volatile(
        "{ .reg .pred full; mbarrier.test_wait.parity.shared::cta.b64 full, [%1], %2;"
        "  @full ld.shared.u32 %0, [%3]; }"
        : "+r"(word)
        : "r"(at_.full()), "r"(at_.phase), "r"(shared_address(&at_.contents().words[warp_]))
        : "memory");
    return word;
  }

  __device__ __forceinline__ void release(uint32_t empty) const {
    asm volatile(
        "{ .reg .pred one, twice; elect.sync _|one, -1; setp.ne.and.u32 twice, %2, 0, one;"
        "  @one mbarrier.arrive.shared::cta.b64 _, [%0];"
        "  @twice mbarrier.arrive.shared::cluster.b64 _, [%1]; }"
        :
        : "r"(empty), "r"(in_block(empty, twin_)), "r"(uint32_t{at_.shape.twins})
        : "memory");
  }

  RingPosition at_;
  int warp_;
  uint32_t twin_ = at_.shape.twins ? ~blockIdx.x % 2 : 0;
  uint32_t word_ = 0;
};

}  // namespace libspla::core::gpu
