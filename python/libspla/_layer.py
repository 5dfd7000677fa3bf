"""The three products of a block-sparse layer, for arrays of any framework."""

import operator
from typing import Any

from . import _batches, _launches, _operands, _types
from ._block_pattern import BlockPattern, read_layout
from ._context import cpu_context
from ._kinds import kind_of
from ._launches import Launch
from ._operands import Operand
from ._plans import Allowances
from ._shapes import feature_axis_of
from ._types import HostArray
from ._view import View

_REAL_TYPES = ("float32", "float64", "float16", "bfloat16")


def _as_matrices(first: View, second: View, axis: int) -> list[View]:
    """Both as (..., features, n), where n is the longest run of other axes that both can join."""

    def features_last(view: View) -> View:
        shape, strides = (
            (*axes[:axis], *axes[axis + 1 :], axes[axis]) for axes in (view.shape, view.strides)
        )
        return view._replace(shape=shape, strides=strides).as_column()

    views = [features_last(first), features_last(second)]
    axes = sorted(_batches.merged_axes(views)) or [_batches.Axis(1, (0, 0))]
    *batches, run = axes if axes[0].length else axes[:1]
    return [
        view._replace(
            shape=(*(batch.length for batch in batches), view.shape[-2], run.length),
            strides=(*(b.strides[index] for b in batches), view.strides[-2], run.strides[index]),
        )
        for index, view in enumerate(views)
    ]


