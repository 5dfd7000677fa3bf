"""The three products of a block-sparse layer."""

import importlib
import itertools
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from libspla import _abi

from . import cusparse, ours
from .operands import TOLERANCES, TYPES, Bsr, Random, arranged, offsets_of, poisoned, tiles_of
from .table import OURS, Ratio, Row, Table
from .timing import Work

AXES = ("first", "last")  # where the features are
PRODUCTS = ("forward", "dx", "dw")  # dx is the input's gradient, and dw the weights'
SPARSE_PEERS = ("Blocked-ELL", "cuSPARSE BSR", "torch BSR")

RATIOS = [
    ratio
    for axis in AXES
    for forward, dense in [(f"{OURS} forward {axis}", f"dense forward {axis}")]
    for ratio in (
        Ratio(f"best sparse peer / forward {axis}", SPARSE_PEERS, [forward]),
        Ratio(f"share of dense rate {axis}", [dense], [forward], by_density=True),
        Ratio(f"dense / finite {axis}", [dense], [f"{forward} finite", f"{OURS} dx {axis} finite"]),
        Ratio(f"forward / dx {axis}", [forward], [f"{OURS} dx {axis}"]),
        Ratio(f"forward / dw {axis}", [forward], [f"{OURS} dw {axis}"]),
    )
]
EXAMPLE_RATIOS = [
    Ratio(
        f"dense / {product} {axis}{option}",
        [f"dense {product} {axis}"],
        [f"{OURS} {product} {axis}{option}"],
    )
    for option, product, axis in itertools.product(("", " finite"), PRODUCTS, AXES)
]


@contextmanager
def dense_product(left: Tensor, right: Tensor, by_column: bool, tf32: bool) -> Iterator[Work]:
    out = poisoned(left.new_empty(len(left), right.shape[1]), by_column)
    factors, target = ((right.T, left.T), out.T) if by_column else ((left, right), out)

    def call() -> list[Tensor]:
        torch.mm(*factors, out=target)
        return [out]

    torch.set_float32_matmul_precision("high" if tf32 else "highest")
    try:
        yield Work(call)
    finally:
        torch.set_float32_matmul_precision("highest")


@contextmanager
def torch_bsr(A: Bsr, x: Tensor, through_triton: bool) -> Iterator[Work]:
    matrix = torch.sparse_bsr_tensor(A.offsets, A.columns, A.values, (A.size, A.size))
    if through_triton:
        multiply = importlib.import_module("torch.sparse._triton_ops").bsr_dense_mm
        out = poisoned(x)
        yield Work(lambda: [multiply(matrix, x, out=out)], in_graph=False)
    else:
        yield Work(lambda: [matrix @ x], in_graph=False)


