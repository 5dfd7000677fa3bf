// op(A) x on Hopper, for operands that the copy engine can read.
//
// Layout  Strips (tiles/layout.hpp), and in shared memory as in strip_loads.cuh.
// Work    A task is a strip and up to 256 columns; see ring.cuh, and strip_warps.cuh for each
//         warp's share. Where tasks are too few to fill the GPU, a cluster shares each one; see
//         parts.cuh.
// Holds   Only a tile that is present is multiplied, so an Inf of x never meets an absent one.
#include "cuda/tiles/hopper/parts.cuh"
#include "cuda/tiles/hopper/ring_reader.cuh"
#include "cuda/tiles/hopper/strip_warps.cuh"

namespace libspla::core::gpu {
namespace {

template <class Warp>
__global__ void __launch_bounds__(Warp::roles.threads(), Warp::roles.residents)
    multiply_on_hopper(const __grid_constant__ StripProduct product,
                       const __grid_constant__ StripMaps maps,
                       const __grid_constant__ RingShape shape, uint32_t *counter) {
  constexpr int count = Warp::sums;
  extern __shared__ uint4 memory[];
  __shared__ RingState state;
  __shared__ PartBarriers barriers;
  const int parts = product.tasks.parts;
  if (threadIdx.x < 2) prefetch_map(threadIdx.x == 0 ? maps.x : maps.values);
  if (count == joined_sums && parts > 1) barriers.start();
  const RingPosition ring(state, memory, shape);
  const int warp = warp_index();
  if (warp < group_warps) {
    load_ring<Warp::roles>(ring, state, warp, product.tasks.count * parts, counter,
                           [&](uint32_t index) { return StripJob<Warp>(product, maps, index); });
  } else {
    const Warp share{product, warp - group_warps};
    RingReader reader(ring, share.warp);
    reader.for_each_task<Warp::roles>([&](const Note &note) {
      const PatchRows<Warp::tall> first(product, note.row + share.first_patch(),
                                        share.patches_down());
      float sums[count] = {};
      pin(sums);
      with_constants(
          product.x.across, product.values.arrangement.by_column, [&](auto x, auto tiles) {
            constexpr bool x_across = decltype(x)::value, tiles_across = decltype(tiles)::value;
            reader.for_each_stage(
                [&](uint32_t stage, uint32_t word) {
                  share.template start<x_across, tiles_across>(sums, stage, word);
                },
                [&] { Warp::finish(sums); });
          });
      if constexpr (SPLA_CAN_JOIN_PARTS && count == joined_sums) {
        if (parts > 1 && !join_parts(sums, share.patches() * patch_sums, share.warp, parts,
                                     barriers, reader.position().end())) {
          return;
        }
      }
      store_product<typename Warp::Value, Warp::m_is_row>(
          sums, share.patches(), product, note.batch, [&](int patch) {
            return int2{first.rows[patch % Warp::tall], note.column + share.column(patch)};
          });
    });
  }
}

struct StripKernel {
  void (*function)(StripProduct, StripMaps, RingShape, uint32_t *);
  RingRoles roles;

  template <class Warp>
  static StripKernel of() {
    return {multiply_on_hopper<Warp>, Warp::roles};
  }
};

template <class T>
StripKernel kernel_of_type(int32_t side, int32_t width) {
  const bool narrow = width == 64;
  switch (side) {
    case 8:
      return width < 256 ? StripKernel::of<TinyTiles<T, 32>>()
                         : StripKernel::of<TinyTiles<T, 64>>();
    case 16:
      return narrow ? StripKernel::of<SmallTiles<T, 16, 32>>()
                    : StripKernel::of<SmallTiles<T, 16, 64>>();
    case 32:
      return narrow ? StripKernel::of<SmallTiles<T, 32, 32>>()
                    : StripKernel::of<SmallTiles<T, 32, 64>>();
    default:
      return narrow         ? StripKernel::of<LargeTiles<T, 32>>()
             : width == 128 ? StripKernel::of<LargeTiles<T, 64>>()
                            : StripKernel::of<LargeTiles<T, 128>>();
  }
}

StripKernel kernel_for(int32_t type, int32_t side, int32_t width) {
  return type == SPLA_TYPE_F16 ? kernel_of_type<Half>(side, width)
                               : kernel_of_type<BFloat>(side, width);
}

}  // namespace

bool has_hopper_kernels() {
  cudaFuncAttributes attributes;
  const cudaError_t result =
      cudaFuncGetAttributes(&attributes, kernel_for(SPLA_TYPE_BF16, 32, 64).function);
  // They have no PTX, which is all that the driver takes under CUDA_FORCE_PTX_JIT.
  if (result == cudaErrorNoKernelImageForDevice || result == cudaErrorInvalidDeviceFunction) {
    cudaGetLastError();
    return false;
  }
  check(result, "load a kernel");
  return true;
}

TileMachine describe_hopper(const TileDevice &device) {
  TileMachine machine{device.traits.multiprocessors};
  if (!SPLA_CAN_JOIN_PARTS) return machine;
  // With a multiprocessor for each block, so that one kernel stands for all.
  const StripKernel kernel = kernel_for(device.type, 32, 64);
  load_with_all_shared_memory(kernel.function, device.traits);
  int parts = 2;
  for (int32_t &clusters : machine.clusters) {
    cudaLaunchAttribute cluster = cluster_of(parts);
    const cudaLaunchConfig_t config{dim3(parts),
                                    dim3(kernel.roles.threads()),
                                    static_cast<size_t>(device.traits.shared_bytes) * 3 / 4,
                                    nullptr,
                                    &cluster,
                                    1};
    if (cudaOccupancyMaxActiveClusters(&clusters, kernel.function, &config) != cudaSuccess) {
      cudaGetLastError();  // A small share of a GPU has no room for such a cluster.
      clusters = 0;
    }
    clusters = std::min(clusters, machine.multiprocessors / parts);  // Each gets one task at most.
    parts *= 2;
  }
  return machine;
}

void load_hopper_strip_kernels(TileDevice &device, int32_t side) {
  for (const int32_t width : {64, 128, 256}) {
    load_ring_kernel(kernel_for(device.type, side, width).function, device);
  }
}

bool multiply_strips_on_hopper(const TileDevice &device, const StripProduct &product,
                               uint32_t *counter, Stream stream) {
  const StripTasks &tasks = product.tasks;
  const int32_t side = product.values.arrangement.side;
  StripMaps maps;
  if (!map_factor(maps.x, product.x, product.batches, product.x.across ? group_lines : tasks.width,
                  product.layout.slab) ||
      !map_tiles(maps.values, product.values, product.batches)) {
    return false;
  }
  const StripKernel kernel = kernel_for(device.type, side, tasks.width);
  const int warps = multiplying_warps(side, product.layout.rows, tasks.width);
  const int sums = product.layout.rows * tasks.width / (warps * lanes);
  const int64_t inbox = divide_up(warps, tasks.parts) * (tasks.parts - 1) * letter_bytes(sums);
  RingShape shape =
      RingShape::of(2 * (tasks.width * stage_depth + product.most_tiles * side * side), warps,
                    kernel.roles, device.traits, inbox);
  shape.twins = tasks.twins;
  shape.cluster = tasks.twins ? 2 : tasks.parts;
  Grid grid = shape.grid(tasks.count * tasks.parts, kernel.roles, device);
  grid.shared_bytes += inbox;
  launch(kernel.function, grid, stream, product, maps, shape,
         grid.blocks < tasks.count ? counter : nullptr);
  return true;
}

}  // namespace libspla::core::gpu
