"""How much simulation a question is given. It depends on no clock, so answers repeat exactly."""

from xrlcore.policies.cost.policy import CostPolicy, Mscl
from xrlcore.sim.policy import Policy

_MICROSECONDS = 4_000_000  # of one core


def affordable_requests(policy: Policy) -> int:
    """About what this kind of policy decides in a few seconds."""
    if isinstance(policy, CostPolicy):
        cells = len(policy.expected.routes) * policy.scenario.slots
        microseconds = max(cells / (1_000 if isinstance(policy, Mscl) else 12_000), 2.5)
    elif policy.compiled() is None:
        microseconds = 5
    else:
        microseconds = 1.25 if policy.observes else 0.3
    return int(_MICROSECONDS / microseconds)
