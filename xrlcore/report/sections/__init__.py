"""A study as sections: an answer in words, then charts and tables.

The Compare page and `xrl report` both show these, so they always say the same.
"""

from collections.abc import Callable
from typing import Any

from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.step import Step
from xrlcore.pipeline.steps.table import CHECKS, FIT, MATURITY, RULES
from xrlcore.report.parts import Section
from xrlcore.report.sections import behaviour, features, paper, performance, rules, surrogates
from xrlcore.report.sections.parts import Choices

VIEWS: dict[str, Callable[[Measurements, Choices], list[Section]]] = {
    "Blocking": performance.blocking,
    "Load": performance.load,
    "Decisions": behaviour.decisions,
    "Learning": behaviour.learning,
    "Maturity": behaviour.maturity,
    "Fidelity": surrogates.fidelity,
    "Importance": features.importance,
    "Seeds": features.seeds,
    "Tests": surrogates.tests,
    "Rules": rules.rules,
    "Paper": paper.paper,
}

ABOUT_ONE: dict[str, Step[Any]] = {
    "Maturity": MATURITY,
    "Fidelity": FIT,
    "Tests": CHECKS,
    "Rules": RULES,
}
"""Views with a part about one policy, and the step whose subjects it can be."""
