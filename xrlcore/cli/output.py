"""Results go to standard output, and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

from xrlcore.progress import Progress
from xrlcore.report.parts import Chart, Item, Section
from xrlcore.shell import command_line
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


def print_section(section: Section) -> None:
    colon = "" if section.title.endswith((".", "?")) else ":"
    say(f"\n{section.title}{colon} {section.answer}".rstrip())
    for part in section.parts:
        if isinstance(part, str):
            say(part)
        elif isinstance(part, Item):
            mark = {True: "✓", False: "✕", None: "-"}[part.works]
            what_if = f" ({command_line(['--do', str(part.what_if)])})" if part.what_if else ""
            say(f"  {mark} {part.title}. {part.text}{what_if}")
        elif not isinstance(part, Chart) and part.rows:
            print_table(list(part.rows[0]), [list(row.values()) for row in part.rows])
            say(part.caption)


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
