"""How much simulation a question is given. It depends on no clock, so answers repeat exactly."""

from xrlcore.sim.policy import Policy


def affordable_requests(policy: Policy) -> int:
    """About what this kind of policy decides in five to ten seconds on one core."""
    if not policy.uses_features or policy.compiled() is None:
        return 600_000
    return 3_000_000 if policy.observes else 12_000_000
