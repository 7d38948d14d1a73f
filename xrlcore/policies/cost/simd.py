"""Eight 64-bit integers as one value in a kernel, so that eight widths cost the time of one.

Numba does not vectorise loops this short. LLVM turns these operations into whatever vector
instructions the machine has, and the result is the same on all of them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from xrlcore.jit import aligned

LANES = 8
Lanes = Any
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANES)


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _LanesType("Lanes")


def zero_lanes(*shape: int) -> NDArray[Any]:
    """An array whose last axis is the lanes. Each row lies in one line of the processor's cache."""
    return aligned((*shape, LANES), np.uint64, np.zeros)


def empty_lanes(*shape: int) -> NDArray[Any]:
    return aligned((*shape, LANES), np.uint64)


def _vector(builder: Any, values: list[Any]) -> Any:
    vector = _VECTOR(None)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, _WORD(lane))
    return vector


def _address(context: Any, builder: Any, sig: Any, args: Any, index: Any) -> Any:
    """Of an element of the first argument, a contiguous array that is read as if flat."""
    return builder.gep(context.make_array(sig.args[0])(context, builder, args[0]).data, [index])


def _row(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    first = _address(context, builder, sig, args, builder.mul(args[1], _WORD(LANES)))
    return builder.bitcast(first, _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [_VECTOR] * len(args))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}i64")
    return builder.call(function, args)


@intrinsic
def load(typing_context: Any, array: Any, row: Any) -> Any:
    """Row number `row` of an array whose last axis is the lanes."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.load(_row(context, builder, sig, args), align=8)

    return _LANES(array, types.int64), generate


@intrinsic
def store(typing_context: Any, array: Any, row: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        builder.store(args[2], _row(context, builder, sig, args), align=8)

    return types.void(array, types.int64, _LANES), generate


@intrinsic
def look_up(typing_context: Any, table: Any, indices: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        places = (builder.extract_element(args[1], _WORD(lane)) for lane in range(LANES))
        cells = [builder.load(_address(context, builder, sig, args, place)) for place in places]
        return _vector(builder, cells)

    return _LANES(table, _LANES), generate


@intrinsic
def fill(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _vector(builder, [args[0]] * LANES)

    return _LANES(types.int64), generate


@intrinsic
def count_bits(typing_context: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _call(builder, "ctpop", _VECTOR, *args)

    return _LANES(_LANES), generate


@intrinsic
def total(typing_context: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _call(builder, "vector.reduce.add", _WORD, *args)

    return types.int64(_LANES), generate


def _lanewise(operation: Callable[..., Any]) -> Any:
    def typed(typing_context: Any, a: Any, b: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda context, builder, sig, args: operation(builder, *args)

    return intrinsic(typed)


add = _lanewise(ir.IRBuilder.add)
subtract = _lanewise(ir.IRBuilder.sub)
multiply = _lanewise(ir.IRBuilder.mul)
both = _lanewise(ir.IRBuilder.and_)
either = _lanewise(ir.IRBuilder.or_)
without = _lanewise(lambda builder, a, b: builder.and_(a, builder.xor(b, _VECTOR([-1] * LANES))))
shift_down = _lanewise(ir.IRBuilder.lshr)


@intrinsic
def bits_from(typing_context: Any, first: Any) -> Any:
    """The bits from `first` up: all of them if it is negative, and none from 64."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        by = _call(builder, "smax", _VECTOR, args[0], _VECTOR(None))
        inside = builder.icmp_unsigned("<", by, _VECTOR([64] * LANES))
        return builder.select(inside, builder.shl(_VECTOR([-1] * LANES), by), _VECTOR(None))

    return _LANES(_LANES), generate