class LayerProducts:
    """y = W x and its two gradients, for a W that has blocks where `layout` is not zero.

    layout         (output blocks, input blocks), as any dense array
    block_size     one side of a square block, or (outputs, inputs)
    feature_axis   the axis of x and y that holds the features; all others are the batch
    shape          (outputs, inputs) of W, if the last blocks are partial
    finite_inputs  promises no Inf or NaN, so that absent blocks may be multiplied as zeros
    tf32           lets float32 factors be rounded to 11 bits, for tensor cores

    The weights come with each call and are read in place. A call runs where its arrays are, on
    their framework's current stream. They share one real type; a gate, with a factor for each
    block, is float64 with float64 and otherwise float32.
    """

    __module__ = "libspla"

    def __init__(
        self,
        layout: Any,
        block_size: int | tuple[int, int],
        feature_axis: int = -1,
        *,
        shape: tuple[int, int] | None = None,
        finite_inputs: bool = False,
        tf32: bool = False,
    ) -> None:
        allowances = Allowances(bool(finite_inputs), bool(tf32))
        self._pattern = BlockPattern.of_layout(read_layout(layout), block_size, shape, allowances)
        self._feature_axis = operator.index(feature_axis)

    @property
    def shape(self) -> tuple[int, int]:
        """(outputs, inputs)"""
        return self._pattern.shape

    @property
    def weight_shape(self) -> tuple[int, int, int]:
        """(blocks, outputs of a block, inputs of a block)"""
        return self._pattern.values_shape

    @property
    def coordinates(self) -> tuple[HostArray, HostArray]:
        """Each block's row and column in the layout. They are in the order of its rows."""
        return self._pattern.rows, self._pattern.columns

    def __repr__(self) -> str:
        return "<libspla.LayerProducts {}x{}, {} blocks of {}x{}>".format(
            *self.shape, *self.weight_shape
        )

    def __getstate__(self) -> dict[str, Any]:
        added = dict(vars(self))  # by a subclass
        pattern, axis = added.pop("_pattern"), added.pop("_feature_axis")
        return {**pattern.__getstate__(), "feature_axis": axis, "attributes": added}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._pattern = object.__new__(BlockPattern)
        self._pattern.__setstate__(state)
        self._feature_axis = state["feature_axis"]
        vars(self).update(state["attributes"])

    def forward(self, x: Any, weights: Any, out: Any = None, *, gate: Any = None) -> Any:
        """y = W x. Returns out, or a new array of x's kind."""
        return self._compute({"x": x, "weights": weights}, gate, out)

    def input_gradient(self, dy: Any, weights: Any, out: Any = None, *, gate: Any = None) -> Any:
        """The gradient of x, from that of y: the transpose of W times dy."""
        return self._compute({"dy": dy, "weights": weights}, gate, out)

    def weight_gradient(
        self, x: Any, dy: Any, out: Any = None, *, gate: Any = None, accumulate: bool = False
    ) -> Any:
        """The gradient of the weights, summed over the batch. `accumulate` adds it to out."""
        if accumulate and out is None:
            raise ValueError("accumulate adds to out, which is missing; pass out")
        return self._compute({"dy": dy, "x": x}, gate, out, bool(accumulate))

    def _compute(
        self, inputs: dict[str, Any], gate: Any, out: Any, accumulate: bool = False
    ) -> Any:
        pattern = self._pattern
        if gate is not None:
            inputs["gate"] = gate
        operands = [_operands.read(array, name, cpu_context()) for name, array in inputs.items()]
        first, sources = operands[0], [operand.view for operand in operands]
        out_view = None if out is None else _operands.writable_view(out, first.view.gpu)
        # All that the checks and the launch depend on.
        forms = [(view.shape, view.strides, view.type, view.gpu) for view in sources]
        form_of_out = out_view and (out_view.shape, out_view.strides, out_view.type, out_view.gpu)
        signature = (*inputs, *forms, form_of_out, accumulate)
        launch = pattern.recall(signature)
        shape = launch.result_shape if launch else self._checked_result_shape(operands)

        if out_view is None:
            context = pattern.context_on(first.view.gpu)
            result = first.kind.empty(first.array, shape, first.view.type, context)
            target = kind_of(result).view(result, "the result", context.gpu)
        elif launch:
            target = out_view
        else:
            target = _operands.output_view(out, first, shape, first.view.type)
        if launch is None:
            launch = self._launch(operands, target, accumulate)
            launch.result_shape = shape
            pattern.remember(signature, launch)
        if out_view and len(launch.calls) > 1:  # The library sees one call at a time.
            _operands.refuse_overlap(operands, target)

        self._run(launch, sources, target)
        if out is None:
            return first.kind.finish(result, first.array)
        kind_of(out).mark_written(out)
        return out

    def _run(self, launch: Launch, sources: list[View], target: View) -> None:
        gate = sources[2].pointer if len(sources) == 3 else 0
        addresses = sources[0].pointer, sources[1].pointer, gate, target.pointer
        if target.gpu is None or not _operands.need_waiting(sources, target):
            launch.run(addresses, target.stream)
            return
        context = self._pattern.context_on(target.gpu)
        for source in sources:
            context.synchronize(source.stream)
        launch.run(addresses, target.stream)
        context.synchronize(target.stream)

    def _checked_result_shape(self, operands: list[Operand]) -> tuple[int, ...]:
        first, type = operands[0], operands[0].view.type
        if type not in _REAL_TYPES:
            raise TypeError(f"{first.name} is {type}; use one of {', '.join(_REAL_TYPES)}")
        features = {"x": self.shape[1], "dy": self.shape[0]}
        given = first.view.shape
        axis = feature_axis_of(given, self._feature_axis, features[first.name], first.name)
        shapes = {name: (*given[:axis], n, *given[axis + 1 :]) for name, n in features.items()}
        shapes.update(weights=self.weight_shape, gate=self.weight_shape[:1])
        for name, _, _, view in operands[1:]:
            _operands.require_beside(first, view, name)
            wanted = _types.promote(type, "float32") if name == "gate" else type
            if view.type != wanted:
                raise TypeError(f"{name} is {view.type} but {first.name} is {type}; use {wanted}")
            if view.shape != shapes[name]:
                raise ValueError(f"{name} has the shape {view.shape}, but needs {shapes[name]}")
        (missing,) = {"x", "dy", "weights"} - {operand.name for operand in operands}
        return shapes[missing]

    def _launch(self, operands: list[Operand], out: View, accumulate: bool) -> Launch:
        views = {operand.name: operand.view for operand in operands}
        for name, view in (*views.items(), ("out", out)):
            if not view.is_regular():
                raise ValueError(f"{name} is unaligned, or its strides are not whole elements")
        blocks = "weights" if "weights" in views else "out"
        if 0 not in self.weight_shape and not views.get(blocks, out).is_packed():
            raise ValueError(f"{blocks} is used in place, so it must be contiguous and in C order")
        first, gate = operands[0], views.get("gate")
        axis = self._feature_axis % len(first.view.shape)
        if blocks == "out":
            dy, x = _as_matrices(views["dy"], views["x"], axis)
            return _launches.sample(self._pattern, dy, x, gate, out, accumulate)
        x, y = _as_matrices(first.view, out, axis)
        return _launches.multiply(self._pattern, x, views["weights"], gate, y, first.name == "dy")
