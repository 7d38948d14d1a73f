"""A table for each step that has no view of its own."""

from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.table import STEPS
from xrlcore.report.parts import Section, Table
from xrlcore.report.study.choices import Choices


def tables(measured: Measurements, choices: Choices) -> list[Section]:
    sections = []
    for step in STEPS:
        if step.columns and (results := measured.of(step)):
            rows = [
                {"Policy": subject.policy_name, **step.columns(result)}
                for subject, result in results.items()
            ]
            title = step.name.replace("_", " ").capitalize()
            sections.append(Section(title, step.description, [Table(step.name, rows, "")]))
    return sections
