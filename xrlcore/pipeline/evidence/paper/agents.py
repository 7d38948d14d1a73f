"""The paper's three variants at one stage of their training: all that a claim is judged on.

As in the paper, surrogates are Random Forests on the `action` target.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from xrlcore.attribution.results import Fit
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.results import Checkpoint, Score
from xrlcore.pipeline.steps.table import EXPLAIN, FIT, IMITATORS, MATURITY, SCORE
from xrlcore.pipeline.task import Subject
from xrlcore.policies.variants import PAPER_VARIANTS
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.records import Array

FOREST = "random_forest"


@dataclass
class Agent:
    """Whatever is known of one training seed of one variant."""

    subject: Subject
    score: Score
    fit: Fit | None = None
    importance: Array | None = None  # each feature's mean |SHAP| in the forest
    checkpoints: list[Checkpoint] = field(default_factory=list)  # in which to look for an inset


@dataclass(frozen=True)
class Stage:
    agents: list[Agent]
    columns: FeatureTable
    is_papers_setting: bool

    def of(self, *variants: str) -> list[Agent]:
        return [agent for agent in self.agents if agent.subject.name in variants]

    def scores(self, variant: str) -> list[Score]:
        return [agent.score for agent in self.of(variant)]

    def importances(self, *variants: str) -> list[Array]:
        found = (agent.importance for agent in self.of(*variants))
        return [values for values in found if values is not None and values.any()]


def _stage(measured: Measurements, agents: list[Agent]) -> Stage:
    """A variant that the study has redefined is not the paper's, whatever its name."""
    defined = measured.settings.definitions
    names = [one.name for one in PAPER_VARIANTS if defined.get(one.name, one) == one]
    is_papers = measured.scenario.fingerprint == load_scenario("paper").fingerprint
    columns = FeatureTable(measured.scenario.k)
    return Stage([one for one in agents if one.subject.name in names], columns, is_papers)


def final_stage(measured: Measurements) -> Stage:
    agents = []
    for subject, score in measured.of(SCORE).items():
        agent = Agent(subject, score, checkpoints=measured.of(MATURITY).get(subject, []))
        fits, summaries = measured.of(FIT).get(subject), measured.of(EXPLAIN).get(subject)
        if fits and FOREST in fits["action"].families:  # a study may choose its own families
            agent.fit = fits["action"]
        if summaries and FOREST in summaries["action"].importance:
            agent.importance = np.sum(summaries["action"].importance[FOREST], axis=0)
        agents.append(agent)
    return _stage(measured, agents)


def checkpoint_stages(measured: Measurements) -> dict[int, Stage]:
    """By training step, earliest first. Step 0 is left out: random weights show any pattern."""
    by_step: dict[int, list[Agent]] = {}
    for subject, checkpoints in measured.of(MATURITY).items():
        fits = measured.of(IMITATORS).get(subject, {})
        for at in checkpoints:
            agent = Agent(subject, at, fits.get(at.step), np.array(at.importance), [at])
            by_step.setdefault(at.step, []).append(agent)
    stages = {step: _stage(measured, by_step[step]) for step in sorted(by_step) if step}
    return {step: stage for step, stage in stages.items() if stage.agents}
