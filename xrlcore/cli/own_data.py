"""`xrl topology`, `xrl templates`, `xrl find-load` and `xrl import-agent`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from xrlcore.cli.options import (
    JsonOption,
    PolicyOption,
    ScenarioArgument,
    SeedOption,
    SetOption,
    StudyOption,
)
from xrlcore.cli.output import print_json, progress_bar, say
from xrlcore.errors import InputError
from xrlcore.text import bounds, percent, plural, some


def topology(
    file: Annotated[
        str,
        Argument(metavar="FILE", help="A topology file, a name such as germany50, or a scenario."),
    ],
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read a topology, and any tables given with --set, and say what was found in them."""
    from xrlcore.inputs.notes import gathering
    from xrlcore.sim.facts import network_json, real_network_facts
    from xrlcore.sim.presets import load_network, parse_overrides

    with gathering(pass_on=False) as said:  # they are printed below
        scenario = load_network(file, **parse_overrides(overrides or ()))
    found, notes = scenario.topology, list(dict.fromkeys([*scenario.topology.notes, *said]))
    if as_json:
        print_json(network_json(scenario) | {"notes": notes})
        return
    lengths = [link.km for link in found.links]
    say(
        f"{found.name}: {plural(len(found.nodes), 'node')} and {plural(len(lengths), 'link')} of "
        f"{min(lengths):,.1f} to {max(lengths):,.1f} km, {found.total_km:,.1f} km in all."
    )
    say(f"Nodes: {some(found.labels, 12)}")
    for note in [*real_network_facts(scenario), *notes]:
        say(f"- {note}")


def templates(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write them.")],
) -> None:
    """Write example files: one of every table, and two scenarios that use them."""
    from xrlcore.files import write_atomically
    from xrlcore.network.tables.templates import TEMPLATES

    if taken := [name for name in TEMPLATES if (folder / name).exists()]:
        raise InputError(f"{str(folder)!r} already holds {some(taken)}. Choose another folder.")
    for name, content in TEMPLATES.items():
        write_atomically(folder / name, content())
        say(folder / name)


def find_load(
    scenario: ScenarioArgument,
    blocking: Annotated[str, Option(metavar="RATE", help="As 1% or 0.01.")] = "1%",
    policy: PolicyOption = "ksp-ff",
    requests: Annotated[
        int | None, Option(help="Requests counted at each load tried. Default: enough for RATE.")
    ] = None,
    seed: SeedOption = 0,
    overrides: SetOption = None,
    study: StudyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the load at which a policy blocks a chosen share of requests."""
    from xrlcore.pipeline.runs import Run
    from xrlcore.sim import load_search

    target = load_search.parse_blocking(blocking)
    run = Run(scenario, policy, seed, (*(overrides or ()), "load=1"), study)
    model = run.open_scenario()
    with progress_bar("Searching") as progress:
        load, evaluation = load_search.find_load(
            lambda at: run.overriding(f"load={at.load}").open_policy(),
            model,
            target,
            requests=requests,
            seed=seed,
            progress=progress,
        )
    real_load = model.replace(load=load).real_load
    if as_json:
        figures = {"load": load, "real_load": real_load, "target": target}
        print_json({"scenario": model.name, "policy": policy, **figures, **evaluation.summary()})
        return
    blocked = evaluation.interval
    real = f" ({real_load:.4g} after truncation)" if model.truncate_holding else ""
    say(
        f"At {load:g} Erlang{real}, {policy} blocks {percent(blocked.mean)} of "
        f"{evaluation.requests:,} requests (95% interval {bounds(blocked)})."
    )
    say(f"Use it with: --set load={load:g}")


def import_agent(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE.zip...", help="What model.save() wrote. Several are one agent's seeds."
        ),
    ],
    scenario: ScenarioArgument,
    out: Annotated[
        Path, Option("--out", "--study", metavar="DIR", help="A study, or a folder for a new one.")
    ],
    name: Annotated[str | None, Option(help="Default: after the first file.")] = None,
    seed: Annotated[int, Option(help="The training seed that the first file stands for.")] = 0,
    actions: Annotated[str, Option(help="argmax, or sampled from its probabilities.")] = "argmax",
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Import a PPO, MaskablePPO, A2C or DQN agent, given the scenario that it was trained on."""
    from xrlcore.pipeline.own_data import imports
    from xrlcore.pipeline.runs import Run

    model = Run(scenario, overrides=tuple(overrides or ())).open_scenario()
    name = imports.agent_name(files[0]) if name is None else name
    found = [
        imports.import_agent(file, model, out, name, seed=number, actions=actions)
        for number, file in enumerate(files, seed)
    ]
    names = [one.policy.name for one in found]
    notes = list(dict.fromkeys(note for one in found for note in one.notes))
    if as_json:
        print_json({"policy": names[0], "policies": names, "study": str(out), "notes": notes})
        return
    say(f"Imported {some([repr(one) for one in names])} into {str(out)!r}.")
    for note in notes:
        say(f"- {note}")
    say(f"Try it: {Run(str(out), names[0]).command('simulate')}")
