"""What one solve of a problem leaves for the next."""

from typing import Any

from .._pickling import require_version
from ._structs import SOLVED
from ._workspace import Structure, Workspace


class Series:
    """Starts from the last solution, and keeps the workspace while only b and c change."""

    def __init__(self, stored: dict[str, Any] | None = None) -> None:
        if stored is not None:
            require_version(stored, 1)
        self._workspace: Workspace | None = None
        self._start: dict[str, Any] | None = stored and stored["start"]

    def __reduce__(self) -> tuple[Any, ...]:
        """CVXPY pickles and copies this with the problem. It comes back as `stored`."""
        return dict, ({"version": 1, "start": self._start},)

    def solve(self, structure: Structure, b: Any, c: Any) -> dict[str, Any]:
        # Only a solve that succeeds gives it back: any other may have driven its scaling astray.
        workspace, self._workspace = self._workspace, None
        # SCS writes the problem to a file only when it makes a workspace.
        reusable = not structure.settings.get("write_data_filename")
        if workspace is not None and reusable and workspace.structure.equals(structure):
            workspace.update(b, c)
        else:
            del workspace  # The device need not hold two.
            workspace = Workspace(structure, b, c)
        start = self._start
        fits = start is not None and (len(start["y"]), len(start["x"])) == structure.A.shape
        result = workspace.solve(start if fits else None)
        if result["info"]["status_val"] == SOLVED:
            self._workspace = workspace
            self._start = {name: result[name].copy() for name in "xys"}
        return result
