"""How much simulation a question is given. It depends on no clock, so answers repeat exactly."""

from xrlcore.policies.registry import kind_of
from xrlcore.sim.policy import Policy

_MICROSECONDS = 4_000_000  # of one core
_PYTHON_CALL = 80  # microseconds


def affordable_requests(policy: Policy) -> int:
    """About what this kind of policy decides in a few seconds."""
    return int(_MICROSECONDS / kind_of(policy.name).microseconds(policy.scenario))


def affordable_in_one_stream(policy: Policy) -> int:
    """A policy in Python then pays for a call at every request."""
    most = affordable_requests(policy)
    return most if policy.compiled() else min(most, _MICROSECONDS // _PYTHON_CALL)
