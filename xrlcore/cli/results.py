"""`xrl results`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xrlcore.cli.options import JsonOption, ScenarioArgument, SetOption, StudyOption
from xrlcore.cli.output import print_json, print_table, say
from xrlcore.errors import InputError

if TYPE_CHECKING:
    from xrlcore.pipeline.study import Study


def results(
    scenario: ScenarioArgument,
    study: StudyOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a study's blocking and the fidelity of its surrogates."""
    from xrlcore.pipeline.runs import Run

    run = Run(scenario, overrides=tuple(overrides or ()), study=study)
    run.check_study()
    found = run.open_study()
    if found is None:
        raise InputError(f"No study ships for {scenario!r}. Make one with `xrl run`; pass --study.")
    print_results(found, as_json)


def print_results(study: Study, as_json: bool) -> None:
    from xrlcore.pipeline.evidence.measurements import Measurements
    from xrlcore.pipeline.evidence.records import study_results
    from xrlcore.report.study import results as tables
    from xrlcore.report.study.headlines import losses_sentence

    figures = study_results(study)
    if as_json:
        from xrlcore.pipeline.evidence.summary import evidence

        print_json(figures | {"evidence": evidence(study)})
        return
    if losses := losses_sentence(Measurements(study)):
        say(f"{losses}\n")
    if figures["blocking"]:
        say(f"Blocking on {study.settings.requests:,} unseen requests, the same for every policy")
        print_table(tables.BLOCKING_COLUMNS, map(tables.blocking_row, figures["blocking"]))
    if figures["surrogates"]:
        say("The chosen surrogates on the test split (P precision, R recall; --json has all)")
        chosen = (one for one in figures["surrogates"] if one["chosen"])
        print_table(tables.SURROGATE_COLUMNS, map(tables.surrogate_row, chosen))
    if not figures["blocking"] and not figures["surrogates"]:
        say("This study has no results yet. `xrl run` makes them.")
