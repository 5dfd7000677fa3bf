// A warp's readers for each ColumnCode of packeted/layout.hpp.
#pragma once

#include "cuda/loads.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {

// Copies a batch's step headers with 16-byte loads. The padding to code_unit makes that safe.
template <class Header, int Steps>
__device__ __forceinline__ void load_headers(Header (&headers)[Steps], const Header *source,
                                             int count) {
  constexpr int per_load = Steps * sizeof(Header) < 16 ? Steps : 16 / sizeof(Header);
  using Group = Word<per_load * sizeof(Header)>;
#pragma unroll
  for (int step = 0; step < Steps; step += per_load) {
    const Group group = step == 0 || step < count
                            ? __ldca(reinterpret_cast<const Group *>(source + step))
                            : Group{};
    memcpy(headers + step, &group, sizeof group);
  }
}

// Each reads one kind of ColumnCode. Making a Batch only asks memory; steps from `count` on come
// out as unused.
struct RunCodes {
  const Run *runs;

  __device__ RunCodes(const unsigned char *codes, int /*steps*/)
      : runs(reinterpret_cast<const Run *>(codes)) {}
  __device__ void skip(int steps) { runs += steps; }

  template <int Steps>
  struct Batch {
    Run runs[Steps];

    __device__ Batch(const RunCodes &codes, int count) { load_headers(runs, codes.runs, count); }
    __device__ bool uses(int step) const { return runs[step].uses(lane_index()); }
    __device__ int32_t column(int step) const { return runs[step].column(lane_index()); }
  };
};

template <class Offset>
struct OffsetCodes {
  const int32_t *bases;
  const Offset *offsets;

  __device__ OffsetCodes(const unsigned char *codes, int steps)
      : bases(reinterpret_cast<const int32_t *>(codes)),
        offsets(reinterpret_cast<const Offset *>(codes + base_bytes(steps)) + lane_index()) {}
  __device__ void skip(int steps) {
    bases += steps;
    offsets += steps * lanes;
  }

  template <int Steps>
  struct Batch {
    int32_t bases[Steps];
    uint32_t offsets[Steps];

    __device__ Batch(const OffsetCodes &codes, int count) {
      load_headers(bases, codes.bases, count);
#pragma unroll
      for (int step = 0; step < Steps; ++step) {
        offsets[step] = step < count ? __ldcs(codes.offsets + step * lanes) : no_offset<Offset>;
      }
    }
    __device__ bool uses(int step) const { return offsets[step] != no_offset<Offset>; }
    __device__ int32_t column(int step) const { return bases[step] + offsets[step]; }
  };
};

struct FullCodes {
  const int32_t *columns;

  __device__ FullCodes(const unsigned char *codes, int /*steps*/)
      : columns(reinterpret_cast<const int32_t *>(codes) + lane_index()) {}
  __device__ void skip(int steps) { columns += steps * lanes; }

  template <int Steps>
  struct Batch {
    int32_t columns[Steps];

    __device__ Batch(const FullCodes &codes, int count) {
#pragma unroll
      for (int step = 0; step < Steps; ++step) {
        columns[step] = step < count ? __ldcs(codes.columns + step * lanes) : no_column;
      }
    }
    __device__ bool uses(int step) const { return columns[step] != no_column; }
    __device__ int32_t column(int step) const { return columns[step]; }
  };
};

}  // namespace libspla::core::gpu
