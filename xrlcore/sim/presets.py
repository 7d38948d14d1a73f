"""The built-in scenarios, and scenarios from names, files and overrides."""

from __future__ import annotations

import logging
import tomllib
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from xrlcore.errors import InputError, quote, unknown
from xrlcore.inputs.notes import gathering, note
from xrlcore.inputs.sources import is_file
from xrlcore.limits import MAX_SETTINGS_BYTES
from xrlcore.locations import study_folders
from xrlcore.network.readers import NAMES, SUFFIXES, read_topology
from xrlcore.network.topology import Topology
from xrlcore.sim import spellings
from xrlcore.sim.scenario import Scenario
from xrlcore.text import percent

KEYS = (
    *(key for key in Scenario.model_fields if key != "notes"),
    "default_km",
    "fibres",
    "equipment",
)
FILE_KEYS = (
    "topology",
    "traffic",
    "modulations",
    "routes",
    "transceivers",
    "equipment",
    "fibres",
    "reserved",
    "lightpaths",
)
"""The keys whose value may name a file."""

CARRIER = Path(__file__).with_name("carrier") / "scenario.toml"
_NSFNET_320 = {"topology": "nsfnet", "slots": 320, "spectrum": "shared", "traffic": "deeprmsa"}
_BENCHMARK = {
    "slots": 100,
    "spectrum": "per-direction",
    "traffic": "uniform",
    "truncate_holding": True,
}
PRESETS: dict[str, dict[str, Any] | Path] = {
    "operator": {**_NSFNET_320, "load": 500},
    # The paper states no load. At this one 62.5% of requests are accepted, which its 60% fall
    # in reward implies: a calibration, not a reproduced result.
    "paper": {**_NSFNET_320, "load": 1300},
    "deeprmsa": {**_BENCHMARK, "topology": "nsfnet", "load": 250},
    "deeprmsa-cost239": {**_BENCHMARK, "topology": "cost239", "load": 600},
    "carrier": CARRIER,
}


def load_scenario(source: str | Path | Scenario = "operator", /, **overrides: Any) -> Scenario:
    """A scenario from a built-in name or a TOML file, with some keys overridden.

    A topology's file or name stands for that network with the default settings, at the load
    where the best first-fit heuristic blocks 1%. Nodes go by id or label here; `Scenario.replace`
    takes positions.
    """
    if isinstance(source, Scenario):
        return _scenario(source.settings(), {}, overrides)
    return _scenario({}, _written(source), overrides)


def load_network(source: str, /, **overrides: Any) -> Scenario:
    """A scenario or a topology, to look at and not to simulate, so with no search for a load."""
    is_scenario = source in PRESETS or Path(source).suffix.lower() == ".toml"
    if is_scenario:
        return load_scenario(source, **{"load": 0} | overrides)
    # One route a pair keeps the largest networks within the limit on routes.
    return _scenario({}, {"k": 1, "topology": source}, overrides | {"load": 0})


