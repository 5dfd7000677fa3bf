"""Times libspla's CPU products beside MKL, Eigen and SciPy, in turns and with equal threads.

    cmake --build build-native --target cpu_contenders
    python3 bench/cpu/compare.py --build build-native matrices/*.mtx.gz

It needs NumPy and SciPy. MKL takes part if pip's `mkl` is installed, or MKL_RT names libmkl_rt.
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from contenders import Contenders, Product

PEERS = ("mkl", "eigen", "scipy")
TYPES = {"f64": np.float64, "f32": np.float32}
TURN_SECONDS = 0.02
PAUSE_SECONDS = 0.01  # for the workers of the contender before to fall asleep


class Problem:
    """Operands, and the product's first and last columns in a wider type, with their tolerance."""

    def __init__(self, matrix: Any, width: int) -> None:
        random = np.random.default_rng(1)
        self.matrix = matrix
        self.x = random.standard_normal((matrix.shape[1], width), dtype=matrix.dtype)
        self.y = np.empty((matrix.shape[0], width), matrix.dtype)
        self.columns = sorted({0, width - 1})
        wide = matrix.astype(np.longdouble if matrix.dtype == np.float64 else np.float64)
        chosen = self.x[:, self.columns].astype(wide.dtype)
        self.exact = wide @ chosen
        roundings = np.diff(matrix.indptr)[:, None] + 1
        self.tolerance = roundings * np.finfo(matrix.dtype).eps * (abs(wide) @ abs(chosen))

    def check(self, method: str, contender: Product) -> None:
        self.y.fill(12345)  # finite, since a peer may scale y by zero
        y = contender.multiply(1)
        if not np.all(abs(y[:, self.columns] - self.exact) <= self.tolerance):
            raise SystemExit(f"{method} gave a wrong result")


def seconds_for(contender: Product, calls: int) -> float:
    start = time.perf_counter()
    contender.multiply(calls)
    return (time.perf_counter() - start) / calls


def measure(
    contenders: Contenders, problem: Problem, methods: list[str], threads: int, turns: int
) -> dict[str, Any]:
    """Each method's median time, and the quicker of two plannings."""
    matrix, x, y = problem.matrix, problem.x, problem.y
    products: dict[str, Product] = {}
    calls: dict[str, int] = {}
    results: dict[str, Any] = {}
    for method in methods:
        plan_times = []
        for _ in range(2):
            products.pop(method, None)
            time.sleep(PAUSE_SECONDS)
            start = time.perf_counter()
            products[method] = contenders.prepare(method, matrix, x, y, threads)
            plan_times.append(time.perf_counter() - start)
        problem.check(method, products[method])
        calls[method] = max(1, round(TURN_SECONDS / seconds_for(products[method], 1)))
        results[method] = {"plan_seconds": min(plan_times), "detail": products[method].description}
    samples = defaultdict(list)
    for _, method in product(range(turns), methods):
        time.sleep(PAUSE_SECONDS)
        if calls[method] > 1:
            products[method].multiply(1)  # refills the caches
        samples[method].append(seconds_for(products[method], calls[method]))
    for method, result in results.items():
        result["seconds"] = statistics.median(samples[method])
    return results


def measure_each_count(
    contenders: Contenders, problem: Problem, options: argparse.Namespace
) -> Iterator[tuple[int, dict[str, Any]]]:
    """SciPy has one thread and takes most of the time, so it runs beside the first count alone."""
    scipy: dict[str, Any] = {}
    for threads in options.threads:
        methods = [method for method in options.methods if method not in scipy]
        results = measure(contenders, problem, methods, threads, options.turns) | scipy
        scipy = {method: result for method, result in results.items() if method == "scipy"}
        yield threads, results


def cases(contenders: Contenders, options: argparse.Namespace) -> Iterator[tuple[str, str, Any]]:
    if "generated" in options.sets:
        for name in options.generated or filter(None, contenders.generator_names()):
            yield "generated", name, contenders.generate(name, options.entries)
    for kind, path in product(("tiled", "real"), options.files):
        if kind not in options.sets:
            continue
        try:
            matrix = contenders.read(path, options.entries if kind == "tiled" else 0)
        except RuntimeError as error:
            print(f"{path} is left out: {error}", file=sys.stderr)
            continue
        yield kind, path.name.split(".mtx")[0], matrix


