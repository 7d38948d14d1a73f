"""Opening users' files: within the size limit, and with errors that name the file."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xrlcore.errors import InputError, quote
from xrlcore.limits import MAX_FILE_BYTES, MAX_FILE_ITEMS

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls")
_LIMIT = f"the limit is {MAX_FILE_BYTES // 2**20} MB"


@contextmanager
def parsing(name: str, kind: str) -> Iterator[None]:
    """Report whatever a library raises on a malformed file as bad input."""
    try:
        yield
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{name}: it is nested too deeply to be {kind}.") from None
    except Exception as error:  # parsers document few of the errors that damaged input causes
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
        raise InputError(f"{name}: cannot be read as {kind}: {cause.rstrip('.')}.") from None


def is_file(path: Path) -> bool:
    """False too for text that cannot be a file's name."""
    try:
        return path.is_file()
    except OSError:
        return False


def first_bytes(path: Path, count: int) -> bytes:
    if not is_file(path):
        raise InputError(f"There is no file {quote(str(path), 200)}.")
    with path.open("rb") as file:
        data = file.read(count)
    if not data.strip():
        raise InputError(f"{path.name}: the file is empty.")
    return data


def read_bytes(path: Path) -> bytes:
    if is_file(path) and path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path.name}: it has {path.stat().st_size / 2**20:,.0f} MB; {_LIMIT}.")
    return first_bytes(path, MAX_FILE_BYTES)


def encoding_of(data: bytes, name: str) -> str:
    """The encodings that editors and spreadsheets save in."""
    from charset_normalizer import from_bytes

    usual = ["utf_8", "utf_16", "cp1252"]  # in order of preference
    possible = from_bytes(data, cp_isolation=usual, threshold=10)
    match = min(possible, key=lambda reading: usual.index(reading.encoding), default=None)
    if match is None:
        raise InputError(f"{name}: it is not text. Save it as UTF-8, or as an xlsx workbook.")
    return "utf-8-sig" if match.encoding == "utf_8" else match.encoding


def check_items(data: bytes, openers: bytes, name: str) -> None:
    """A parser spends a hundred bytes on each tag or bracket, however short it is."""
    if sum(map(data.count, openers)) > MAX_FILE_ITEMS:
        raise InputError(
            f"{name}: it has more than {MAX_FILE_ITEMS:,} lines, tags or brackets, the limit."
        )


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def open_zip(data: bytes, name: str) -> zipfile.ZipFile:
    """An archive that is safe to unpack: no member yields more than its declared size."""
    with parsing(name, "a zip archive"):
        archive = zipfile.ZipFile(io.BytesIO(data))
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name}: it unpacks to {size / 2**20:,.0f} MB; {_LIMIT}.")
    # zipfile unpacks bzip2 and LZMA in one go, whatever size they declare.
    plain = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if any(member.compress_type not in plain for member in archive.infolist()):
        raise InputError(f"{name}: it uses a compression other than zip's usual deflate.")
    return archive


def unpack(archive: zipfile.ZipFile, member: str) -> bytes:
    with archive.open(member) as file:
        return file.read(archive.getinfo(member).file_size)  # read() alone inflates without bound
