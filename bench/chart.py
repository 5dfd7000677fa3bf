"""Draws libspla's speed over best cuSPARSE as SVG, from the output of `spla bench --json`."""

import argparse
import json
import math
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

COLOURS = {"f64": "#2a7fd4", "f32": "#e06c00"}
PRODUCTS = {"spmv": "SpMV", "spmm": "SpMM", "sddmm": "SDDMM"}
GREY = "#848d97"
WIDTH, LEFT, RIGHT, TOP = 760, 170, 700, 72
BAR = 10
ROW = BAR * len(COLOURS) + 6

# For each matrix and type. None stands for a result that was wrong, or had no peer.
Ratios = dict[str, dict[str, float | None]]


@dataclass
class Runs:
    devices: set[str] = field(default_factory=set)
    peers: set[str] = field(default_factory=set)
    products: set[str] = field(default_factory=set)
    sets: dict[str, Ratios] = field(default_factory=dict)

    def read(self, path: Path, method: str) -> None:
        report = json.loads(path.read_text())
        self.devices.add(report["run"]["device"])
        self.peers.add(report["run"]["peers"] or "")
        for result in report["results"]:
            if result["method"] == method and result["type"] in COLOURS:
                name = result["set"] + (", transposed" if result["transpose"] else "")
                self.products.add(PRODUCTS[result.get("product", "spmv")])
                if "product" in result:
                    name += ", {product} with {dense_columns} {layout} columns".format(**result)
                ratios = self.sets.setdefault(name, {}).setdefault(result["case"], {})
                ratios[result["type"]] = result.get("versus_best")

    def all_ratios(self) -> list[float]:
        rows = (row for ratios in self.sets.values() for row in ratios.values())
        return [ratio for row in rows for ratio in row.values() if ratio]


def geometric_means(ratios: Ratios) -> dict[str, float | None]:
    """As in the summary of a run, there is no mean of the survivors."""
    means: dict[str, float | None] = {}
    for kind in COLOURS:
        if any(kind in row for row in ratios.values()):
            known = [ratio for row in ratios.values() if (ratio := row.get(kind))]
            means[kind] = statistics.geometric_mean(known) if len(known) == len(ratios) else None
    return means


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f"<text x='{x:.1f}' y='{y:.1f}' {style}>{escape(words)}</text>"


def box(x: float, y: float, width: float, height: float, style: str) -> str:
    return f"<rect x='{x:.1f}' y='{y:.1f}' width='{width:.1f}' height='{height:.1f}' {style}/>"


class Scale:
    """Logarithmic, so that twice as fast and twice as slow are equally far from 1x."""

    def __init__(self, ratios: list[float]) -> None:
        self.low = min(0.9, *ratios) / 1.15
        self.high = max(2.0, *ratios)

    def x(self, ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(ratio / self.low, self.high / self.low)

    def ticks(self) -> list[float]:
        candidates = [0.01, 0.1, 0.25, 0.5, 0.8, 1, 1.25, 1.5, 2, 3, 4, 6, 10, 100]
        return [tick for tick in candidates if self.low <= tick <= self.high]


def draw_row(y: float, row: dict[str, float | None], scale: Scale, style: str) -> Iterator[str]:
    one = scale.x(1)
    for kind, ratio in row.items():
        top = y + BAR * list(COLOURS).index(kind)
        end = scale.x(ratio or 1)
        yield box(min(one, end), top, abs(end - one), BAR - 1, f"fill='{COLOURS[kind]}'")
        label = f"{ratio:.2f}x" if ratio else f"no figure in {kind}"
        yield text(max(one, end) + 4, top + BAR - 2, label, f"font-size='9' {style}")


def draw_set(y: float, name: str, ratios: Ratios, scale: Scale) -> Iterator[str]:
    bold = "font-weight='bold'"
    yield text(16, y, name.capitalize(), f"font-size='14' {bold}")
    rows = [(case, row, "") for case, row in ratios.items()]
    rows.append(("geometric mean", geometric_means(ratios), bold))
    for tick in scale.ticks():
        yield text(scale.x(tick), y + 14, f"{tick:g}x", "text-anchor='middle' font-size='11'")
        line = "" if tick == 1 else f"fill='{GREY}' opacity='.3'"
        yield box(scale.x(tick) - 0.5, y + 19, 1, ROW * len(rows) + 4, line)
    for index, (case, row, style) in enumerate(rows):
        top = y + 24 + ROW * index
        yield text(LEFT - 8, top + BAR + 3, case, f"text-anchor='end' {style}")
        yield from draw_row(top, row, scale, style)


def draw(runs: Runs, method: str) -> str:
    title = f"{' and '.join(sorted(runs.products))} on {', '.join(runs.devices)}"
    peers = ", ".join(sorted(runs.peers - {""}))
    body = [
        text(16, 26, title, "font-size='16' font-weight='bold'"),
        text(16, 46, f"Speed of libspla ({method}) over the best algorithm of {peers}"),
    ]
    for index, (kind, colour) in enumerate(COLOURS.items()):
        x = RIGHT - 70 + 60 * index
        body += [box(x, 36, 12, 12, f"fill='{colour}'"), text(x + 17, 46, kind)]
    scale = Scale(runs.all_ratios())
    height = TOP
    for name, ratios in runs.sets.items():
        body += draw_set(height + 10, name, ratios, scale)
        height += ROW * (len(ratios) + 1) + 52
    # A background of its own keeps it readable on any page.
    head = [
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' "
        f"viewBox='0 0 {WIDTH} {height}' font-family='sans-serif' font-size='12' fill='#1f2328'>",
        f"<title>{escape(title)}</title>",
        "<style>@media (prefers-color-scheme: dark) "
        "{ svg { fill: #e6edf3 } .page { fill: #0d1117 } }</style>",
        box(0, 0, WIDTH, height, "class='page' fill='#fff'"),
    ]
    return "\n".join([*head, *body, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="a later result replaces an earlier")
    parser.add_argument("--method", default="auto", help="the format to draw (default: auto)")
    parser.add_argument("-o", "--output", type=Path, help="default: standard output")
    arguments = parser.parse_args()

    runs = Runs()
    for path in arguments.files:
        try:
            runs.read(path, arguments.method)
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"{path} is not the output of 'spla bench --json': {error}")
    if len(runs.devices) > 1:
        parser.error(f"the runs are from different devices: {', '.join(sorted(runs.devices))}")
    if not runs.all_ratios():
        parser.error(f"no result compares '{arguments.method}' with cuSPARSE in f64 or f32")
    chart = draw(runs, arguments.method)
    if arguments.output:
        arguments.output.write_text(chart)
    else:
        sys.stdout.write(chart)


if __name__ == "__main__":
    main()
