// Finishes the rows that cross from tile to tile, for CSR and COO, without atomics.
//
// Tile t begins within row first_rows[t]. If that row ends in the tile, which is when
// first_rows[t] < first_rows[t + 1], the tile's part of it is heads[t]. The tile's part of row
// first_rows[t + 1], perhaps nothing, is tails[t]. The tile stores the rows between by itself.
// Here a thread for each tile adds the tails that lead up to its head, and stores the row.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/warp.cuh"

namespace libspla::core::gpu {

template <class T>
struct Tiles {
  int64_t count;
  const int32_t *first_rows;  // count + 1, ending with the number of rows
  Sum<T> *heads, *tails;

  static int64_t scratch_bytes(int64_t count) { return round_up(2 * count * sizeof(Sum<T>), 16); }
  Tiles(int64_t tiles, const int32_t *rows, void *scratch)
      : count(tiles),
        first_rows(rows),
        heads(static_cast<Sum<T> *>(scratch)),
        tails(heads + tiles) {}
};

template <class T>
static __global__ void join_tile_ends(Tiles<T> tiles, Output<T> output) {
  const int64_t tile = thread_in_grid();
  const int32_t *rows = tiles.first_rows;
  const bool has_head = tile < tiles.count && rows[tile] < rows[tile + 1];
  int64_t first_tail = tile;
  if (has_head && tile > 0) {
    const int32_t row = rows[tile];
    first_tail = rows[tile - 1] < row ? tile - 1 : first_where(0, tile, [&](int64_t earlier) {
      return rows[earlier + 1] == row;
    });
  }
  const Sum<T> before = sum_ranges(tiles.tails, first_tail, tile);
  if (has_head) output.store(rows[tile], before + tiles.heads[tile]);
}

template <class T>
static void launch_tile_ends(const Tiles<T> &tiles, const Product &product, Stream stream) {
  constexpr int threads = 128;
  launch(join_tile_ends<T>, {divide_up(tiles.count, threads), threads}, stream, tiles,
         Output<T>(product));
}

}  // namespace libspla::core::gpu
