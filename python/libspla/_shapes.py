"""The shapes of results. Plain Python on sizes, so that torch.compile can trace it."""

Shape = tuple[int, ...]


def broadcast(first: Shape, second: Shape, names: str) -> Shape:
    longer, shorter = (first, second) if len(first) >= len(second) else (second, first)
    batch = list(longer)
    for axis in range(-len(shorter), 0):
        if longer[axis] == 1:
            batch[axis] = shorter[axis]
        elif shorter[axis] != 1 and shorter[axis] != longer[axis]:
            raise ValueError(
                f"{names} have the batches {first} and {second}, which do not broadcast"
            )
    return tuple(batch)


def of_product(matrix: Shape, nnz: int, x: Shape, values: Shape | None, from_left: bool) -> Shape:
    """Of matrix @ x, or x @ matrix."""
    rows, columns = matrix
    if not x:
        raise ValueError("x must have at least one dimension, but is a scalar")
    batch, core = x[:-2], x[-2:]
    if from_left and core[-1] != rows:
        raise ValueError(f"dimension mismatch: the shape {x} times a {matrix} matrix")
    if not from_left and core[0] != columns:
        raise ValueError(f"dimension mismatch: a {matrix} matrix times the shape {x}")
    if values is not None:
        if not values or values[-1] != nnz:
            raise ValueError(f"values has the shape {values} but the matrix has {nnz} entries")
        batch = broadcast(batch, values[:-1], "x and values")
    return (*batch, *core[:-1], columns) if from_left else (*batch, rows, *core[1:])


def of_sampled_product(matrix: Shape, nnz: int, left: Shape, right: Shape) -> Shape:
    rows, columns = matrix
    has_axes = len(left) >= 2 and len(right) >= 2
    if not has_axes or left[-2] != rows or left[-1] != right[-2] or right[-1] != columns:
        raise ValueError(
            f"dimension mismatch: left is {left} and right is {right}, but the matrix needs "
            f"({rows}, k) and (k, {columns})"
        )
    return (*broadcast(left[:-2], right[:-2], "left and right"), nnz)


def feature_axis_of(shape: Shape, axis: int, features: int, what: str) -> int:
    """Counted from the front, once it is known to hold that many features."""
    if not -len(shape) <= axis < len(shape) or shape[axis] != features:
        raise ValueError(f"{what} has the shape {shape}, but needs {features} along axis {axis}")
    return axis % len(shape)
