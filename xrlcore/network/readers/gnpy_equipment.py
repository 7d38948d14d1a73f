"""Signal quality from GNPy, which designs the network and propagates each link at full load."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from xrlcore.errors import InputError, quote
from xrlcore.inputs.notes import note
from xrlcore.inputs.sources import parsing, read_bytes
from xrlcore.inputs.workbooks import is_workbook
from xrlcore.network.modes import Mode
from xrlcore.network.readers.gnpy import unwrapped
from xrlcore.network.topology import Link, Topology
from xrlcore.text import clean_name

LINK_SUM_ERROR_DB = 0.4
"""A route's GSNR, summed over its links, is within this of GNPy's own end-to-end figure."""

NEEDS_GNPY_TOPOLOGY = "'equipment' needs 'topology' to be a GNPy network, in JSON or a workbook."


class Design(NamedTuple):
    """A network as GNPy has designed it, in GNPy's own objects."""

    library: dict[str, Any]
    network: Any
    reference: Any  # the channels of the library's SI section

    def receiver(self, path: list[Any]) -> Any:
        """The last of a path's elements, after a full load of channels has reached it."""
        from gnpy.topology.request import propagate

        path = deepcopy(path)  # elements keep the state of their last propagation
        propagate(path, self.reference, self.library)
        return path[-1]


def read_equipment(library: Path, network: Path, topology: Topology) -> dict[str, Any]:
    """The scenario's keys that GNPy fills in. `topology` is what we read from `network`."""
    found = design(library, network)
    gsnrs: dict[int, float] = {}
    terminal_noise = 0.0
    with parsing(network.name, "a network that GNPy can propagate"):
        for a, b, path in _lines(found.network):
            if a is b:
                continue
            link = topology.link(_name(a, topology), _name(b, topology))
            receiver = found.receiver(path)
            # The raw figure is the line's alone. The other has the transmitter and add/drop too.
            line, whole = receiver.raw_snr_01nm, receiver.snr_01nm
            gsnrs[link] = min(float(line.min()), gsnrs.get(link, math.inf))
            terminal_noise = max(terminal_noise, *(10 ** (-whole / 10) - 10 ** (-line / 10)))
        links = [
            Link.model_validate(link.model_dump() | {"gsnr_db": round(min(gsnrs[at], 100), 3)})
            for at, link in enumerate(topology.links)
        ]
    with parsing(library.name, "a GNPy equipment library"):
        modes = _modes(found.library, library.name)
    return {
        "topology": topology.model_copy(update={"links": tuple(links)}),
        "transceivers": modes or None,
        "add_drop_gsnr_db": round(-10 * math.log10(max(terminal_noise, 1e-10)), 3),
        "margin_db": round(found.library["SI"]["default"].sys_margins + LINK_SUM_ERROR_DB, 3),
    }


def design(library: Path, network: Path) -> Design:
    if find_spec("gnpy") is None:
        raise InputError(
            "'equipment' needs GNPy, on Python 3.11 or 3.12. In a clone of xrlcore, run: "
            'pip install ".[gnpy]". '
            "Without it, give the topology a 'gsnr_db' column, and list the 'transceivers'."
        )
    from gnpy.core.elements import RamanFiber
    from gnpy.tools import json_io
    from gnpy.tools.worker_utils import designed_network

    with parsing(library.name, "a GNPy equipment library"):
        equipment = json_io.load_equipments_and_configs(library, [], _amplifier_files(library))
    with parsing(network.name, f"a GNPy network with the equipment of {library.name}"):
        if is_workbook(data := read_bytes(network)):
            graph = json_io.load_network(network, equipment)
            note(f"{network.name}: for the GSNR, GNPy read its fibre and amplifier columns too.")
        else:
            content = json.loads(data) if network.suffix.lower() == ".json" else {}
            if "elements" not in unwrapped(content):
                raise InputError(NEEDS_GNPY_TOPOLOGY)
            content.pop("metadata", None)  # GNPy refuses it, though its own examples have it
            graph = json_io.network_from_json(json_io.yang_to_legacy(content), equipment)
        if any(isinstance(element, RamanFiber) for element in graph):
            raise InputError(
                f"{network.name}: it has Raman spans, whose solver 'equipment' does not set up. "
                "Compute the links' GSNR in GNPy, and give them as a 'gsnr_db' column."
            )
        graph, reference, _ = designed_network(equipment, graph)
    return Design(equipment, graph, reference)


def _amplifier_files(library: Path) -> list[Path]:
    """The amplifiers' own files that the library names, and that lie beside it."""
    content = unwrapped(json.loads(read_bytes(library)))
    keys = ("advanced_config_from_json", "default_config_from_json")
    names = {entry[key] for entry in content.get("Edfa", ()) for key in keys if key in entry}
    beside = (library.with_name(Path(name).name) for name in sorted(names))
    return [path for path in beside if path.is_file()]


def _lines(network: Any) -> Iterator[tuple[Any, Any, list[Any]]]:
    """For each direction of each link: its two nodes, and the path between their transceivers."""
    from gnpy.core.elements import Roadm, Transceiver

    def transceiver(node: Any) -> list[Any]:
        if isinstance(node, Transceiver):
            return []
        own = [element for element in network.successors(node) if isinstance(element, Transceiver)]
        if not own:
            raise ValueError(f"the ROADM {quote(node.uid)} has no transceiver")
        return own[:1]

    kind = Roadm if any(isinstance(element, Roadm) for element in network) else Transceiver
    for start in (element for element in network if isinstance(element, kind)):
        for first in network.successors(start):
            path = [start, first]
            while not isinstance(path[-1], Roadm | Transceiver) and network.out_degree(path[-1]):
                path += network.successors(path[-1])
            if isinstance(end := path[-1], kind):
                yield start, end, [*transceiver(start), *path, *transceiver(end)]


def _name(node: Any, topology: Topology) -> str:
    """A workbook's nodes go by their city, and those of JSON by their uid."""
    uid = clean_name(node.uid)
    return uid if topology.knows(uid) else clean_name(node.location.city or uid.partition(" ")[2])


def _modes(library: dict[str, Any], where: str) -> tuple[Mode, ...]:
    transceivers = library.get("Transceiver", {})
    listed = [(kind, mode) for kind, entry in transceivers.items() for mode in entry.mode]
    if any(mode.get("penalties") for _, mode in listed):
        note(f"{where}: its modes' penalties for dispersion, PMD and PDL are not counted.")
    return tuple(
        Mode(
            name=mode["format"] if len(transceivers) == 1 else f"{kind} {mode['format']}",
            gbps=mode["bit_rate"] / 1e9,
            ghz=mode["min_spacing"] / 1e9,
            gsnr_db=mode["OSNR"],
        )
        for kind, mode in listed
    )
