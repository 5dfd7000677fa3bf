"""Causal attention over a local plus strided layout."""

import importlib
import math
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor

from .operands import Random
from .table import OURS, Ratio, Row, Table
from .timing import Work

HEADS, HEAD_SIZE = 16, 64
LOCAL_POSITIONS, STRIDE_IN_BLOCKS = 512, 8
FLEX_TILE = 128
TOLERANCE = 4e-2  # scores and their gradients are rounded to bf16 on the way
PASSES = ("forward", "forward+backward")
RATIOS = [
    Ratio(f"{peer} / ours, {name}", [f"{peer} {name}"], [f"{OURS} {name}"])
    for peer in ("FlexAttention", "dense")
    for name in PASSES
]

Attend = Callable[[Tensor, Tensor, Tensor], Tensor]
Rule = Callable[[Tensor, Tensor], Tensor]  # whether a query sees a key


def local_plus_strided(side: int) -> Rule:
    local_blocks = max(1, LOCAL_POSITIONS // side)

    def sees(query: Tensor, key: Tensor) -> Tensor:
        distance = query // side - key // side
        return (query >= key) & ((distance < local_blocks) | (distance % STRIDE_IN_BLOCKS == 0))

    return sees


class Problem:
    def __init__(self, options: Namespace) -> None:
        random = Random(options.device, 1)
        shape = 1, HEADS, options.sequence, HEAD_SIZE
        self.inputs = [random.normal(torch.bfloat16, *shape) for _ in "qkv"]
        self.gradient = random.normal(torch.bfloat16, *shape)
        self.positions = torch.arange(options.sequence, device=options.device)

    def reference(self, sees: Rule) -> list[Tensor]:
        """The result and its three gradients, in f32."""
        hidden = ~sees(self.positions[:, None], self.positions)
        heads = []
        for head in range(HEADS):
            q, k, v = (dense[0, head].float().requires_grad_() for dense in self.inputs)
            scores = (q @ k.T * HEAD_SIZE**-0.5).masked_fill(hidden, -math.inf)
            out = scores.softmax(1) @ v
            gradients = torch.autograd.grad(out, (q, k, v), self.gradient[0, head].float())
            heads.append([out.detach(), *gradients])
        return [torch.stack(results)[None] for results in zip(*heads, strict=True)]

    @contextmanager
    def work(self, make: Callable[[], Attend], training: bool, backward: bool) -> Iterator[Work]:
        attend = make()
        inputs = [dense.detach().requires_grad_(training) for dense in self.inputs]

        def call() -> list[Tensor]:
            out = attend(*inputs)
            gradients = torch.autograd.grad(out, inputs, self.gradient) if backward else ()
            return [out.detach(), *gradients]

        yield Work(call, in_graph=False)

    def measure(
        self, row: Row, name: str, make: Callable[[], Attend], expected: Sequence[Tensor], how: str
    ) -> None:
        row.measure(f"{name} {PASSES[0]}", self.work(make, True, False), expected[:1], how)
        row.measure(f"{name} {PASSES[1]}", self.work(make, True, True), expected, how)


def libspla_attention(present: Tensor, side: int) -> Attend:
    ours = importlib.import_module("libspla.torch")
    layout = ours.AttentionLayout(present, side)
    return partial(ours.block_sparse_attention, layout=layout, causal=True)


def flex_attention(sees: Rule, positions: Tensor, tile: int, tuned: bool = False) -> Attend:
    flex = importlib.import_module("torch.nn.attention.flex_attention")
    mask = flex.create_block_mask(
        lambda batch, head, query, key: sees(query, key),
        None,
        None,
        len(positions),
        len(positions),
        device=positions.device,
        BLOCK_SIZE=tile,
    )
    mode = "max-autotune-no-cudagraphs" if tuned else None
    tiles = None if tuned or tile == FLEX_TILE else {"BLOCK_M": tile, "BLOCK_N": tile}
    compiled = torch.compile(flex.flex_attention, dynamic=False, fullgraph=True, mode=mode)
    return partial(compiled, block_mask=mask, kernel_options=tiles)


def dense_attention() -> Attend:
    return partial(torch.nn.functional.scaled_dot_product_attention, is_causal=True)


def measure_flex(
    options: Namespace, problem: Problem, row: Row, side: int, expected: Sequence[Tensor]
) -> None:
    flex = partial(flex_attention, local_plus_strided(side), problem.positions)
    torch.compiler.reset()
    problem.measure(row, "FlexAttention", partial(flex, FLEX_TILE), expected, f"tile {FLEX_TILE}")
    if side < FLEX_TILE:
        work = problem.work(partial(flex, side), training=False, backward=False)
        row.measure(f"FlexAttention {PASSES[0]}", work, expected[:1], f"tile {side}")
    if options.tune_flex:
        problem.measure(row, "FlexAttention", partial(flex, side, True), expected, "tuned")


def run(options: Namespace, tables: list[Table]) -> None:
    title = f"Attention, bf16: sequence {options.sequence}, {HEADS} heads of {HEAD_SIZE}, causal"
    tables.append(Table(title, RATIOS))
    problem = Problem(options)
    for side in options.attention_blocks:
        sees, starts = local_plus_strided(side), problem.positions[::side]
        present = sees(starts[:, None], starts)
        density = float(present.float().mean())
        row = tables[-1].add(Row(f"block {side}, {density:.1%}", "all", TOLERANCE, density))
        if "dense" not in options.without:
            problem.measure(row, "dense", dense_attention, problem.reference(torch.ge), "")
        expected = problem.reference(sees)
        problem.measure(row, OURS, partial(libspla_attention, present, side), expected, "")
        if "flex" not in options.without:
            measure_flex(options, problem, row, side, expected)
