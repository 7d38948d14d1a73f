"""What a reader skipped or assumed, for the user to check."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from xrlcore.errors import quote
from xrlcore.text import printable, some

_gathering: ContextVar[list[str]] = ContextVar("notes")


def note(text: str) -> None:
    """Goes to the `xrlcore` logger, and so to a command's standard error, unless it is gathered."""
    notes = _gathering.get(None)
    if notes is None:
        logging.getLogger("xrlcore").warning(printable(text))
    elif text not in notes:
        notes.append(text)


def note_skipped(where: str, kind: str, names: Sequence[str]) -> None:
    if names:
        kinds = kind if len(names) == 1 else f"{kind}s"
        note(f"{where}: skipped the {kinds} {some([quote(name) for name in names], 20)}.")


@contextmanager
def gathering(pass_on: bool = True) -> Iterator[list[str]]:
    """Collect the notes made inside the block. Unless `pass_on`, nobody else is told of them."""
    notes: list[str] = []
    token = _gathering.set(notes)
    try:
        yield notes
    finally:
        _gathering.reset(token)
    if pass_on:
        for text in notes:
            note(text)
