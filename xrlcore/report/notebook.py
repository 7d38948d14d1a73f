"""What the library's objects look like in a notebook. Every name is escaped."""

from __future__ import annotations

from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.findings import Findings, at_once
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.study import Study
from xrlcore.plots.theme import VERDICT_LABELS
from xrlcore.report import why
from xrlcore.report.parts import Section, Table
from xrlcore.report.render import render
from xrlcore.report.study.choices import Choices
from xrlcore.report.study.page import setting
from xrlcore.report.study.sections import performance, seeds
from xrlcore.sim.evaluate import Evaluation
from xrlcore.text import bounds, percent, plural


def diagnosis_html(diagnosis: Diagnosis) -> str:
    """The first screen of Why, without what takes long simulations."""
    findings = Findings(diagnosis, at_once(), full=False)
    sections = (build(findings, why.Choices()) for build in why.SUMMARY)
    about = f"Request {diagnosis.moment.number:,}, decided by {diagnosis.run.policy}"
    return render("notebook.html", about=about, sections=list(filter(None, sections)))


def evaluation_html(evaluation: Evaluation) -> str:
    figures = evaluation.summary()
    answer = (
        f"{percent(evaluation.blocking)} of {plural(evaluation.requests, 'request')} were blocked "
        f"(95% interval {bounds(evaluation.interval)}), and "
        f"{percent(figures['bitrate_blocking'])} of the bit rate."
    )
    shares = {VERDICT_LABELS[name]: percent(share) for name, share in figures["verdicts"].items()}
    section = Section("Blocking", answer, [Table("verdicts", [shares], "Of all requests.")])
    return render("notebook.html", about="", sections=[section])


def study_html(study: Study) -> str:
    """Each policy's blocking, and whether the variants differ."""
    measured, choices = Measurements(study), Choices()
    sections = [*performance.blocking(measured, choices), *seeds.variants_differ(measured, choices)]
    about = f"Study {study.name}: {setting(measured)}"
    return render("notebook.html", about=about, sections=sections)
