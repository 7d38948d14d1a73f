"""The ways to write a scenario's keys: names, files, inline rows and shorthands."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xrlcore.errors import InputError, check_type, quote, unknown
from xrlcore.inputs.sources import is_file
from xrlcore.limits import MAX_BIT_RATES
from xrlcore.network.builtin import DEEPRMSA_DEMANDS, NSFNET
from xrlcore.network.inventory import LitLightpath, Reserved
from xrlcore.network.modes import Mode
from xrlcore.network.modulation import MODULATION_TABLES
from xrlcore.network.topology import Demand, Topology
from xrlcore.sim.scenario import Scenario

if TYPE_CHECKING:
    from xrlcore.network.tables.grid import Grid

TRAFFIC_NAMES = ("uniform", "demands", "deeprmsa")


def traffic(value: Any, topology: Topology) -> tuple[Demand, ...] | None:
    name = value if isinstance(value, str) else ""
    if value is None or name == "uniform":
        return None
    if name == "demands":
        if not topology.demands:
            raise InputError(f"'traffic' is 'demands', but {topology.name!r} lists none.")
        return topology.demands
    if name == "deeprmsa":
        if len(topology.nodes) != len(NSFNET.nodes):
            raise InputError(
                f"'traffic' = 'deeprmsa' is for NSFNET's 14 nodes, and {topology.name!r} has "
                f"{len(topology.nodes)}. Set traffic to 'uniform' or to a file."
            )
        return DEEPRMSA_DEMANDS
    from xrlcore.network.tables.demands import inline_traffic, read_traffic

    if isinstance(value, str | Path):
        return read_traffic(_file("traffic", value, TRAFFIC_NAMES), topology)
    return inline_traffic(value, topology)


def routes(value: Any, topology: Topology) -> Any:
    if value is None or value == "shortest":
        return None
    from xrlcore.network.tables.routes import inline_routes, read_routes

    if isinstance(value, str | Path):
        return read_routes(_file("routes", value, ("shortest",)), topology)
    return inline_routes(value, topology)


def modulations(value: Any) -> Any:
    """A table's name, a file, or rows of name, bits and reach. The scenario checks the rows."""
    if isinstance(value, str) and value in MODULATION_TABLES:
        return MODULATION_TABLES[value]
    if isinstance(value, str | Path):
        from xrlcore.network.tables.modulations import read_modulations

        return read_modulations(_file("modulations", value, tuple(MODULATION_TABLES)))
    return [_modulation(row) for row in value] if isinstance(value, list | tuple) else value


def _modulation(row: Any) -> Any:
    if isinstance(row, list | tuple) and len(row) in (2, 3):
        row = dict(zip(("name", "bits", "reach_km"), row, strict=False))
    if isinstance(row, Mapping):
        for key in row:
            if key not in ("name", "bits", "reach_km"):
                raise unknown("key of 'modulations'", key, ("name", "bits", "reach_km"))
        return {**row, "reach_km": None} if row.get("reach_km") == math.inf else row
    return row


def fibres(value: Any, topology: Topology) -> Topology:
    if _is_none(value):
        return topology
    from xrlcore.network.tables.fibres import with_listed_fibres

    return with_listed_fibres(_table("fibres", value), topology)


def equipment(value: Any, source: Any, topology: Topology) -> dict[str, Any]:
    """The keys that it fills in. `source` is what the key `topology` was given as."""
    if _is_none(value):
        return {}
    from xrlcore.network.readers.gnpy_equipment import NEEDS_GNPY_TOPOLOGY, read_equipment

    check_type("equipment", value, str | Path, "a file")
    if not isinstance(source, str | Path) or not is_file(Path(source)):
        raise InputError(NEEDS_GNPY_TOPOLOGY)
    return read_equipment(_file("equipment", value, ("none",)), Path(source), topology)


def transceivers(value: Any) -> Any:
    if _is_none(value):
        return None
    from xrlcore.network.tables.transceivers import read_transceivers

    return value if _holds(value, Mode) else read_transceivers(_table("transceivers", value))


def reserved(value: Any, scenario: Scenario) -> Any:
    if _is_none(value):
        return ()
    if _holds(value, Reserved):
        return value
    from xrlcore.network.tables.reserved import read_reserved

    return read_reserved(_table("reserved", value), scenario.topology, _grid(scenario))


def lightpaths(value: Any, scenario: Scenario) -> Any:
    if _is_none(value):
        return ()
    if _holds(value, LitLightpath):
        return value
    from xrlcore.network.tables.lightpaths import read_lightpaths

    table, shared = _table("lightpaths", value), scenario.spectrum == "shared"
    return read_lightpaths(table, scenario.topology, _grid(scenario), scenario.reserved, shared)


def optional_number(value: Any) -> Any:
    return None if isinstance(value, str) and value == "none" else value


def bit_rates(value: Any) -> tuple[tuple[float, float], ...]:
    """(Gb/s, weight) from 100, [100, 400], {100: 3, 400: 1}, "100:3/400:1" or "25..100"."""
    try:
        if isinstance(value, str):
            entries: Any = _split(value)
        elif isinstance(value, Mapping):
            entries = value.items()
        else:
            entries = [value] if isinstance(value, int | float) else value
        if len(entries) > MAX_BIT_RATES:
            raise InputError(f"'bit_rates' has more than {MAX_BIT_RATES:,} entries, the limit.")
        pairs = [entry if isinstance(entry, list | tuple) else (entry, 1) for entry in entries]
        mix = tuple((_number(rate), _number(weight)) for rate, weight in pairs)
        if all(rate > 0 and weight >= 0 for rate, weight in mix) and any(w for _, w in mix):
            return tuple((rate, weight) for rate, weight in mix if weight)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        f"Bad value {quote(value)} for 'bit_rates': write rates above 0 in Gb/s, as 100/200/400, "
        "with weights as 100:3/400:1, or as the range 25..100."
    )


def _split(text: str) -> Any:
    text = re.sub(r"(?i)g(b/s|bit/s|bps)?", "", text).strip()
    if span := re.fullmatch(r"(\d{1,9}) ?(?:\.\.|-|–) ?(\d{1,9})", text):
        return range(int(span[1]), int(span[2]) + 1)
    entries = text.replace(",", ".").split("/") if "/" in text else re.split("[,;]", text)
    return [entry.split(":") if ":" in entry else entry for entry in entries]


def _number(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(float(value)):
        raise ValueError
    return float(value)


def _is_none(value: Any) -> bool:
    return value is None or (isinstance(value, str | list | tuple) and value in ("none", [], ()))


def _holds(value: Any, kind: type) -> bool:
    """Whether it is already as a scenario keeps it."""
    return isinstance(value, list | tuple) and all(isinstance(row, kind) for row in value)


def _table(key: str, value: Any) -> Any:
    return _file(key, value, ("none",)) if isinstance(value, str | Path) else value


def _grid(scenario: Scenario) -> Grid:
    from xrlcore.network.tables.grid import Grid

    return Grid(scenario.slots, scenario.slot_ghz, scenario.start_thz)


def _file(key: str, value: str | Path, names: tuple[str, ...]) -> Path:
    path = Path(value)
    if is_file(path):
        return path
    if path.suffix:
        raise InputError(f"There is no file {quote(str(value), 200)} for {key!r}.")
    raise InputError(f"{unknown(key, str(value), names)} It may also be a file.")
