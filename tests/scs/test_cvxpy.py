"""libspla.cvxpy.SCS as a CVXPY user meets it. The oracle is Clarabel, which CVXPY brings."""

import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import gpu_problem, need

import libspla
from libspla.cvxpy import _series

cp = need("cvxpy")
SCS = libspla.cvxpy.SCS


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def linear():
    x, A = cp.Variable(12), normal(5, 12)
    return cp.Problem(cp.Minimize(np.arange(1, 13) @ x), [A @ x == A.sum(1), x >= 0])


def quadratic():
    x, F = cp.Variable(10), normal(14, 10)
    objective = cp.quad_form(x, F.T @ F) + 9 * normal(10) @ x + 3
    return cp.Problem(cp.Minimize(objective), [cp.sum(x) == 1, x >= -0.1])


def unconstrained():
    x, F = cp.Variable(4), normal(9, 4)
    return cp.Problem(cp.Minimize(cp.quad_form(x, F.T @ F) + normal(4) @ x))


def second_order():
    x = cp.Variable(6)
    cone = cp.norm(normal(8, 6) @ x - normal(8, seed=1)) <= 4
    return cp.Problem(cp.Maximize(normal(6, seed=2) @ x), [cone, x[0] <= 0])


def semidefinite():
    X, C = cp.Variable((5, 5), symmetric=True), normal(5, 5)
    return cp.Problem(cp.Minimize(cp.trace((C + C.T) @ X)), [X >> 0, cp.diag(X) == 1])


def exponential():
    x = cp.Variable(7)
    return cp.Problem(cp.Maximize(cp.sum(cp.entr(x))), [cp.sum(x) == 1, np.arange(7) @ x <= 2])


def power():
    x = cp.Variable(3)
    cone = cp.PowCone3D(x[0], x[1], x[2], 0.3)
    return cp.Problem(cp.Maximize(x[2]), [cone, x[0] + 2 * x[1] <= 3])


def numbers_of(problem):
    duals = [dual.value for c in problem.constraints for dual in c.dual_variables]
    values = [problem.value, *(variable.value for variable in problem.variables()), *duals]
    return np.concatenate([np.ravel(value) for value in values])


def assert_solved_like_clarabel(problem):
    assert problem.status == cp.OPTIMAL
    ours = numbers_of(problem)
    oracle = cp.Problem(problem.objective, problem.constraints)
    oracle.solve(solver=cp.CLARABEL)
    np.testing.assert_allclose(ours, numbers_of(oracle), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    "make", [linear, quadratic, unconstrained, second_order, semidefinite, exponential, power]
)
def test_values_and_duals(make, device):
    problem = make()
    problem.solve(solver=SCS(device=device), eps=1e-8)
    assert_solved_like_clarabel(problem)
    assert problem.solver_stats.solver_name == "LIBSPLA_SCS"
    assert f"libspla ({device}" in problem.solver_stats.extra_stats["info"]["lin_sys_solver"]


def test_statuses(device):
    x = cp.Variable(2)
    for constraints, status, value in (
        ([x >= 1, cp.sum(x) <= 1], cp.INFEASIBLE, np.inf),
        ([x <= 1], cp.UNBOUNDED, -np.inf),
    ):
        problem = cp.Problem(cp.Minimize(cp.sum(x)), constraints)
        assert (problem.solve(solver=SCS(device)), problem.status) == (value, status)
    problem = quadratic()
    with pytest.warns(UserWarning, match="inaccurate"):
        problem.solve(solver=SCS(device), max_iters=30, eps=1e-15)
    assert (problem.status, problem.solver_stats.num_iters) == (cp.OPTIMAL_INACCURATE, 30)