def as_blocked_ell(masked: Tensor, present: Tensor) -> cusparse.BlockedEll:
    """Short block rows are padded with absent blocks, which hold zeros."""
    longest = int(present.sum(1).max())
    columns = present.float().topk(longest).indices.sort().values
    rows = torch.arange(len(present), device=present.device)[:, None]
    tiles = tiles_of(masked, len(masked) // len(present))[rows, columns]
    values = tiles.transpose(1, 2).reshape(len(masked), -1)
    return cusparse.BlockedEll(columns.int().contiguous(), values.contiguous())


class Layer:
    """Full weights, an input and an output's gradient, which all layouts of blocks share."""

    def __init__(self, options: Namespace, type_name: str, features: int, batch: int) -> None:
        self.options, self.type_name = options, type_name
        random, dtype = Random(options.device, 1), TYPES[type_name]
        self.weights = random.normal(dtype, features, features)
        self.x, self.dy = (random.normal(dtype, features, batch) for _ in range(2))
        self.of_full_weights = self.expected(self.weights)
        self.of_full_weights["dw"] = self.dy.float() @ self.x.float().T

    def expected(self, weights: Tensor) -> dict[str, Tensor]:
        wide = weights.float()
        return {"forward": wide @ self.x.float(), "dx": wide.T @ self.dy.float()}

    def draw_blocks(self, side: int, percent: int, independent: bool) -> Tensor:
        count, left_over = divmod(len(self.weights), side)
        if left_over:
            raise ValueError(f"--features is not a multiple of the block {side}")
        draws = Random(self.options.device, side * 1000 + percent).uniform(count, count)
        if independent:
            return draws < percent / 100
        return draws.argsort() < max(1, round(count * percent / 100))

    def measure(
        self, table: Table, side: int, percent: int, independent: bool, sparse_peers: bool
    ) -> None:
        present = self.draw_blocks(side, percent, independent)
        masked = self.weights.clone()
        tiles = tiles_of(masked, side)
        tiles.mul_(present[..., None, None])
        columns = present.nonzero()[:, 1].int().contiguous()
        A = Bsr(offsets_of(present), columns, tiles[present].contiguous())
        expected = self.expected(masked)
        expected["dw"] = tiles_of(self.of_full_weights["dw"], side)[present]

        group = "blocks from 16" if side >= 16 else "blocks below 16"
        density = len(columns) / present.numel()
        row = table.add(
            Row(f"block {side}, {percent}%", group, TOLERANCES[self.type_name], density)
        )
        if sparse_peers and "cusparse" not in self.options.without:
            self.measure_cusparse(row, A, as_blocked_ell(masked, present), expected["forward"])
        if sparse_peers and "torch" not in self.options.without and side >= 16:
            for variant in ("@", "bsr_dense_mm"):
                work = torch_bsr(A, self.x, through_triton=variant != "@")
                row.measure("torch BSR", work, [expected["forward"]], variant)
        for axis in AXES:
            x, dy = (arranged(dense, axis == "last") for dense in (self.x, self.dy))
            if "dense" not in self.options.without:
                self.measure_dense(row, axis, x, dy)
            self.measure_ours(row, axis, A, x, dy, expected)

    def measure_cusparse(self, row: Row, A: Bsr, ell: cusparse.BlockedEll, out: Tensor) -> None:
        for x_by_column, out_by_column in itertools.product((False, True), repeat=2):
            orders = cusparse.Orders(x=x_by_column, out=out_by_column)
            row.measure(
                "Blocked-ELL", cusparse.blocked_ell(ell, self.x, orders), [out], str(orders)
            )
            row.measure("cuSPARSE BSR", cusparse.bsr(A, self.x, orders), [out], str(orders))

    def measure_dense(self, row: Row, axis: str, x: Tensor, dy: Tensor) -> None:
        factors = {"forward": (self.weights, x), "dx": (self.weights.T, dy), "dw": (dy, x.T)}
        for product, (left, right) in factors.items():
            by_column = axis == "last" and product != "dw"
            work = dense_product(left, right, by_column, self.type_name == "tf32")
            row.measure(f"dense {product} {axis}", work, [self.of_full_weights[product]])

    def measure_ours(
        self, row: Row, axis: str, A: Bsr, x: Tensor, dy: Tensor, expected: dict[str, Tensor]
    ) -> None:
        flags = _abi.SPLA_OPTION_TF32 if self.type_name == "tf32" else 0
        for option, flag in (("", 0), (" finite", _abi.SPLA_OPTION_FINITE_INPUTS)):
            for product, dense in (("forward", x), ("dx", dy)):
                work = ours.multiply(
                    A, dense, product == "dx", flags=flags | flag, values=_abi.SPLA_VALUES_EXTERNAL
                )
                row.measure(f"{OURS} {product} {axis}{option}", work, [expected[product]])
        row.measure(f"{OURS} dw {axis}", ours.sample(A, dy, x.T, flags), [expected["dw"]])


def run(options: Namespace, tables: list[Table]) -> None:
    size, batch = options.features, options.batch
    blocks = "independent blocks" if options.independent else "block rows of one length"
    for name in options.types:
        tables.append(Table(f"Layer, {name}: {size} x {size}, batch {batch}, {blocks}", RATIOS))
        layer = Layer(options, name, size, batch)
        for side, percent in itertools.product(options.blocks, options.densities):
            layer.measure(tables[-1], side, percent, options.independent, name == "bf16")


def run_example(options: Namespace, tables: list[Table]) -> None:
    for name in options.types:
        title = f"openai/blocksparse's example, {name}: 4096 x 4096, batch 64"
        tables.append(Table(title, EXAMPLE_RATIOS))
        layer = Layer(options, name, 4096, 64)
        layer.measure(tables[-1], 32, 50, independent=True, sparse_peers=False)
