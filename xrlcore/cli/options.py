"""Arguments and options that several commands share."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from xrlcore.policies import own_code
from xrlcore.policies.variants import Variant

ScenarioArgument = Annotated[
    str,
    Argument(
        metavar="SCENARIO",
        help="operator, paper, deeprmsa, deeprmsa-cost239, carrier, a TOML file, or a study.",
    ),
]
SetOption = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Override a key of the scenario. Repeatable."),
]
PolicyOption = Annotated[
    str,
    Option(
        "--policy",
        help="A heuristic, an agent of the study (masked, masked@SEED:STEP), or module:function.",
    ),
]
StudyOption = Annotated[
    str | None,
    Option("--study", metavar="DIR", help="Where agents come from. Default: the shipped study."),
]
DefineOption = Annotated[
    list[str] | None,
    Option(
        "--define",
        metavar="FILE.toml",
        help="Variants of your own. Only the functions that it names are imported. Repeatable.",
    ),
]
SeedOption = Annotated[int, Option("--seed", help="Fixes the traffic.")]
TraceOption = Annotated[
    str | None, Option("--trace", metavar="FILE", help="Requests to use instead of random ones.")
]
DoOption = Annotated[
    list[str] | None,
    Option(
        "--do",
        metavar="INTERVENTION",
        help="What if: change:N:SRC:DST:GBPS, release:N:PLACED_BY, cut:N:NODE:NODE, "
        "repair:N:NODE:NODE or inject:N:SRC:DST:GBPS, just before request N; or a remedy's "
        "wait, route, mode or move, as `xrl why` prints it. Repeatable.",
    ),
]
PageOption = Annotated[
    Path | None, Option(metavar="FILE.html", help="Also write one offline page.")
]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]


def defined(files: list[str] | None) -> dict[str, Variant]:
    with redirect_stdout(sys.stderr):  # a module may print as it is imported
        return {name: one for file in files or () for name, one in own_code.define(file).items()}


def with_define(command: Callable[..., None]) -> Callable[..., None]:
    """The command with `--define`, for one that may run an agent with extra features."""

    @wraps(command, assigned=("__name__", "__doc__"))
    def wrapped(define: list[str] | None = None, **options: Any) -> None:
        defined(define)
        command(**options)

    set_parameters(wrapped, [*parameters_of(command), keyword("define", DefineOption)])
    return wrapped


def parameters_of(command: Callable[..., None]) -> list[Parameter]:
    return list(signature(command, eval_str=True).parameters.values())


def keyword(name: str, annotation: object) -> Parameter:
    """The parameter for an option that may be left out."""
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def set_parameters(command: Callable[..., None], parameters: list[Parameter]) -> None:
    """Have Typer offer these, in place of those that the function was written with."""
    vars(command)["__signature__"] = Signature(parameters)
    command.__annotations__ = {}
