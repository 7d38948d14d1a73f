"""`xrl dashboard`."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from typer import Option

from xrlcore.cli.options import ScenarioArgument, SetOption, StudyOption, TraceOption
from xrlcore.locations import shipped


def dashboard(
    scenario: ScenarioArgument = "operator",
    overrides: SetOption = None,
    study: StudyOption = None,
    policy: Annotated[
        list[str] | None,
        Option(help="The policy to open with, such as module:function. Repeat to offer several."),
    ] = None,
    trace: TraceOption = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: 8501, or the next free.")
    ] = None,
    address: Annotated[
        str, Option(help="Where to listen. Beyond loopback, the dashboard is view-only.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name that viewers use, such as a proxy's. Repeatable."),
    ] = None,
    allow_jobs: Annotated[
        bool, Option("--allow-jobs", help="Let viewers beyond loopback upload and train.")
    ] = False,
    browser: Annotated[bool, Option(help="Open the dashboard in a browser.")] = True,
) -> None:
    """Serve the dashboard."""
    from xrlcore.pipeline.runs import Run
    from xrlcore.serving import SERVED_VARIABLE, Served, is_loopback

    served = Served(
        scenario=scenario,
        overrides=tuple(overrides or ()),
        study=study,
        policies=tuple(policy or ()),
        trace=trace,
        allow_jobs=allow_jobs,
    )
    # A wrong name stops here, with a message, and not in the browser.
    run = Run(scenario, "ksp-ff", 0, served.overrides, study, trace)
    run.open_scenario()
    run.open_study()
    if trace:
        run.traffic()
    for name in served.policies:
        Run(scenario, name, 0, served.overrides, study).open_policy()
    os.environ[SERVED_VARIABLE] = served.model_dump_json()

    # As flags, our settings hold in any working folder, and over the user's own config files.
    config = tomllib.loads((shipped(".streamlit") / "config.toml").read_text(encoding="utf-8"))
    server = config["server"]
    server["address"] = address
    if allow_host or is_loopback(address):
        server["allowedHosts"] += [address, *(allow_host or ())]
    else:  # viewers on the network know this machine by names that we cannot guess
        server["allowedHosts"] = ["*"]
    if port:
        server["port"] = port
    if not browser:
        server["headless"] = True

    from streamlit.web.cli import main

    main(["run", str(shipped("dashboard") / "Home.py"), *_flags(config)], prog_name="streamlit")


def _flags(config: Mapping[str, Any], prefix: str = "--") -> Iterator[str]:
    for key, value in config.items():
        if isinstance(value, dict):
            yield from _flags(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield from (f"{prefix}{key}={item}" for item in value)
        else:
            yield f"{prefix}{key}={value}"
