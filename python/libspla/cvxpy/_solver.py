"""The solver that CVXPY sees. Its own SCS class prepares the data and reads the result."""

from typing import Any

import scipy.sparse
from cvxpy import SolverError, settings
from cvxpy.reductions.solvers.conic_solvers import scs_conif

from .._context import context_for
from .._library import Error
from ._core import core
from ._series import Series
from ._settings import checked_options
from ._workspace import Cones, Structure


def _own_copy(matrix: Any) -> Any:
    """It is compared with the next solve's, so the caller's later changes must not reach it."""
    return None if matrix is None else scipy.sparse.csc_array(matrix, copy=True)


def _cones(dims: Any) -> Cones:
    return Cones(
        dims.zero, dims.nonneg, tuple(dims.soc), tuple(dims.psd), dims.exp, tuple(dims.p3d)
    )


class SCS(scs_conif.SCS):  # type: ignore[misc]
    """SCS, with its linear systems solved by libspla: `problem.solve(solver=SCS(), eps=1e-6)`.

    `device` is "auto" (a GPU if one works), "cpu", "cuda" or "cuda:N".
    """

    __module__ = "libspla.cvxpy"
    REQUIRES_CONSTR = False
    REQUIRED_MODULES = None  # Not the stock package: `import_solver` decides.

    def __init__(self, device: Any = "auto") -> None:
        super().__init__()
        # Fail now, and not after CVXPY has compiled a large problem.
        self.import_solver()
        context_for(device, None)
        self.device = device

    def __repr__(self) -> str:
        return f"libspla.cvxpy.SCS(device={self.device!r})"

    # CVXPY forgets its compilation and the warm start when the solver is not equal to the last.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, SCS) and type(other) is type(self) and other.device == self.device

    def __hash__(self) -> int:
        return hash(self.device)

    def name(self) -> str:
        return "LIBSPLA_SCS"

    def import_solver(self) -> None:
        core()

    def solve_via_data(
        self,
        data: dict[str, Any],
        warm_start: bool,
        verbose: bool,
        solver_opts: dict[str, Any],
        solver_cache: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        options = checked_options(solver_opts, verbose)
        cache = {} if solver_cache is None else solver_cache
        if not warm_start or self.name() not in cache:
            cache[self.name()] = Series()
        elif not isinstance(cache[self.name()], Series):
            cache[self.name()] = Series(cache[self.name()])
        series: Series = cache[self.name()]
        A, P = _own_copy(data[settings.A]), _own_copy(data.get(settings.P))
        b, cones, rows = data[settings.B], _cones(data[self.DIMS]), A.shape[0]
        if rows == 0:  # SCS needs a constraint, so it gets 0 = 0.
            A, b, cones = scipy.sparse.csc_array((1, A.shape[1])), [0.0], Cones(zero=1)
        try:
            structure = Structure(A, P, cones, options, context_for(self.device, None))
            result = series.solve(structure, b, data[settings.C])
        except Error as error:
            raise SolverError(str(error)) from error
        return result | {name: result[name][:rows] for name in "ys"}
