"""Fully connected layers for kernels.

Every output is summed in the order of its inputs, with no fused multiply-add. So a row's result
does not depend on its batch or on the machine's vector instructions.
"""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from xrlcore.jit import aligned, inline
from xrlcore.sim.records import Array

Activation = Literal["relu", "tanh", "rational-tanh"]
"""`rational-tanh` is within 3e-7 of the C library's `tanh`, and many times faster."""
_RELU, _TANH, _RATIONAL_TANH = range(3)

Layer = tuple[Array, Array]
"""Weights as (inputs, outputs), and biases."""

_BLOCK = 64  # outputs that are summed together, in registers


class Dense(NamedTuple):
    sizes: NDArray[np.int64]  # the inputs, then each layer's outputs
    rows: NDArray[np.float32]  # for each block of each layer: its biases, then a row an input
    activation: int
    units: NDArray[np.float32]  # scratch: two rows that layers read and write in turn

    def with_own_scratch(self) -> "Dense":
        return self._replace(units=aligned(self.units.shape, np.float32))


def make_dense(layers: Sequence[Layer], activation: Activation) -> Dense:
    blocks = []
    for weights, biases in layers:
        padded = np.pad(np.vstack([biases, weights]), [(0, 0), (0, -len(biases) % _BLOCK)])
        blocks += np.hsplit(padded, padded.shape[1] // _BLOCK)
    rows = np.concatenate(blocks, out=aligned((sum(map(len, blocks)), _BLOCK), np.float32))
    sizes = [len(layers[0][0]), *(len(biases) for _, biases in layers)]
    units = aligned((2, math.ceil(max(sizes) / _BLOCK) * _BLOCK), np.float32)
    return Dense(np.array(sizes), rows, get_args(Activation).index(activation), units)


@intrinsic
def _sum_block(typing_context: Any, rows: Any, values: Any, outputs: Any) -> Any:
    """outputs[:_BLOCK] = rows[0] + the sum of values[i] x rows[i + 1], for contiguous arrays.

    Numba's own loops would store and reload the sums for every input.
    """
    lanes = ir.VectorType(ir.FloatType(), _BLOCK)
    first_lane = ir.VectorType(ir.IntType(32), _BLOCK)(None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, values, outputs = (
            context.make_array(kind)(context, builder, argument)
            for kind, argument in zip(signature.args, arguments, strict=True)
        )
        biases = builder.bitcast(rows.data, lanes.as_pointer())
        weights = builder.gep(biases, [cgutils.intp_t(1)])
        sums = cgutils.alloca_once_value(builder, builder.load(biases, align=4))
        with cgutils.for_range(builder, values.nitems) as loop:
            value = builder.load(builder.gep(values.data, [loop.index]))
            with builder.if_then(builder.fcmp_unordered("!=", value, value.type(0))):
                single = builder.insert_element(lanes(None), value, cgutils.int32_t(0))
                row = builder.load(builder.gep(weights, [loop.index]), align=4)
                terms = builder.fmul(builder.shuffle_vector(single, single, first_lane), row)
                builder.store(builder.fadd(builder.load(sums), terms), sums)
        target = builder.bitcast(outputs.data, lanes.as_pointer())
        builder.store(builder.load(sums), target, align=4)

    return types.void(rows, values, outputs), generate


@inline
def _rational_tanh(x: np.float32) -> np.float32:
    # Lambert's continued fraction gives tanh(x / 4) as p / q; the angle is then doubled twice.
    f = np.float32
    y = min(max(x, f(-10)), f(10)) * f(0.25)
    square = y * y
    p = y * (f(945) + square * (f(105) + square))
    q = f(945) + square * (f(420) + square * f(15))
    p, q = f(2) * p * q, p * p + q * q
    return f(2) * p * q / (p * p + q * q)


@inline
def _activate(activation: int, units: Array) -> None:
    if activation == _RELU:
        for unit in range(len(units)):
            units[unit] = max(units[unit], np.float32(0))
    elif activation == _TANH:
        for unit in range(len(units)):
            units[unit] = math.tanh(units[unit])
    else:
        for unit in range(len(units)):
            units[unit] = _rational_tanh(units[unit])


@inline
def forward(dense: Dense) -> int:
    """From the inputs in `dense.units[0]`. Returns the row of `units` that holds the outputs."""
    row, last = 0, len(dense.sizes) - 1
    for layer in range(1, last + 1):
        values = dense.units[(layer - 1) & 1][: dense.sizes[layer - 1]]
        outputs = dense.units[layer & 1][: dense.sizes[layer]]
        for first in range(0, len(outputs), _BLOCK):
            _sum_block(dense.rows[row], values, outputs[first:])
            row += len(values) + 1
        if layer < last:
            _activate(dense.activation, outputs)
    return last & 1