def parse_overrides(pairs: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` texts as settings. A value is TOML, or else plain text."""
    overrides = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"An override is KEY=VALUE; got {quote(pair)}.")
        try:
            overrides[key] = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            overrides[key] = text
    return overrides


def named_files(source: str | None, overrides: Mapping[str, Any]) -> list[Path]:
    """Whatever may be a file among a scenario's values. With no `source`, among the overrides."""
    written = {**({} if source is None else _written(source)), **overrides}
    values = (written.get(key) for key in FILE_KEYS)
    return [Path(value) for value in values if isinstance(value, str | Path)]


def _scenario(
    settled: dict[str, Any], in_file: dict[str, Any], overrides: dict[str, Any]
) -> Scenario:
    """`settled` keys are as a scenario holds them, and the others as a user writes them."""
    before, written = settled | in_file, in_file | overrides
    for key in written:
        if key not in KEYS:
            raise unknown("key", key, KEYS)
    if "topology" not in before | written:
        raise InputError("The key 'topology' is missing.")
    default_km = written.pop("default_km", None)
    topology = read_topology((before | written)["topology"], default_km)
    if "topology" in overrides:
        _check_inherited(before, overrides, topology, default_km)
    _check_grid_is_kept(settled, written)
    scenario = _resolve(settled, written, topology)
    load = written.get("load")
    if not _is_blocking(load):
        return scenario
    # Overriding these asks what they do to blocking, so the load must not make up for them.
    others = {key: value for key, value in overrides.items() if key not in ("fibres", "surge")}
    if others.keys() != overrides.keys():
        return scenario.replace(load=_scenario(settled, in_file, others).load)
    return _at_blocking(scenario, load)


def is_bare_topology(source: str | Path) -> bool:
    """It names a network, and no scenario."""
    return source not in PRESETS and (source in NAMES or Path(source).suffix.lower() in SUFFIXES)


def _written(source: str | Path) -> dict[str, Any]:
    if source in PRESETS:
        preset = PRESETS[str(source)]
        return _read(preset) if isinstance(preset, Path) else {"name": source, **preset}
    if is_bare_topology(source):
        return {"name": Path(source).stem, "topology": source, "load": "best 1%"}
    return _read(Path(source))


def _read(path: Path) -> dict[str, Any]:
    if not is_file(path):
        raise unknown("scenario", str(path), [*PRESETS, *study_folders(), *NAMES])
    try:
        if path.stat().st_size > MAX_SETTINGS_BYTES:
            raise ValueError(f"it is larger than {MAX_SETTINGS_BYTES // 2**20} MB")
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read the scenario {str(path)!r}: {error}.") from None
    # Files named in a scenario lie beside it, wherever the command is run.
    for key in FILE_KEYS:
        value = values.get(key)
        if isinstance(value, str) and (Path(value).suffix or is_file(path.parent / value)):
            values[key] = path.parent / value
    return {"name": path.stem, **values}


def _check_inherited(
    before: Mapping[str, Any], overrides: Mapping[str, Any], topology: Topology, default_km: Any
) -> None:
    """Some keys refer to one network's nodes. They pass only to a network that is linked alike."""
    neutrals = {
        "traffic": "uniform",
        "routes": "shortest",
        "lightpaths": "none",
        "reserved": "none",
    }
    for key, neutral in neutrals.items():
        if key in overrides or before.get(key) in (None, (), [], neutral, "demands"):
            continue
        with gathering(pass_on=False):
            old = read_topology(before.get("topology", topology), default_km)
        has_same_links = old.link_between.keys() == topology.link_between.keys()
        if len(old.nodes) != len(topology.nodes) or not has_same_links:
            raise InputError(
                f"The scenario's {key!r} was written for the topology {old.name!r}, not for "
                f"{topology.name!r}. Override it too: {key}={neutral}, or a file."
            )


def _check_grid_is_kept(settled: Mapping[str, Any], written: Mapping[str, Any]) -> None:
    """A scenario holds its ranges as slots, which another grid would move to other frequencies."""
    held = [key for key in ("lightpaths", "reserved") if settled.get(key) and key not in written]
    for key in ("slot_ghz", "start_thz"):
        if held and written.get(key, settled[key]) != settled[key]:
            raise InputError(
                f"The scenario's {held[0]!r} lie on the grid of {key} = {settled[key]:g}. To "
                f"change that, override them too: {held[0]}=none, or a file."
            )


def _resolve(
    settled: Mapping[str, Any], written: Mapping[str, Any], topology: Topology
) -> Scenario:
    """Replace names, file names and shorthands by the data that they stand for."""
    notes = [(key, text) for key, text in settled.get("notes", ()) if key not in written]

    def read(key: str, spelling: Callable[..., Any], *context: Any) -> Any:
        with gathering() as said:
            value = spelling(written.get(key), *context)
        notes.extend((key, text) for text in said)
        return value

    topology = read("fibres", spellings.fibres, topology)
    from_gnpy = read("equipment", spellings.equipment, written.get("topology"), topology)
    values = {**settled, "topology": topology, **from_gnpy}
    values |= {key: written[key] for key in written.keys() - {"topology", "fibres", "equipment"}}
    spelt: dict[str, tuple[Any, ...]] = {
        "traffic": (spellings.traffic, topology),
        "routes": (spellings.routes, topology),
        "modulations": (spellings.modulations,),
        "transceivers": (spellings.transceivers,),
        "bit_rates": (spellings.bit_rates,),
        "max_km": (spellings.optional_number,),
        "add_drop_gsnr_db": (spellings.optional_number,),
    }
    values |= {key: read(key, *spelling) for key, spelling in spelt.items() if key in written}
    if _is_blocking(values.get("load")):
        values["load"] = 1
    if values.get("transceivers") and written.get("modulations", "default") != "default":
        note("The key 'modulations' is not used, because 'transceivers' take its place.")

    # Ranges are read last, against the grid that the other keys have settled.
    ranges = {"reserved": spellings.reserved, "lightpaths": spellings.lightpaths}
    ranges = {key: spelling for key, spelling in ranges.items() if key in written}
    scenario = Scenario.build(**values | dict.fromkeys(ranges, ()))
    for key, spelling in ranges.items():
        scenario = scenario.replace(**{key: read(key, spelling, scenario)})
    if scenario.routes:
        from xrlcore.network.tables.routes import check_coverage

        check_coverage(scenario.topology, scenario.routes, scenario.traffic)
    return scenario.model_copy(update={"notes": tuple(notes)})


def _is_blocking(load: Any) -> bool:
    return isinstance(load, str) and load.rstrip().endswith("%")


@lru_cache(maxsize=8)
def _at_blocking(scenario: Scenario, text: str) -> Scenario:
    """For KSP-FF; or, as in "best 1%", for the best first-fit heuristic."""
    from xrlcore.sim.load_search import load_for, parse_blocking

    is_best = text.startswith("best")
    try:
        blocking = parse_blocking(text.removeprefix("best"))
        name, load = load_for(scenario, blocking, is_best)
    except InputError as error:
        raise InputError(f"For 'load' = {quote(text)}: {error}") from None
    who = f"the best first-fit heuristic, {name}," if is_best else name
    logging.getLogger("xrlcore").warning(
        f"Found the load at which {who} blocks {percent(blocking)}: {load:g} Erlang. To keep it "
        f"while other settings change, set load={load:g}."
    )
    return scenario.replace(load=load)
