"""Writing files so that a crash or a full disk leaves the old version whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from xrlcore.errors import InputError


def partial_name(path: Path) -> Path:
    """A neighbour of `path` to build it in. Readers ignore such names."""
    return path.with_name(f".partial-{uuid4().hex[:12]}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a file to write, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():  # the rename would also replace a pipe or a device
        raise InputError(f"Cannot write {str(path)!r}: it is a folder or a device. Name a file.")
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
