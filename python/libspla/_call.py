"""What all products share: their operands' kind, type, device and stream."""

import ctypes
from abc import ABC, abstractmethod
from typing import Any

from . import _abi, _operands, _types
from ._context import cpu_context
from ._kinds import NUMPY, kind_of
from ._memory import allocate, copy_of
from ._plans import Plans
from ._store import Store
from ._view import View, as_numpy


class Call(ABC):
    """One call of out = alpha (a product of dense inputs and a matrix) + beta out."""

    def __init__(self, store: Store, alpha: Any, beta: Any) -> None:
        self._store = store
        self._alpha = _operands.scalar(alpha, "alpha")
        self._beta = _operands.scalar(beta, "beta")
        self._scalars = (ctypes.c_double * 4)(
            self._alpha.real, self._alpha.imag, self._beta.real, self._beta.imag
        )

    @abstractmethod
    def _result_shape(self, sources: list[View]) -> tuple[int, ...]:
        """Refuses inputs that do not fit."""

    @abstractmethod
    def _product_type(self, sources: list[View]) -> str: ...

    @abstractmethod
    def _plans(self, sources: list[View], target: View) -> Plans: ...

    @abstractmethod
    def _run(self, plans: Plans, sources: list[View], target: View, stream: int) -> None:
        """The views are of the plans' type, and where those compute."""

    def _scalar_fields(self) -> dict[str, int]:
        alpha = ctypes.addressof(self._scalars)
        beta = alpha + ctypes.sizeof(self._scalars) // 2
        return {"alpha": alpha, "beta": beta, "scalar_type": _abi.SPLA_TYPE_COMPLEX128}

    def compute(self, out: Any, **inputs: Any) -> Any:
        """The first input decides the result's kind."""
        context = self._store.context
        context.require_usable()
        if out is None and self._beta != 0:
            raise ValueError("beta scales out, which is missing; pass out, or leave beta 0")
        operands = [_operands.read(array, name, context) for name, array in inputs.items()]
        first, sources = operands[0], [operand.view for operand in operands]
        shape = self._result_shape(sources)
        for operand in operands:
            if operand.kind is not NUMPY:
                _operands.require_device(operand.view, context, operand.name)
            _operands.require_beside(first, operand.view, operand.name)
        type = self._product_type(sources)
        if isinstance(self._alpha, complex) or isinstance(self._beta, complex):
            type = _types.promote(type, "complex64")
        type = first.kind.result_type(type)

        if out is None:
            result = first.kind.empty(first.array, shape, type, context)
            target = kind_of(result).view(result, "the result", context.gpu)
        else:
            target = _operands.output_view(out, first, shape, type)
            _operands.refuse_overlap(operands, target)
        sources = [operand.usable_as(type, context) for operand in operands]
        self._run_in_order(self._plans(sources, target), sources, target)
        if out is None:
            return first.kind.finish(result, first.array)
        kind_of(out).mark_written(out)
        return out

    def _run_in_order(self, plans: Plans, sources: list[View], target: View) -> None:
        if target.gpu is None:
            self._store.await_updates()
            self._run_for_host(plans, sources, target)
        elif _operands.need_waiting(sources, target):
            for source in sources:
                plans.context.synchronize(source.stream)
            self._store.await_updates()
            self._run(plans, sources, target, target.stream)
            plans.context.synchronize(target.stream)
        else:
            self._run(plans, sources, target, target.stream)

    def _run_for_host(self, plans: Plans, sources: list[View], target: View) -> None:
        on_cpu = plans.gpu is None
        usable = target.is_regular() if on_cpu else target.is_packed()
        written = target if usable else copy_of(target, target.type, cpu_context())
        if on_cpu:
            self._run(plans, sources, written, 0)
        else:
            packed = [
                source if source.is_packed() else copy_of(source, source.type, cpu_context())
                for source in sources
            ]
            self._run_through_gpu(plans, packed, written)
        if not usable:
            as_numpy(target)[...] = as_numpy(written)

    def _run_through_gpu(self, plans: Plans, sources: list[View], target: View) -> None:
        context, stream = plans.context, plans.context.stream
        hosts = [*sources, target]
        # Vectors are common and small, so their buffers are kept for the next call.
        is_vector = len(sources) == 1 and plans.result_shapes.get(sources[0].shape) == target.shape
        idle = plans.idle_staging if is_vector else []
        try:
            buffers = idle.pop()
        except IndexError:
            buffers = [allocate(context, host.shape, plans.type) for host in hosts]
        *inputs, output = (
            host._replace(pointer=buffer.pointer, gpu=buffer.gpu)
            for host, buffer in zip(hosts, buffers, strict=True)
        )
        try:
            for staged, source in zip(inputs, sources, strict=True):
                context.copy(staged.pointer, source.pointer, source.nbytes, stream)
            if self._beta != 0:
                context.copy(output.pointer, target.pointer, target.nbytes, stream)
            self._run(plans, inputs, output, stream)
            context.copy(target.pointer, output.pointer, target.nbytes, stream)
        finally:
            context.synchronize(stream)
        idle.append(buffers)
