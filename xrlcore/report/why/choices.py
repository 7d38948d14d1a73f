"""What the reader of a Why answer may pick."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    route: int | None = None  # to look at; by default the one in focus
    action: int | None = None  # to explain; by default the one taken
    instead_of: int | None = None  # the action to contrast it with
    option: int = 1  # to compare a choice by cost with; 1 is the runner-up
    surrogate: bool = True  # add the surrogate's account to the policy's own
    slow_fork: bool = True  # run the futures even if that takes minutes
