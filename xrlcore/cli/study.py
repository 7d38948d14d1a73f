"""`xrl run`, and each of its steps alone."""

from __future__ import annotations

import inspect
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_origin

from typer import Option

from xrlcore.cli.options import JsonOption, ScenarioArgument, SetOption
from xrlcore.cli.results import print_results
from xrlcore.pipeline.settings import QUICK, StudySettings
from xrlcore.text import duration, printable

if TYPE_CHECKING:
    from xrlcore.pipeline.runner import Status

STEPS = {
    "run": "Train, collect, fit and explain. Run it again to resume.",
    "train": "Step 1: train the agents, and measure every policy's blocking.",
    "collect": "Step 2: record the agents' decisions on unseen traffic.",
    "fit": "Step 3: fit and choose the surrogates.",
    "explain": "Step 4: explain the chosen surrogates with SHAP.",
}


def study_command(name: str) -> Callable[..., None]:
    """The command for one step, or for `run`, with an option for every field of the settings."""

    def command(
        scenario: ScenarioArgument,
        out: Annotated[Path, Option(metavar="DIR", help="The study's folder.")],
        quick: Annotated[bool, Option("--quick", help="A small budget, to try things.")] = False,
        overrides: SetOption = None,
        jobs: Annotated[
            int | None, Option(min=1, max=1024, help="Tasks at a time. Default: one a core.")
        ] = None,
        as_json: JsonOption = False,
        **given: Any,
    ) -> None:
        from xrlcore.pipeline.runner import run_study
        from xrlcore.pipeline.runs import Run
        from xrlcore.pipeline.study import MANIFEST, Study
        from xrlcore.pipeline.workers import LocalWorkers

        model = Run(scenario, overrides=tuple(overrides or ())).open_scenario()
        # `run` and `train` on a preset mean just what they say. Later steps, and a command that
        # names the folder as its scenario, carry on with the folder's settings.
        continues = name not in ("run", "train") or Path(scenario).resolve() == out.resolve()
        settings = (
            Study(out).settings if continues and (out / MANIFEST).exists() else StudySettings()
        )
        changes = {
            key: _split(value) if isinstance(value, list) else value
            for key, value in given.items()
            if value not in (None, [])
        }
        settings = settings.replace(**(QUICK if quick else {}) | changes)
        steps = {"run": None, "train": ["train", "score"]}.get(name, [name])
        with _status_display() as show:
            workers = LocalWorkers(jobs)
            study = run_study(model, out, settings, steps=steps, workers=workers, on_status=show)
        print_results(study, as_json)

    signature = inspect.signature(command, eval_str=True)
    *fixed, _ = signature.parameters.values()
    command.__signature__ = signature.replace(parameters=[*fixed, *_setting_options()])  # type: ignore[attr-defined]
    command.__annotations__ = {}
    command.__doc__ = STEPS[name]
    return command


def _split(values: list[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def _setting_options() -> Iterator[inspect.Parameter]:
    for name, field in StudySettings.model_fields.items():
        is_list = get_origin(field.annotation) is tuple
        kind: Any = list[str] if is_list else field.annotation
        default = (",".join(field.default) or "none") if is_list else field.default
        option = Option(help=f"{field.description} Default: {default}.")
        annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
        yield inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
        )


@contextmanager
def _status_display() -> Iterator[Callable[[Status], None]]:
    """A live line on a terminal; elsewhere a new line for each finished task, or half minute."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    console = Console(stderr=True)
    shown = -1, 0.0

    with Live(console=console, transient=True) as live:

        def show(status: Status) -> None:
            nonlocal shown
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
