"""The key evidence as plain JSON values, for `xrl results --json` and notebooks."""

from __future__ import annotations

from typing import Any

from xrlcore.pipeline.evidence.importance import best_source
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.paper.agents import checkpoint_stages, final_stage
from xrlcore.pipeline.evidence.paper.claims import paper_claims
from xrlcore.pipeline.evidence.rivals import load_standings, standings
from xrlcore.pipeline.evidence.seeds import contrasts
from xrlcore.pipeline.evidence.trust import trust
from xrlcore.pipeline.steps.table import RULES
from xrlcore.pipeline.study import Study


def evidence(study: Study) -> dict[str, Any]:
    """An interval is a list: mean, low, high. Surrogates are those of the `outcome` target."""
    measured = Measurements(study)
    carried = {standing.policy: standing.value for standing in load_standings(measured)}
    family = best_source(measured, "outcome")
    return {
        "policies": [
            {
                "policy": standing.policy,
                "seeds": standing.seeds,
                "blocking": standing.value,
                "rival": standing.rival.policy if standing.rival else None,
                "difference": standing.difference,
                "load_at_1_percent": carried.get(standing.policy),
            }
            for standing in standings(measured)
        ],
        "importance_from": family,
        "seeds_against_variants": {
            measure: {
                name: getattr(found, name)
                for name in ("between_seeds", "between_variants", "p_value", "verdict")
            }
            for measure, found in contrasts(measured, "outcome", family).items()
        },
        "explanation_tests": [
            found._asdict() | {"passed": found.passed} for found in trust(measured, "outcome")
        ],
        "rules": [
            {
                "policy": subject.name,
                "seed": subject.seed,
                "rules": len(found.rules),
                **found.fidelity.model_dump(),
                "blocking": found.score.blocking,
            }
            for subject, sets in measured.of(RULES).items()
            for found in sets
        ],
        "paper": [claim._asdict() for claim in paper_claims(final_stage(measured))],
        "paper_by_checkpoint": [
            {"step": step, "name": claim.name, "verdict": claim.verdict, "measured": claim.measured}
            for step, stage in checkpoint_stages(measured).items()
            for claim in paper_claims(stage)
        ],
    }