def test_options_reach_scs(capfd, tmp_path):
    options = {"eps": 1e-3, "eps_rel": 1e-7, "max_iters": 1e4, "normalize": False, "alpha": 1.25}
    log = tmp_path / "log.csv"
    quadratic().solve(solver=SCS(), verbose=True, log_csv_filename=log, **options)
    printed = capfd.readouterr().out
    for text in ("eps_abs: 1.0e-03, eps_rel: 1.0e-07", "max_iters: 10000, normalize: 0"):
        assert text in printed
    assert "alpha: 1.25" in printed and "sparse-indirect-libspla" in printed
    assert log.read_text().startswith("iter,")
    quadratic().solve(solver=SCS(), use_indirect=True, use_quad_obj=False)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"max_iter": 5}, TypeError, "no option 'max_iter'; did you mean max_iters"),
        ({"gpu": True}, ValueError, 'device="cuda"'),
        ({"use_indirect": False}, ValueError, "linear solver of the stock SCS"),
        ({"scale": "big"}, TypeError, "scale must be a number"),
        ({"max_iters": 2.5}, ValueError, "max_iters must be a whole number"),
        ({"log_csv_filename": 3}, TypeError, "must be a path"),
        ({"log_csv_filename": "/absent/log.csv"}, ValueError, "cannot write"),
        ({"write_data_filename": "/"}, ValueError, "cannot write"),
        ({"alpha": 3}, ValueError, r"alpha must be in \(0,2\)"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        linear().solve(solver=SCS(), **options)


def test_bad_devices():
    with pytest.raises(ValueError, match='use "cpu", "cuda"'):
        SCS(device="gpu")
    with pytest.raises(libspla.Error):
        SCS(device="cuda" if gpu_problem() else "cuda:999")


def test_failure_gives_its_reason():
    x = cp.Variable(2)
    objective = cp.quad_form(x, cp.psd_wrap(np.array([[1.0, 90], [90, 1]]))) + x[0]
    with pytest.raises(cp.SolverError, match="P is not positive semidefinite"):
        cp.Problem(cp.Minimize(objective), [x <= 1]).solve(solver=SCS())


@pytest.fixture
def workspaces(monkeypatch):
    made, make = [], _series.Workspace
    monkeypatch.setattr(_series, "Workspace", lambda *given: made.append(1) or make(*given))
    return made


def test_series_of_quadratic_programs(device, workspaces):
    x, F = cp.Variable(40), normal(30, 40)
    target, slope = cp.Parameter(30, value=normal(30, seed=1)), cp.Parameter(value=1.0)
    problem = cp.Problem(cp.Minimize(cp.sum_squares(F @ x - target)), [x >= 0, slope * x <= 0.2])

    def iterations(**options):
        problem.solve(solver=SCS(device), **{"eps": 1e-7} | options)
        assert_solved_like_clarabel(problem)
        return problem.solver_stats.num_iters

    cold = iterations()
    target.value = target.value * 1.00001
    assert iterations() < cold
    target.value = normal(30, seed=2)
    iterations()
    assert len(workspaces) == 1
    slope.value = 2.0
    iterations()
    assert iterations(eps=1e-6) == 0
    assert iterations(eps=1e-6, warm_start=False) > 0
    assert len(workspaces) == 4


def test_warm_start_survives_pickling():
    data, chain, _ = quadratic().get_problem_data(SCS())
    cache = {}
    assert chain.solver.solve_via_data(data, True, False, {}, cache)["info"]["iter"] > 0
    stored = pickle.dumps((chain.solver, cache))
    assert b"libspla.cvxpy._" not in stored
    solver, cache = pickle.loads(stored)
    assert solver.solve_via_data(data, True, False, {}, cache)["info"]["iter"] == 0


def test_threads_get_the_same_bits(device):
    data, chain, _ = quadratic().get_problem_data(SCS(device))
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda _: chain.solver.solve_via_data(data, False, False, {}), range(8))
        assert len({result["x"].tobytes() for result in results}) == 1


PRELUDE = """
import sys, libspla
assert "cvxpy" not in sys.modules
{first}
import cvxpy as cp, numpy as np
X = cp.Variable((9, 9), PSD=True)
C = np.random.default_rng(0).normal(size=(9, 9))
problem = cp.Problem(cp.Minimize(cp.norm(X - C, "fro")))
"""
BESIDE_STOCK = """
values = []
for solver in (libspla.cvxpy.SCS(), cp.SCS) * 2:
    values.append(problem.solve(solver=solver))
    method = problem.solver_stats.extra_stats["info"].get("lin_sys_solver", "")
    assert ("libspla" in method) == (solver != cp.SCS)
assert np.ptp(values) < 1e-3
"""
ENDLESS = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    problem.solve(solver=libspla.cvxpy.SCS(), eps=0, max_iters=10**12, verbose=True)
except KeyboardInterrupt:
    problem.solve(solver=libspla.cvxpy.SCS())
    print("then", problem.status)
"""
ENDLESS_IN_A_THREAD = """
import signal, threading
from concurrent.futures import ThreadPoolExecutor
heard = threading.Event()
signal.signal(signal.SIGINT, lambda *_: heard.set())
options = dict(solver=libspla.cvxpy.SCS(), eps=0, max_iters=10**12, verbose=True)
error = ThreadPoolExecutor().submit(problem.solve, **options).exception()
print("then", type(error).__name__, heard.wait(60))
"""


@pytest.mark.parametrize("first", ["import scs", "from libspla.cvxpy._core import core; core()"])
def test_beside_the_stock_package(first):
    need("scs")
    script = PRELUDE.format(first=first) + BESIDE_STOCK
    result = subprocess.run((sys.executable, "-c", script), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("script", "end"),
    [(ENDLESS, "then optimal\n"), (ENDLESS_IN_A_THREAD, "then KeyboardInterrupt True\n")],
    ids=["main thread", "worker"],
)
def test_ctrl_c(script, end):
    command = (sys.executable, "-c", PRELUDE.format(first="") + script)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert any("pri res" in line for line in child.stdout)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=120)[0].endswith(end)
        finally:
            child.kill()