def ratios(methods: dict[str, Any], ours: str) -> dict[str, float]:
    seconds = methods[ours]["seconds"]
    over = {peer: methods[peer]["seconds"] / seconds for peer in PEERS if peer in methods}
    return {**over, "plan": methods[ours]["plan_seconds"] / seconds}


def print_case(record: dict[str, Any], verbose: bool) -> None:
    methods = record["methods"]
    times = "  ".join(f"{name} {own['seconds'] * 1e6:8.1f}" for name, own in methods.items())
    ours = next(name for name in methods if name not in PEERS)
    over = "  ".join(f"{name} {ratio:5.2f}" for name, ratio in ratios(methods, ours).items())
    print("{set:9} {case:17} {type} {width:3} {threads:2} |".format(**record), times, "|", over)
    if verbose:
        print("   ", methods[ours]["detail"])


def print_summary(records: list[dict[str, Any]]) -> None:
    print("\nset type columns threads format: geometric mean (worst) over each peer; planning")
    groups = defaultdict(list)
    for record in records:
        for ours in [name for name in record["methods"] if name not in PEERS]:
            key = "{set} {type} {width} {threads} ".format(**record) + ours
            groups[key].append(ratios(record["methods"], ours))
    for key, group in groups.items():
        figures = {name: [case[name] for case in group] for name in group[0]}
        plans = figures.pop("plan")
        over = "  ".join(
            f"{peer} {statistics.geometric_mean(own):.2f}x ({min(own):.2f}x)"
            for peer, own in figures.items()
        )
        print(f"{key}: {over}; {min(plans):.0f} to {max(plans):.0f} products")


def parse_options() -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return text.split(",")

    def numbers(text: str) -> list[int]:
        return [int(part) for part in names(text)]

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, help="for the tiled and real sets")
    parser.add_argument("--build", type=Path, default=Path("build-native"))
    parser.add_argument("--sets", type=names, default=["generated", "tiled", "real"])
    parser.add_argument("--generated", type=names, help="a part of the generated set")
    parser.add_argument("--entries", type=int, default=25_000_000)
    parser.add_argument("--types", type=names, default=list(TYPES))
    parser.add_argument("--columns", type=numbers, default=[1])
    parser.add_argument("--threads", type=numbers, default=[1, 2])
    parser.add_argument("--formats", type=names, default=["auto"], help="of auto, csr, packeted")
    parser.add_argument("--peers", type=names, default=list(PEERS), help="or none")
    parser.add_argument("--turns", type=int, default=7)
    parser.add_argument("--verbose", action="store_true", help="show each plan's reason")
    parser.add_argument("--json", type=Path, help="also write the times to this file")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    contenders = Contenders(options.build)
    peers = [peer for peer in PEERS if peer in options.peers]
    if "mkl" in peers and not contenders.has_mkl:
        print("MKL is left out: install pip's mkl, or set MKL_RT", file=sys.stderr)
        peers.remove("mkl")
    options.methods = [*options.formats, *peers]
    print("set, matrix, type, columns, threads | microseconds | over each peer; plan, in products")
    records = []
    for kind, name, matrix in cases(contenders, options):
        for type_name, width in product(options.types, options.columns):
            problem = Problem(matrix.astype(TYPES[type_name], copy=False), width)
            case = {"set": kind, "case": name, "type": type_name, "entries": matrix.nnz}
            for threads, methods in measure_each_count(contenders, problem, options):
                records.append({**case, "width": width, "threads": threads, "methods": methods})
                print_case(records[-1], options.verbose)
                sys.stdout.flush()
            del problem  # before the next one's gigabytes
    print_summary(records)
    if options.json:
        options.json.write_text(json.dumps(records, indent=1))


if __name__ == "__main__":
    main()
