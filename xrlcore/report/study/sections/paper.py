"""The paper's claims beside our measurements."""

from __future__ import annotations

from collections import Counter

from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.paper.agents import checkpoint_stages, final_stage
from xrlcore.pipeline.evidence.paper.claims import paper_claims
from xrlcore.pipeline.evidence.paper.verdicts import CALIBRATED, FAILS, HOLDS, UNKNOWN
from xrlcore.report.parts import Part, Section, Table
from xrlcore.report.study.choices import Choices
from xrlcore.text import listed

_SIGNS = {HOLDS: "✓", FAILS: "✗", UNKNOWN: "?", CALIBRATED: "≈"}
_TALLIED = {
    HOLDS: ("holds", "hold"),
    FAILS: ("does not hold", "do not hold"),
    UNKNOWN: ("cannot be told", "cannot be told"),
    CALIBRATED: ("is calibrated", "are calibrated"),
}
_METHOD = (
    "Ayoub, Natalino and Monti, “Towards Explainable Reinforcement Learning in Optical Networks”, "
    "OFC 2024. As there, surrogates are Random Forests on the action target. Trained agents seldom "
    "choose reject, so an inset counts if any trained checkpoint shows it."
)


def claims(measured: Measurements, choices: Choices) -> list[Section]:
    title, stage = "The paper's claims", final_stage(measured)
    if not stage.agents:
        return [Section(title, "The paper's claims are about its PPO variants, and none is here.")]
    judged = paper_claims(stage)
    counts = Counter(claim.verdict for claim in judged)
    tally = [
        f"{count} {one if count == 1 else several}"
        for verdict, (one, several) in _TALLIED.items()
        if (count := counts[verdict])
    ]
    notes = [
        f"The agents follow the {measured.settings.recipe.name} recipe.",
        "Importance is by the paper's method here, so it can differ from the other views'.",
    ]
    if not stage.is_papers_setting:
        notes.append("This is not the paper's setting. The study named paper comes closest to it.")
    if not any(agent.subject.seed for agent in stage.agents):
        notes.append("With one seed a variant, most claims cannot be judged.")
    table = [
        {
            "Claim": claim.name,
            "The paper says": claim.paper,
            "Verdict": f"{_SIGNS[claim.verdict]} {claim.verdict}",
            "We measure": claim.measured,
        }
        for claim in judged
    ]
    parts: list[Part] = [" ".join(notes), Table("paper", table, _METHOD)]
    return [Section(title, f"Of the paper's {len(judged)} claims, {listed(tally)}.", parts)]


def along_checkpoints(measured: Measurements, choices: Choices) -> list[Section]:
    stages = {step: paper_claims(stage) for step, stage in checkpoint_stages(measured).items()}
    if len(stages) < 2:
        return []
    by_claim = list(zip(*stages.values(), strict=True))
    table = [
        {"Claim": history[0].name}
        | {
            f"{step:,} steps": f"{_SIGNS[claim.verdict]} {claim.figure}".strip()
            for step, claim in zip(stages, history, strict=True)
        }
        for history in by_claim
    ]
    turning = [
        history[0].name
        for history in by_claim
        if {HOLDS, FAILS} <= {claim.verdict for claim in history}
    ]
    answer = "No claim that holds at one checkpoint fails at another."
    if turning:
        answer = f"These claims hold at one checkpoint and fail at another: {listed(turning)}."
    caption = (
        f"{'; '.join(f'{sign} {verdict}' for verdict, sign in _SIGNS.items())}. Each checkpoint is "
        "judged alone, on smaller models and fewer rows, so the last may differ from the verdict."
    )
    return [Section("Along the checkpoints", answer, [Table("paper-checkpoints", table, caption)])]


def rules(measured: Measurements, choices: Choices) -> list[Section]:
    if not (stage := final_stage(measured)).agents:
        return []
    table = [{"Claim": claim.name, "Rule": claim.rule} for claim in paper_claims(stage)]
    answer = "Each verdict follows from a stated rule."
    return [Section("How the claims are judged", answer, [Table("paper-rules", table, "")])]
