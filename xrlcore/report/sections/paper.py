"""The paper's claims beside our measurements."""

from __future__ import annotations

from collections import Counter

from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.paper.claims import is_papers_setting, paper_claims
from xrlcore.pipeline.evidence.paper.verdicts import CALIBRATED, FAILS, HOLDS, UNKNOWN
from xrlcore.pipeline.steps.table import SCORE
from xrlcore.policies.registry import VARIANTS
from xrlcore.report.parts import Part, Section, Table
from xrlcore.report.sections.parts import Choices, waiting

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
    if not VARIANTS.keys() & measured.by_policy(SCORE).keys():
        return waiting(title, "PPO agents to test them on")
    claims = paper_claims(measured)
    counts = Counter(claim.verdict for claim in claims)
    tally = ", ".join(f"{verdict}: {counts[verdict]}" for verdict in _SIGNS if counts[verdict])
    answer = f"Of the paper's {len(claims)} claims here, {tally}."
    notes = []
    if not is_papers_setting(measured):
        notes.append("This is not the paper's setting. The study named paper comes closest to it.")
    if all(len(seeds) < 2 for seeds in measured.by_policy(SCORE).values()):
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
