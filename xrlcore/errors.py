"""Errors that users can act on. The command line and the dashboard show their text as is."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Real
from types import UnionType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError

A_RUN = "a Run, such as Run('operator', 'masked') or Run(policy=my_policy)"


class InputError(ValueError):
    """A setting, file or name is wrong. The message names the cause."""


class StudyError(InputError):
    """A study is damaged, unfinished, busy or in a newer format."""


class MissingLibraryError(InputError):
    """Something is not installed. The message says how to install it."""


def quote(value: object, most: int = 60) -> str:
    """A user's value, quoted and cut short enough for a message."""
    text = repr(value)
    return text if len(text) <= most else text[:most] + "..."


def describe(error: BaseException) -> str:
    """Any error as a sentence or two."""
    if isinstance(error, InputError):
        return str(error)
    return f"{type(error).__name__}: {str(error)[:300]}".rstrip(".: ") + "."


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest known one."""
    names = list(dict.fromkeys(known))
    close = get_close_matches(str(name)[:100], names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return InputError(f"Unknown {kind} {quote(name)}.{hint} Known: {listed or 'none'}.")


def bad_value(name: str, value: object, wanted: str) -> InputError:
    return InputError(f"Bad value {quote(value)} for {name!r}: it should be {wanted}.")


def whole_number(name: str, value: Any, least: int = 0, most: int | None = None) -> int:
    """A caller's count, seed or index as an int. 1e5 and NumPy's numbers pass; 1.7 does not."""
    is_whole = isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0
    if is_whole and least <= value and (most is None or value <= most):
        return int(value)
    allowed = f"{least:,} or more" if most is None else f"{least:,} to {most:,}"
    raise bad_value(name, value, f"a whole number, {allowed}")


def check_type(name: str, value: object, kind: type | UnionType, wanted: str) -> None:
    if not isinstance(value, kind):
        raise bad_value(name, value, wanted)


def from_validation(error: ValidationError, keys: Iterable[str]) -> InputError:
    """Pydantic's first complaint, as one sentence that quotes the key and the value."""
    first = error.errors()[0]
    key = ".".join(str(part) for part in first["loc"])
    if first["type"] == "extra_forbidden":
        return unknown("key", key, keys)
    if first["type"] == "missing":
        return InputError(f"The key {key!r} is missing.")
    reason = first["msg"].removeprefix("Value error, ").rstrip(".")
    if not key:
        return InputError(f"{reason}.")
    return InputError(f"Bad value {quote(first['input'])} for {key!r}: {reason}.")
