"""`xrl run`, and each of its steps alone."""

from __future__ import annotations

import inspect
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any, get_origin

from typer import Exit, Option

from xrlcore.cli.options import (
    DefineOption,
    JsonOption,
    ScenarioArgument,
    SetOption,
    defined,
    keyword,
    parameters_of,
    set_parameters,
)
from xrlcore.cli.results import print_results
from xrlcore.pipeline.methods import Recipe
from xrlcore.pipeline.settings import OPTIONS
from xrlcore.pipeline.steps.table import STEPS
from xrlcore.text import duration, printable

if TYPE_CHECKING:
    from xrlcore.pipeline.execution.status import Status
    from xrlcore.pipeline.execution.workers import Workers

COMMANDS: dict[str, tuple[str, tuple[str, ...] | None]] = {
    "run": ("Train, collect, fit and explain. Run it again to resume.", None),
    **{step.name: (step.description, step.command) for step in STEPS if step.command},
}
"""Each command's help, and the steps that it does; None for all."""


def study_command(name: str) -> Callable[..., None]:
    """The command for one step, or for `run`, with an option for every setting."""
    about, steps = COMMANDS[name]

    def command(
        scenario: ScenarioArgument,
        out: Annotated[str, Option(metavar="DIR", help="The study's folder.")],
        quick: Annotated[bool, Option("--quick", help="A small budget, to try things.")] = False,
        overrides: SetOption = None,
        define: DefineOption = None,
        jobs: Annotated[
            int | None, Option(min=1, max=1024, help="Tasks at a time. Default: one a core.")
        ] = None,
        scheduler: Annotated[
            str | None,
            Option(metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://HOST:8786."),
        ] = None,
        as_json: JsonOption = False,
        **given: Any,
    ) -> None:
        from xrlcore.pipeline.execution.run_study import prepare, run_study
        from xrlcore.pipeline.storage.locate import output_folder

        changes = {
            key: _split(value) if isinstance(value, list) else value
            for key, value in given.items()
            if value not in (None, [])
        }
        changes["definitions"] = defined(define)
        folder, trains = output_folder(out), steps is None or "train" in steps
        model, settings = prepare(scenario, overrides or (), folder, changes, trains, quick)
        try:
            # Standard output is for results, whatever a user's policy prints.
            with redirect_stdout(sys.stderr), _status_display() as show:
                pool = _workers(scheduler, jobs)
                study = run_study(
                    model, folder, settings, steps=steps, workers=pool, on_status=show
                )
        except KeyboardInterrupt:
            print(
                "Stopped. Finished steps are kept: repeat the command to resume.", file=sys.stderr
            )
            raise Exit(130) from None
        print_results(study, as_json)

    *fixed, _ = parameters_of(command)
    set_parameters(command, [*fixed, *_setting_options()])
    command.__doc__ = about
    return command


def _workers(scheduler: str | None, jobs: int | None) -> Workers:
    from xrlcore.pipeline.execution.cluster import ClusterWorkers
    from xrlcore.pipeline.execution.workers import LocalWorkers

    return LocalWorkers(jobs) if scheduler is None else ClusterWorkers(scheduler, jobs)


def _split(values: list[str]) -> list[str]:
    parts = (part.strip() for value in values for part in value.split(","))
    return [part for part in parts if part not in ("", "none")]


def _setting_options() -> Iterator[inspect.Parameter]:
    for name, field in OPTIONS.items():
        is_list = get_origin(field.annotation) is tuple
        kind: Any = list[str] if is_list else field.annotation
        kind = str if kind is Recipe else kind
        default = (",".join(map(str, field.default)) or "none") if is_list else field.default
        option = Option(help=f"{field.description} Default: {default}.")
        yield keyword(name, Annotated[kind | None, option])


@contextmanager
def _status_display() -> Iterator[Callable[[Status], None]]:
    """A live line on a terminal; elsewhere a new line for each finished task, or half minute."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    console = Console(stderr=True)
    shown, failed = (-1, 0.0), 0

    with Live(console=console, transient=True) as live:

        def show(status: Status) -> None:
            nonlocal shown, failed
            if status.running:  # or else the run ends now, with that error
                for failure in status.failures[failed:]:
                    console.out(printable(failure), highlight=False)
                failed = len(status.failures)
            running = ", ".join(f"{name} {done:.0%}" for name, (done, _) in status.running.items())
            line = printable(
                f"{status.fraction:4.0%}  {status.done} of {status.total} tasks, "
                f"about {duration(status.seconds_left)} left  {running}"
            )
            if console.is_terminal:
                live.update(Text(line))
            elif status.done != shown[0] or time.monotonic() - shown[1] > 30:
                shown = status.done, time.monotonic()
                print(line, file=sys.stderr, flush=True)

        yield show
