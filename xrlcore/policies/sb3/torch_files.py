"""The tensors of a `torch.save` file, read without torch and without unpickling.

The file is a zip of raw numbers, with an index in pickle's notation. We follow that notation as
data: a name stays text and a call stays a record, so nothing in the file is imported or run.
"""

from __future__ import annotations

import math
import pickletools
import zipfile
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xrlcore.errors import quote
from xrlcore.inputs.sources import unpack

_MOST_INDEX_BYTES = 2**18
_LITERALS = {"BINUNICODE", "SHORT_BINUNICODE", "BININT", "BININT1", "BININT2", "LONG1", "GLOBAL"}
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_TUPLES = {"TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}
_ALLOWED = {"collections OrderedDict", "torch._utils _rebuild_tensor_v2", "torch FloatStorage"}


@dataclass
class _Call:
    """A dictionary or a tensor that the index asks for."""

    arguments: Any = ()
    items: dict[str, Any] = field(default_factory=dict)


def read_tensors(archive: zipfile.ZipFile) -> dict[str, NDArray[np.float32]]:
    """A state dict of 32-bit floats. Anything else raises `ValueError`."""
    index = next((name for name in archive.namelist() if name.endswith("/data.pkl")), None)
    if index is None or archive.getinfo(index).file_size > _MOST_INDEX_BYTES:
        raise ValueError("its weights are not a list of tensors")
    root = index.removesuffix("data.pkl")
    if f"{root}byteorder" in archive.namelist() and unpack(archive, f"{root}byteorder") == b"big":
        raise ValueError("its weights are big-endian")
    tensors, storages = {}, {}
    room = sum(member.file_size for member in archive.infolist())
    for name, tensor in _follow(unpack(archive, index)).items.items():
        (_, _, key, _, _), offset, shape, strides = tensor.arguments[:4]
        if not all(isinstance(n, int) and n >= 0 for n in (offset, *shape, *strides)):
            raise ValueError("a tensor has an impossible shape")
        room -= 4 * math.prod(shape)  # tensors that overlap could be far larger than the file
        if room < 0 or not isinstance(key, str):
            raise ValueError("its tensors are larger than the file")
        if key not in storages:
            storages[key] = unpack(archive, f"{root}data/{key}")
        last = offset + sum((size - 1) * step for size, step in zip(shape, strides, strict=True))
        if 0 in shape or 4 * (last + 1) > len(storages[key]):
            raise ValueError("a tensor reaches past its numbers")
        steps = [4 * stride for stride in strides]
        tensors[name] = np.ndarray(shape, "<f4", storages[key], 4 * offset, steps).copy()
    return tensors


def _follow(index: bytes) -> _Call:
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}

    def pop(count: int) -> tuple[Any, ...]:
        return tuple(reversed([stack.pop() for _ in range(count)]))

    for opcode, argument, _ in pickletools.genops(index):
        name = opcode.name
        if name == "GLOBAL" and argument not in _ALLOWED:
            raise ValueError(f"its weights hold {quote(argument)}, not only 32-bit tensors")
        if name in _LITERALS or name in _CONSTANTS:
            stack.append(_CONSTANTS.get(name, argument))
        elif name == "MARK":
            marks.append(len(stack))
        elif name in ("BINPUT", "LONG_BINPUT"):
            memo[argument] = stack[-1]
        elif name in ("BINGET", "LONG_BINGET"):
            stack.append(memo[argument])
        elif name == "TUPLE" or name in _TUPLES:
            stack.append(pop(_TUPLES.get(name) or len(stack) - marks.pop()))
        elif name == "EMPTY_DICT":
            stack.append(_Call())
        elif name == "REDUCE":
            stack.append(_Call(pop(2)[1]))
        elif name in ("SETITEM", "SETITEMS"):
            entries = pop(2 if name == "SETITEM" else len(stack) - marks.pop())
            if not all(isinstance(key, str) for key in entries[::2]):
                raise ValueError("its weights have a name that is not text")
            stack[-1].items.update(zip(entries[::2], entries[1::2], strict=True))
        elif name == "BUILD":
            stack.pop()  # the modules' versions
        elif name not in ("PROTO", "BINPERSID", "STOP"):
            raise ValueError(f"its weights use the instruction {name}, which tensors do not need")
    if len(stack) != 1 or not isinstance(stack[0], _Call):
        raise ValueError("its weights are not a list of tensors")
    return stack[0]
