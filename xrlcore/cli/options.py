"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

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
JsonOption = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
