"""`python -m benchmarks [library] [commands] [assessment] [studies] [browser] [--play SECONDS]`."""

from argparse import ArgumentParser

from benchmarks import assessment, browser, commands, library

parser = ArgumentParser(description="Time xrlcore through each interface.")
parser.add_argument(
    "groups", nargs="*", default=["library", "commands", "assessment", "studies", "browser"]
)
parser.add_argument("--play", type=float, default=60, help="seconds of play in the browser")
arguments = parser.parse_args()
groups = {
    "library": library.main,
    "commands": commands.main,
    "assessment": assessment.main,
    "studies": commands.studies,
    "browser": lambda: browser.main(arguments.play),
}
for group in arguments.groups:
    groups[group]()
