"""Times libspla's block-sparse products beside cuSPARSE, cuBLAS and PyTorch.

From the repository's root, with PyTorch installed:

    export PYTHONPATH=python SPLA_LIBRARY=build-native/libspla.so
    python -m bench.blocks --json blocks.json          # layer, example and spmv
    python -m bench.blocks attention                   # apart, since FlexAttention compiles slowly
    python -m bench.blocks layer --blocks 32 128 --densities 50 --without cusparse torch
    python -m bench.blocks layer --types f16 f32 tf32 --independent
    python -m bench.blocks spmv --small-blocks 2 3 4 5 6 --small-types f32 f64 --columns 1 8 32

The parts:

layer      8192 x 8192 weights times a batch of 4096. Every block row has the same number of blocks,
           at random columns, so that Blocked-ELL needs no padding. Our plans are `auto`, with
           external values and the batch as `dense_columns`. The dense peer multiplies full random
           weights. A sparse peer's time is its best over the layouts and entry points that work.
example    openai/blocksparse's own: 4096 x 4096, blocks of 32, each present with probability 1/2,
           and a batch of 64. Replays find most of these weights, dense or sparse, in the L2 cache.
spmv       `elasticity`: 27 points on a 64^3 grid, a block for each pair of nodes, normal values.
           Our plans have fixed values, and our dense operands are row-major.
attention  Causal, over 8192 positions and 16 heads of 64. A block of queries sees the last 512
           positions' blocks and every eighth block before its own. FlexAttention's default backward
           kernel needs tiles of 128, so for blocks of 64 it masks inside those, unless --tune-flex
           lets it search for another kernel. Dense attention sees all earlier positions.

The method: data is made on the device from fixed seeds. Each result is compared with a dense f32
product (f64 sums for spmv), and a wrong one has no time in the tables. A time is the median of 7
replays of a CUDA graph that holds about 2 ms of calls. PyTorch's BSR products and all attention are
instead timed by events around plain calls, queued behind a waiting kernel so that the host's time
does not count. A call that takes over 10 ms is timed once. The GPU rests for 0.1 s before each
contender, so that none pays for the power that the one before it drew. In a table of ratios, more
is better for libspla. The exit status is 1 if one of libspla's own products fails.
"""
