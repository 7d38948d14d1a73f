"""The paper's claims beside our measurements."""

from __future__ import annotations

from collections import Counter

from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.paper.claims import paper_claims
from xrlcore.pipeline.evidence.paper.verdicts import CALIBRATED, FAILS, HOLDS, UNKNOWN
from xrlcore.policies.registry import VARIANTS
from xrlcore.report.parts import Part, Section, Table
from xrlcore.report.sections.parts import Choices, waiting
from xrlcore.sim.presets import load_scenario

_SIGNS = {HOLDS: "✓", FAILS: "✗", UNKNOWN: "?", CALIBRATED: "≈"}
_METHOD = (
    "Ayoub, Natalino and Monti, “Towards Explainable Reinforcement Learning in Optical Networks”, "
    "OFC 2024. As there, surrogates are Random Forests on the action target. Trained agents seldom "
    "choose reject, so the insets also use early checkpoints, and where need be the actions that "
    "they draw while exploring. Our training shifts and scales the rewards, and its settings are "
    "our own: a claim that does not hold here may have held for the paper's agents."
)


def paper(measured: Measurements, choices: Choices) -> list[Section]:
    title = "The paper's claims"
    if not VARIANTS.keys() & measured.by_policy("score").keys():
        return waiting(title, "PPO agents to test them on")
    claims = paper_claims(measured)
    counts = Counter(claim.verdict for claim in claims)
    held, failed = counts[HOLDS], counts[FAILS]
    answer = (
        f"Of {len(claims)} claims, {held} hold{'s' * (held == 1)} here and {failed} "
        f"do{'es' * (failed == 1)} not; for {counts[UNKNOWN]} we cannot tell, and "
        f"{counts[CALIBRATED]} is calibrated, not tested."
    )
    notes = []
    if measured.scenario.fingerprint != load_scenario("paper").fingerprint:
        notes.append("This is not the paper's setting. The study named paper comes closest to it.")
    if all(len(seeds) < 2 for seeds in measured.by_policy("score").values()):
        notes.append("With one seed a variant, most claims cannot be judged.")
    table = [
        {
            "Claim": claim.name,
            "The paper says": claim.paper,
            "Verdict": f"{_SIGNS[claim.verdict]} {claim.verdict}",
            "We measure": claim.measured,
        }
        for claim in claims
    ]
    rules = [{"Claim": claim.name, "Rule": claim.rule} for claim in claims]
    parts: list[Part] = [" ".join(notes)] if notes else []
    parts.append(Table("paper", table, _METHOD))
    parts.append(Table("paper-rules", rules, "The rule that gives each verdict."))
    return [Section(title, answer, parts)]
