"""`xrl assess` and `xrl plan`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from xrlcore.cli.options import (
    JsonOption,
    PageOption,
    PolicyOption,
    ScenarioArgument,
    SeedOption,
    SetOption,
    StudyOption,
    TraceOption,
)
from xrlcore.cli.output import print_json, print_section, progress_bar, say
from xrlcore.files import PAGE, write_atomically

TargetOption = Annotated[
    str, Option(metavar="RATE", help="The share of requests that may be rejected, as 1% or 0.01.")
]


def assess(
    scenario: ScenarioArgument,
    policy: PolicyOption,
    against: Annotated[
        str | None,
        Option(metavar="POLICY", help="The baseline. Default: the best first-fit heuristic."),
    ] = None,
    target: TargetOption = "1%",
    requests: Annotated[
        int | None,
        Option(help="Under the usual traffic; cuts and changes get 15%. Default: up to 1,000,000."),
    ] = None,
    seed: SeedOption = 0,
    trace: TraceOption = None,
    out: PageOption = None,
    overrides: SetOption = None,
    study: StudyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say whether a policy can be trusted: whom it refuses, and what cuts and surges do to it."""
    from xrlcore.assessment import text
    from xrlcore.assessment.assessment import FIRST_STAGE, STAGES, Assessment, begin
    from xrlcore.assessment.export import assessment_json
    from xrlcore.assessment.findings import findings, parse_target
    from xrlcore.assessment.stored import runner_of
    from xrlcore.pipeline.runs import Run

    rate = parse_target(target)
    run = Run(scenario, policy, seed, tuple(overrides or ()), study, trace)
    if out:
        run.check_output(out, PAGE)
    runner, told = runner_of(run, against), set[str]()

    def tell_what_is_new(assessment: Assessment) -> None:
        for finding in findings(assessment, rate):
            if not as_json and finding.name not in told:
                told.add(finding.name)
                say(f"\n{text.VERDICTS[finding.passed]}: {text.QUESTIONS[finding.name].title}")
                say(f"  {text.sentence(assessment, finding, rate)}\n  {finding.command(run)}")

    with progress_bar(FIRST_STAGE) as progress:
        assessment = begin(runner, policy, against, requests, progress)
    if not as_json:
        say(text.setting(run))
    for description, stage in STAGES.items():
        tell_what_is_new(assessment)
        with progress_bar(description) as progress:
            assessment = stage(assessment, progress)
    tell_what_is_new(assessment)
    if out:
        from xrlcore.report.assessment.questions import assessment_page

        write_atomically(out, assessment_page(run, assessment, rate).encode())
    if as_json:
        print_json(assessment_json(run, assessment, rate))
    else:
        say(f"\n{text.method(assessment)}")
        if out:
            say(f"Wrote {out}")


def plan(
    scenario: ScenarioArgument,
    policy: PolicyOption,
    target: TargetOption = "1%",
    costs: Annotated[
        Path | None,
        Option(metavar="FILE", help="A table of source, target and cost. Default: each link's km."),
    ] = None,
    seed: SeedOption = 0,
    trace: TraceOption = None,
    overrides: SetOption = None,
    study: StudyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the links to give another fibre, to reach a blocking target at least cost."""
    from xrlcore.assessment.export import plan_json
    from xrlcore.assessment.findings import parse_target
    from xrlcore.assessment.stored import runner_of
    from xrlcore.assessment.upgrades import text
    from xrlcore.assessment.upgrades.costs import read_costs
    from xrlcore.assessment.upgrades.plan import free_alternatives, plan_upgrades
    from xrlcore.pipeline.runs import Run

    rate = parse_target(target)
    run = Run(scenario, policy, seed, tuple(overrides or ()), study, trace)
    runner = runner_of(run)
    prices = read_costs(costs, runner.scenario.topology)

    def tell(upgrades: tuple[int, ...], blocking: float) -> None:
        print(text.so_far(prices, upgrades, blocking), file=sys.stderr)

    with progress_bar("Trying the other policies") as progress:
        rivals = free_alternatives(runner, policy, progress)
    if not as_json:
        say(text.alternatives_sentence(rivals, rate, run.open_scenario()))
    with progress_bar("Trying upgrades") as progress:
        found = plan_upgrades(runner, policy, rate, prices, progress, tell)
    if as_json:
        print_json(plan_json(found, rivals))
        return
    from xrlcore.report.assessment.plan import plan_section

    print_section(plan_section(found))
    if found.upgrades:
        say(f"Try it: {found.condition.run(run).command('simulate')}")
