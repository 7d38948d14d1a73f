"""Results that are slow to compute, kept in the user's cache folder.

A cache may cost time, but never an answer. So every entry carries a checksum, a damaged one
counts as missing, and one that cannot be written is not kept.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from xrlcore.errors import InputError
from xrlcore.files import write_atomically
from xrlcore.locations import cache_folder

_KEPT = 200  # entries of each kind; the oldest go first
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def read(kind: str, key: object) -> bytes | None:
    """What `write` kept under this key, if it is whole. A key's `repr` identifies it."""
    path = _path(kind, key)
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    checksum, data = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
    return data if checksum == _checksum(path, data) else None


def write(kind: str, key: object, data: bytes) -> None:
    path = _path(kind, key)
    with suppress(OSError, InputError):
        write_atomically(path, _checksum(path, data) + data)
        entries = filter(Path.is_file, path.parent.iterdir())
        by_age = sorted(entries, key=lambda entry: entry.stat().st_mtime)
        for old in by_age[:-_KEPT]:
            old.unlink()


def _path(kind: str, key: object) -> Path:
    return cache_folder() / kind / hashlib.sha256(repr(key).encode()).hexdigest()[:32]


def _checksum(path: Path, data: bytes) -> bytes:
    """It covers the name too, so that one entry cannot stand in for another."""
    return hashlib.sha256(path.name.encode() + data).digest()
