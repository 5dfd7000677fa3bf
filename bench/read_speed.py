"""Prints the time and memory that spla_matrix_read and scipy.io.mmread take for generated files.

The readers take turns, each time in a fresh process, with the file in the page cache. Times are
medians. Memory is the largest rise in resident memory, over the bytes of the COO matrix returned.
Needs SciPy 1.15 or later and threadpoolctl.
"""

import argparse
import hashlib
import importlib
import multiprocessing
import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.io
import scipy.sparse

import libspla
from libspla import _abi
from libspla._library import check, created, lib, sized

ORDER = 2_000_000


class Kind(NamedTuple):
    name: str
    line_bytes: float
    field: str = "real"
    symmetry: str = "general"
    digits: int | None = 17  # None: two decimals


KINDS = (
    Kind("17 digits", 38.4),
    Kind("short values", 22.3, digits=None),
    Kind("pattern", 14.9, field="pattern"),
    Kind("symmetric", 38.4, symmetry="symmetric"),
)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory: float


def generate(path: Path, kind: Kind, megabytes: float) -> None:
    """Distinct random positions, column by column as in the SuiteSparse collection."""
    random = np.random.default_rng(1)
    lower_only = kind.symmetry != "general"
    count = int(megabytes * 1e6 / kind.line_bytes) * (2 if lower_only else 1)
    positions = np.cumsum(random.integers(1, 2 * ORDER**2 // count, count))
    columns, rows = np.divmod(positions, ORDER)
    kept = columns <= (rows if lower_only else ORDER - 1)
    values = random.standard_normal(np.count_nonzero(kept))
    if kind.digits is None:
        values = values.round(2)
    matrix = scipy.sparse.coo_array((values, (rows[kept], columns[kept])), shape=(ORDER, ORDER))
    scipy.io.mmwrite(path, matrix, field=kind.field, precision=kind.digits, symmetry=kind.symmetry)


def fingerprint(matrix: Any) -> bytes:
    csr = matrix.tocsr()
    csr.sort_indices()
    digest = hashlib.sha256(repr(csr.shape).encode())
    for array, dtype in ((csr.indptr, "i8"), (csr.indices, "i8"), (csr.data, "f8")):
        digest.update(array.astype(dtype))
    return digest.digest()


def system_field(file: str, name: str) -> str:
    found = re.search(rf"^{name}\s*:\s*(.*)", Path(file).read_text(), re.MULTILINE)
    return found[1] if found else "unknown"


def resident_bytes(name: str) -> int:
    return int(system_field("/proc/self/status", name).removesuffix("kB")) * 1024


def measure(read: Callable[[], Any], bytes_of: Callable[[Any], int]) -> Cost:
    before = resident_bytes("VmRSS")
    start, cpu_start = time.perf_counter(), time.process_time()
    matrix = read()
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    return Cost(seconds, cpu_seconds, (resident_bytes("VmHWM") - before) / bytes_of(matrix))


def libspla_cost(path: Path, threads: int) -> Cost:
    def bytes_of(matrix: int) -> int:
        info = sized(_abi.spla_matrix_info)
        check(lib.spla_matrix_get_info(matrix, info))
        return int(info.bytes)

    context = created(lib.spla_context_create, sized(_abi.spla_context_options, threads=threads))
    return measure(partial(created, lib.spla_matrix_read, context, bytes(path), None), bytes_of)


def scipy_cost(path: Path, threads: int) -> Cost:
    scipy.io.mminfo(path)  # Loads the reader, which threadpoolctl cannot limit before.
    pools = importlib.import_module("threadpoolctl").ThreadpoolController()
    reader = pools.select(internal_api="scipy_mmio")
    if len(reader) == 0:
        raise RuntimeError("threadpoolctl does not find SciPy's reader; upgrade both")
    with reader.limit(limits=threads):
        return measure(
            partial(scipy.io.mmread, path, spmatrix=False),
            lambda matrix: int(matrix.row.nbytes + matrix.col.nbytes + matrix.data.nbytes),
        )


def in_fresh_process(cost: Callable[[Path, int], Cost], path: Path, threads: int) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(cost, path, threads).result()


def summary(costs: tuple[Cost, ...]) -> Cost:
    seconds, cpu_seconds, memory = zip(*costs, strict=True)
    return Cost(statistics.median(seconds), statistics.median(cpu_seconds), max(memory))


def compare(path: Path, threads: int, repeats: int) -> str:
    turns = [
        [in_fresh_process(cost, path, threads) for cost in (libspla_cost, scipy_cost)]
        for _ in range(repeats)
    ]
    ours, theirs = map(summary, zip(*turns, strict=True))
    speedups = [peer.seconds / own.seconds for own, peer in turns]
    return (
        f"{ours.seconds:.2f} ({ours.cpu_seconds:.2f}) | "
        f"{theirs.seconds:.2f} ({theirs.cpu_seconds:.2f}) | "
        f"{theirs.seconds / ours.seconds:.2f} ({min(speedups):.2f} to {max(speedups):.2f}) | "
        f"{ours.memory:.2f} | {theirs.memory:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=500, help="of each file, roughly")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()

    processor = system_field("/proc/cpuinfo", "model name")
    print(f"{processor}, SciPy {scipy.__version__}, load average {os.getloadavg()[0]:.1f}\n")
    print(
        "| File | MB | Threads | libspla, s (CPU s) | SciPy, s (CPU s) | Speed-up (range) "
        "| libspla's memory | SciPy's memory |"
    )
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "matrix.mtx")
        for kind in KINDS:
            generate(path, kind, options.megabytes)
            ours = fingerprint(libspla.read(path).to_scipy())
            if ours != fingerprint(scipy.io.mmread(path, spmatrix=False)):
                raise SystemExit(f"{kind.name}: libspla and SciPy read different matrices")
            for threads in options.threads:
                figures = compare(path, threads, options.repeats)
                megabytes = path.stat().st_size / 1e6
                print(f"| {kind.name} | {megabytes:.0f} | {threads} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
