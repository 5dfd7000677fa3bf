"""Measurements as they come, and then as Markdown and JSON."""

import statistics
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .timing import Work, measure

OURS = "libspla"  # begins the name of each of our contenders


class Ratio(NamedTuple):
    """The least time among `over`, divided by the greatest among `under`."""

    name: str
    over: Sequence[str]
    under: Sequence[str]
    by_density: bool = False


@dataclass
class Row:
    case: str
    group: str  # the rows that share a geometric mean
    tolerance: float
    density: float = 1.0
    times: dict[str, float] = field(default_factory=dict)
    attempts: list[dict[str, Any]] = field(default_factory=list)

    def measure(
        self,
        contender: str,
        preparation: AbstractContextManager[Work],
        expected: Sequence[Tensor],
        variant: str = "",
    ) -> None:
        """Keeps the contender's best correct time. Only a lost device raises."""
        attempt: dict[str, Any] = {"contender": contender, "variant": variant}
        self.attempts.append(attempt)
        try:
            with preparation as work:
                timing = measure(work, expected)
            outcome = f"{timing.microseconds:9.1f} us  error {timing.error:.1e}  {timing.method}"
            outcome += f"  {work.note}"
            if timing.error <= self.tolerance:
                attempt |= {**timing._asdict(), "note": work.note}
                best = self.times.get(contender, timing.microseconds)
                self.times[contender] = min(best, timing.microseconds)
            else:
                outcome = attempt["failure"] = f"WRONG {outcome}"
        except Exception as error:
            message = " ".join(str(error).split())[:300]
            outcome = attempt["failure"] = f"FAILED {type(error).__name__}: {message}"
        print(f"{self.case:20} {contender + ' ' + variant:42} {outcome}".rstrip(), flush=True)
        if expected[0].is_cuda:
            torch.cuda.synchronize()

    def value_of(self, ratio: Ratio) -> float | None:
        over = [self.times[name] for name in ratio.over if name in self.times]
        if not over or any(name not in self.times for name in ratio.under):
            return None
        scale = self.density if ratio.by_density else 1.0
        return scale * min(over) / max(self.times[name] for name in ratio.under)


def _markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _cell(value: float | None, digits: int) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


@dataclass
class Table:
    title: str
    ratios: Sequence[Ratio]
    rows: list[Row] = field(default_factory=list)

    def add(self, row: Row) -> Row:
        if not self.rows:
            print(f"\n{self.title}", flush=True)
        self.rows.append(row)
        return row

    @property
    def ours_failed(self) -> bool:
        attempts = (attempt for row in self.rows for attempt in row.attempts)
        return any("failure" in a and a["contender"].startswith(OURS) for a in attempts)

    def _summary(self, group: str, ratio: Ratio) -> str:
        """No mean is given over fewer than all of the group's cases."""
        values = [row.value_of(ratio) for row in self.rows if row.group == group]
        known = [value for value in values if value is not None]
        if len(known) < len(values):
            return "-"
        return f"{statistics.geometric_mean(known):.2f} ({min(known):.2f})"

    def markdown(self) -> str:
        names = list(dict.fromkeys(a["contender"] for row in self.rows for a in row.attempts))
        times = [
            [row.case, *(_cell(row.times.get(name), 1) for name in names)] for row in self.rows
        ]
        text = f"### {self.title}\n\n{_markdown(['Microseconds', *names], times)}"
        ratios = [r for r in self.ratios if any(row.value_of(r) for row in self.rows)]
        if not ratios:
            return text
        cells = [[row.case, *(_cell(row.value_of(r), 2) for r in ratios)] for row in self.rows]
        for group in dict.fromkeys(row.group for row in self.rows):
            summaries = (self._summary(group, ratio) for ratio in ratios)
            cells.append([f"{group}: geometric mean (worst)", *summaries])
        return f"{text}\n\n{_markdown(['Ratios', *(ratio.name for ratio in ratios)], cells)}"

    def as_json(self) -> dict[str, Any]:
        rows = [
            {
                "case": row.case,
                "density": row.density,
                "microseconds": row.times,
                "ratios": {ratio.name: row.value_of(ratio) for ratio in self.ratios},
                "attempts": row.attempts,
            }
            for row in self.rows
        ]
        return {"title": self.title, "rows": rows}
