"""A study's sections, grouped by the reader's question."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.step import Step
from xrlcore.pipeline.steps.table import CHECKS, FIT, LOADS, MATURITY, RULES, SCORE
from xrlcore.report.parts import Section
from xrlcore.report.study.choices import Choices
from xrlcore.report.study.sections import (
    behaviour,
    features,
    other_steps,
    paper,
    performance,
    rules,
    seeds,
    surrogates,
)


class Topic(NamedTuple):
    sections: Callable[[Measurements, Choices], list[Section]]
    heeds: tuple[str, ...] = ()  # fields of `Choices`; or "source", own values or a surrogate's
    about_one: Step[Any] | None = None  # it is about one policy, among the subjects of this step
    on_the_spot: Step[Any] | None = None  # policies that lack this step are worth running now


class View(NamedTuple):
    question: str
    topics: list[Topic]
    appendix: list[Topic]


_SURROGATE = ("source", "target", "family")

VIEWS = {
    "Differences": View(
        "Which policy is best, and do the variants really differ?",
        [Topic(seeds.variants_differ), Topic(performance.blocking, on_the_spot=SCORE)],
        [
            Topic(seeds.pairs, _SURROGATE),
            Topic(behaviour.decisions),
            Topic(performance.rewards),
            Topic(other_steps.tables),
        ],
    ),
    "Load": View(
        "How much load does each policy carry?", [Topic(performance.load, on_the_spot=LOADS)], []
    ),
    "Features": View(
        "What drives each agent?",
        [Topic(features.importance, _SURROGATE)],
        [Topic(features.by_route, _SURROGATE), Topic(rules.rules, ("rules",), RULES)],
    ),
    "Learning": View(
        "How do the agents learn?",
        [Topic(behaviour.learning)],
        [Topic(behaviour.maturity, ("source",), MATURITY)],
    ),
    "Surrogates": View(
        "Do the surrogates stand for the agents?",
        [Topic(surrogates.tests, ("target",)), Topic(surrogates.fidelity, ("target",))],
        [
            Topic(surrogates.by_class, ("target",), FIT),
            Topic(surrogates.deletion, ("target",), CHECKS),
        ],
    ),
    "Paper": View(
        "Do the paper's claims hold?",
        [Topic(paper.claims), Topic(paper.along_checkpoints)],
        [Topic(paper.rules)],
    ),
}


def sections_of(topics: list[Topic], measured: Measurements, choices: Choices) -> list[Section]:
    return [section for topic in topics for section in topic.sections(measured, choices)]


def for_every_policy(topics: list[Topic], measured: Measurements) -> list[Section]:
    """Like `sections_of` with the default choices, but a topic about one policy is repeated."""
    sections = []
    for topic in topics:
        policies = list(measured.by_policy(topic.about_one)) if topic.about_one else []
        for policy in policies or [Choices.policy]:
            sections += topic.sections(measured, Choices(policy=policy))
    return sections
