"""What other policies make of the same request."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from xrlcore.errors import InputError
from xrlcore.pipeline.runs import Run
from xrlcore.progress import Progress, silent
from xrlcore.sim.records import VERDICTS
from xrlcore.sim.replay import Moment
from xrlcore.sim.route import Route


class Opinion(NamedTuple):
    """A policy's decision. Without a verdict, `problem` says why it cannot run here."""

    policy: str
    verdict: str | None
    route: Route | None = None  # if accepted
    slot: int = -1
    problem: str = ""
    blocking: float | None = None  # of its own run, from the warm-up to this request

    @property
    def carried(self) -> bool:
        return self.route is not None


def other_policies(run: Run) -> list[str]:
    return [name for name in run.policy_names() if name != run.policy]


def in_this_state(run: Run, moment: Moment, name: str) -> Opinion:
    """What another policy does, on its own routes, with the spectrum that this run left."""
    try:
        policy = replace(run, policy=name).open_policy()
        log = moment.before.on(policy.network, policy.observed).run(policy, moment.request[None])
    except InputError as error:
        return Opinion(name, None, problem=str(error))
    decision = log.decisions[0, 0]
    route = policy.network.route(decision["route"]) if decision["route"] >= 0 else None
    return Opinion(name, VERDICTS[decision["verdict"]], route, int(decision["slot"]))


def from_the_start(run: Run, number: int, name: str, progress: Progress = silent) -> Opinion:
    """What became of the request when another policy handled the same traffic from request 0."""
    try:
        moment = run.vary(policy=name).replay().moment(number, progress)
    except InputError as error:
        return Opinion(name, None, problem=str(error))
    blocking = moment.blocked / moment.counted if moment.counted else None
    return Opinion(name, moment.verdict, moment.route, moment.slot, blocking=blocking)
