"""Writing files so that neither a crash, a full disk nor a mistyped name loses anything."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from xrlcore.errors import InputError


class FileKind(NamedTuple):
    """A kind of file that a command writes, and how to recognise an earlier one."""

    name: str
    suffixes: tuple[str, ...]
    begins: bytes


PAGE = FileKind("an HTML page", (".html", ".htm"), b"<!doctype html>\n")
DECISION_LOG = FileKind("a decision log", (".csv",), b"arrival,holding,src,dst,bit_rate,request,")


def check_output(path: Path, kind: FileKind, inputs: Iterable[Path] = ()) -> None:
    """Refuse a name under which writing would replace an input, or a file of another kind."""
    name = repr(str(path))
    _check_is_no_folder(path)
    if path.exists() and any(path.samefile(own) for own in inputs):
        raise InputError(f"{name} would overwrite an input. Give it another name.")
    if path.suffix.lower() not in kind.suffixes:
        raise InputError(f"Cannot write {kind.name} to {name}: end its name in {kind.suffixes[0]}.")
    if path.exists():
        with path.open("rb") as file:
            beginning = file.read(len(kind.begins))
        if beginning not in (kind.begins, b""):
            raise InputError(
                f"{name} exists and is not {kind.name} from xrlcore, so it will not be "
                "overwritten. Give another name, or delete it first."
            )


def partial_name(path: Path) -> Path:
    """A neighbour of `path` to build it in. Readers ignore such names."""
    return path.with_name(f".partial-{uuid4().hex[:12]}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a file to write, which takes the place of `path` only if the block succeeds."""
    _check_is_no_folder(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_name(path)
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)


def _check_is_no_folder(path: Path) -> None:
    if path.exists() and not path.is_file():  # the rename would also replace a pipe or a device
        raise InputError(f"Cannot write {str(path)!r}: it is a folder or a device. Name a file.")
