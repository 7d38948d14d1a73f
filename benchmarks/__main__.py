"""`python -m benchmarks [GROUP...]`: by default, every group."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from benchmarks import assessment, browser, commands, library, why

groups: dict[str, Callable[[], None]] = {
    "library": library.main,
    "commands": commands.main,
    "why": why.main,
    "assessment": assessment.main,
    "studies": commands.studies,
    "browser": lambda: browser.main(arguments.play),
    "answers": browser.answers,
}
parser = ArgumentParser(description="Time xrlcore through each interface.")
parser.add_argument("groups", nargs="*", default=list(groups), help=", ".join(groups))
parser.add_argument("--play", type=float, default=60, help="seconds of play in the browser")
arguments: Namespace = parser.parse_args()
for group in arguments.groups:
    groups[group]()
