"""`python -m benchmarks [GROUP...]`: by default, every group."""

from argparse import ArgumentParser
from collections.abc import Callable

from benchmarks import assessment, browser, commands, library, why

groups: dict[str, Callable[[], None]] = {
    "library": library.main,
    "commands": commands.main,
    "why": why.main,
    "assessment": assessment.main,
    "studies": commands.studies,
    "browser": browser.main,
    "answers": browser.answers,
}
parser = ArgumentParser(description="Time xrlcore through each interface.")
parser.add_argument("groups", nargs="*", default=list(groups), help=", ".join(groups))
parser.add_argument("--play", type=float, default=60, help="seconds of play in the browser")
arguments = parser.parse_args()
for group in arguments.groups:
    if group == "browser":
        browser.main(arguments.play)
    else:
        groups[group]()
