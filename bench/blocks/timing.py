"""Checks and times one way to compute a result."""

import math
import statistics
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

REPLAYS = 7
REPLAY_SECONDS = 2e-3
MOST_CALLS = 100
LONG_CALL_SECONDS = 10e-3
REST_SECONDS = 0.1  # the GPU lowers its clock for a while after heavy work
WAITING_CYCLES_A_SECOND = 3e9  # above any GPU's clock, so that a wait is never too short

Call = Callable[[], Sequence[Tensor]]


class Work(NamedTuple):
    call: Call
    note: str = ""
    in_graph: bool = True  # each call must then return the same tensors


class Timing(NamedTuple):
    microseconds: float
    error: float
    method: str


def error_of(result: Tensor, expected: Tensor) -> float:
    """Relative, in the worse of two norms."""
    difference = result.detach().to(expected.dtype) - expected
    largest = float(difference.abs().max() / expected.abs().max())
    return max(largest, float(difference.norm() / expected.norm())) if largest >= 0 else math.inf


def _host_seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def _device_seconds(run: Callable[[], object], wait: float) -> float:
    """The GPU first idles for `wait` seconds, in which the host queues the work."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.cuda._sleep(int(wait * WAITING_CYCLES_A_SECOND))
    start.record()
    run()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3


def _captured(run: Callable[[], object]) -> Callable[[], object] | None:
    graph = torch.cuda.CUDAGraph()
    try:
        graph.capture_begin()
        try:
            run()
        finally:
            graph.capture_end()
    except RuntimeError:
        return None
    return lambda: graph.replay()


def _seconds_on_gpu(work: Work, results: Sequence[Tensor]) -> tuple[float, str]:
    torch.cuda.synchronize()
    time.sleep(REST_SECONDS)
    queueing = _host_seconds(work.call)
    estimate = _device_seconds(work.call, min(queueing, LONG_CALL_SECONDS))
    if estimate > LONG_CALL_SECONDS:
        return estimate, "one call"
    calls = min(MOST_CALLS, math.ceil(REPLAY_SECONDS / estimate))

    def run() -> None:
        for _ in range(calls):
            work.call()

    replay = _captured(run) if work.in_graph else None
    if replay is None:
        times = [_device_seconds(run, queueing * calls) for _ in range(REPLAYS)]
        return statistics.median(times) / calls, "events"
    replay()
    for result in results:
        result.fill_(math.nan)
    times = [_device_seconds(replay, 50e-6) for _ in range(REPLAYS)]
    return statistics.median(times) / calls, "graph"


def measure(work: Work, expected: Sequence[Tensor]) -> Timing:
    results = work.call()
    if expected[0].is_cuda:
        seconds, method = _seconds_on_gpu(work, results)
    else:
        seconds, method = statistics.median(_host_seconds(work.call) for _ in range(3)), "clock"
    error = max(error_of(*pair) for pair in zip(results, expected, strict=True))
    return Timing(seconds * 1e6, error, method)
