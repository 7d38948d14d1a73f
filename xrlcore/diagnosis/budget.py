"""How much simulation a question is given. It depends on no clock, so answers repeat exactly."""

from xrlcore.policies.registry import kind_of
from xrlcore.sim.policy import Policy

_MICROSECONDS = 4_000_000  # of one core


def affordable_requests(policy: Policy) -> int:
    """About what this kind of policy decides in a few seconds."""
    return int(_MICROSECONDS / kind_of(policy.name).microseconds(policy.scenario))
