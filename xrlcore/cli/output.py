"""Results go to standard output, and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

from xrlcore.progress import Progress
from xrlcore.text import printable


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say(text: object = "") -> None:
    print(printable(text))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """A bar with the time left, on a terminal; nothing elsewhere.

    Meanwhile, whatever a user's policy prints goes to standard error too.
    """
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    bar = Bar(console=console, transient=True, disable=not console.is_terminal)
    with redirect_stdout(sys.stderr), bar:
        task = bar.add_task(description, total=1)
        yield lambda fraction: bar.update(task, completed=fraction)
