"""`xrl simulate`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

from xrlcore.cli.options import (
    DoOption,
    JsonOption,
    PolicyOption,
    ScenarioArgument,
    SeedOption,
    SetOption,
    StudyOption,
    TraceOption,
)
from xrlcore.cli.output import print_json, progress_bar, say
from xrlcore.files import DECISION_LOG
from xrlcore.limits import MAX_THREADS
from xrlcore.text import bounds, percent, some


def simulate(
    scenario: ScenarioArgument,
    policy: PolicyOption,
    requests: Annotated[
        int | None,
        Option(help="Requests counted over all streams. Default: 200,000, or the whole trace."),
    ] = None,
    seed: SeedOption = 0,
    trace: TraceOption = None,
    do: DoOption = None,
    log: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write every decision of one stream.")
    ] = None,
    threads: Annotated[
        int, Option(min=1, max=MAX_THREADS, help="Streams run at a time. The result is the same.")
    ] = 1,
    overrides: SetOption = None,
    study: StudyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a policy, and report its blocking with a 95% interval."""
    from xrlcore.pipeline.runs import Run

    run = Run(scenario, policy, seed, tuple(overrides or ()), study, trace, do or ())
    if log:
        run.check_output(log, DECISION_LOG)
    model = run.open_scenario()
    traffic = run.traffic() if trace is not None or log or do else None

    from xrlcore.sim.evaluate import evaluate

    with ExitStack() as stack:
        progress = stack.enter_context(progress_bar("Simulating"))
        agent, record = run.open_policy(), None
        if log and traffic:
            from xrlcore.sim.logs import log_file

            record = stack.enter_context(log_file(log, agent, traffic.warm_up))
        result = evaluate(
            agent,
            requests,
            seed,
            traffic=traffic,
            interventions=run.interventions,
            record=record,
            threads=threads,
            progress=progress,
        )

    figures = result.summary()
    figures["requests_per_second"] = result.requests_per_second
    if as_json:
        loads = {} if trace else {"load": model.load, "real_load": model.real_load}
        print_json({"scenario": model.name, "policy": policy, **figures, **loads})
        return
    say(
        f"{policy} blocked {percent(figures['blocking'])} of {result.requests:,} requests "
        f"(95% interval {bounds(result.interval)})."
    )
    say(f"Bit rate blocked: {percent(figures['bitrate_blocking'])}")
    mix = (f"{verdict} {percent(share)}" for verdict, share in figures["verdicts"].items())
    say(f"Verdicts: {', '.join(mix)}")
    if not trace:
        real = f" ({model.real_load:.4g} after truncation)" if model.truncate_holding else ""
        surge = f", before doubling the traffic of {some(model.surge)}" if model.surge else ""
        say(f"Load: {model.load:g} Erlang{real}{surge}")
    say(f"Speed: {result.requests_per_second:,.0f} requests a second")
