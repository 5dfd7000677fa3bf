"""Products of a finite-element matrix with small blocks."""

import itertools
from argparse import Namespace

import torch
from torch import Tensor

from libspla import _abi

from . import cusparse, ours
from .operands import TOLERANCES, TYPES, Bsr, Random, offsets_of
from .table import OURS, Ratio, Row, Table

FORMATS = {
    "auto": _abi.SPLA_FORMAT_AUTO,
    "bsr": _abi.SPLA_FORMAT_BSR,
    "packeted": _abi.SPLA_FORMAT_PACKETED,
}
PEERS = ("cuSPARSE legacy", "cuSPARSE generic")
RATIOS = [Ratio(f"best cuSPARSE / {name}", PEERS, [f"{OURS} {name}"]) for name in FORMATS]
BLOCKS_AT_ONCE = 1 << 18  # bounds the reference's memory


def stencil27(grid: int, device: str) -> tuple[Tensor, Tensor]:
    """CSR offsets and columns."""
    line, step = torch.arange(grid, device=device), torch.arange(-1, 2, device=device)
    points = torch.cartesian_prod(line, line, line)[:, None] + torch.cartesian_prod(*[step] * 3)
    inside = ((points >= 0) & (points < grid)).all(2)
    nodes = (points[..., 0] * grid + points[..., 1]) * grid + points[..., 2]
    return offsets_of(inside), nodes[inside].int()


def reference(A: Bsr, x: Tensor) -> Tensor:
    by_node = x.double().unflatten(0, (-1, A.side))
    sums = torch.zeros_like(by_node)
    rows = torch.repeat_interleave(A.offsets.diff().long())
    parts = (array.split(BLOCKS_AT_ONCE) for array in (rows, A.columns.long(), A.values))
    for row, column, values in zip(*parts, strict=True):
        sums.index_add_(0, row, (values.double()[..., None] * by_node[column][:, None]).sum(2))
    return sums.flatten(0, 1)


def measure_cusparse(row: Row, A: Bsr, x: Tensor, expected: Tensor) -> None:
    dense_orders = (False,) if x.shape[1] == 1 else (False, True)
    for flags in itertools.product((False, True), dense_orders, dense_orders):
        orders = cusparse.Orders(*flags)
        if orders.out == dense_orders[-1]:
            row.measure(PEERS[0], cusparse.legacy_bsr(A, x, orders), [expected], str(orders))
        row.measure(PEERS[1], cusparse.bsr(A, x, orders), [expected], str(orders))


def run(options: Namespace, tables: list[Table]) -> None:
    table = Table(f"Small blocks: 27 points on {options.grid}^3 nodes", RATIOS)
    tables.append(table)
    offsets, columns = stencil27(options.grid, options.device)
    for name, side in itertools.product(options.small_types, options.small_blocks):
        random = Random(options.device, side)
        A = Bsr(offsets, columns, random.normal(TYPES[name], len(columns), side, side))
        for width in options.columns:
            x = random.normal(TYPES[name], A.size, width)
            expected = reference(A, x)
            group = f"{name}, width {width}"
            row = table.add(Row(f"{group}, {side}x{side}", group, TOLERANCES[name]))
            if "cusparse" not in options.without:
                measure_cusparse(row, A, x, expected)
            for label, number in FORMATS.items():
                row.measure(f"{OURS} {label}", ours.multiply(A, x, format=number), [expected])
