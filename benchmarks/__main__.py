"""`python -m benchmarks [library] [commands] [why] [assessment] [studies] [browser]`."""

from argparse import ArgumentParser

from benchmarks import assessment, browser, commands, library, why

parser = ArgumentParser(description="Time xrlcore through each interface.")
parser.add_argument(
    "groups", nargs="*", default=["library", "commands", "why", "assessment", "studies", "browser"]
)
parser.add_argument("--play", type=float, default=60, help="seconds of play in the browser")
arguments = parser.parse_args()
groups = {
    "library": library.main,
    "commands": commands.main,
    "why": why.main,
    "assessment": assessment.main,
    "studies": commands.studies,
    "browser": lambda: browser.main(arguments.play),
}
for group in arguments.groups:
    groups[group]()
