"""The key evidence as plain JSON values, for `xrl results --json` and notebooks."""

from __future__ import annotations

from typing import Any

from xrlcore.pipeline.evidence.blocking import carried_load, standings
from xrlcore.pipeline.evidence.importance import usual_family
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.paper.claims import paper_claims
from xrlcore.pipeline.evidence.seeds import contrasts
from xrlcore.pipeline.evidence.trust import trust
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.study import Study


def evidence(study: Study) -> dict[str, Any]:
    """An interval is a list: mean, low, high. Surrogates are those of the `outcome` target."""
    measured = Measurements(Run(str(study.folder.resolve())))
    curves, family = measured.by_policy("loads"), usual_family(measured, "outcome")
    return {
        "policies": [
            standing._asdict()
            | {"load_at_1_percent": carried_load(curves[name]) if name in curves else None}
            for standing in standings(measured)
            for name in [standing.policy]
        ],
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
                "rules": len(found["rules"]),
                **found["fidelity"],
                "blocking": found["score"]["blocking"],
            }
            for subject, sets in measured.of("rules").items()
            for found in sets
        ],
        "paper": [claim._asdict() for claim in paper_claims(measured)],
    }
