"""Topologies from files, names and networkx graphs."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

from xrlcore.errors import InputError, bad_value, quote, unknown
from xrlcore.inputs.notes import gathering, note_skipped
from xrlcore.inputs.sources import (
    TABLE_SUFFIXES,
    check_items,
    encoding_of,
    is_file,
    parsing,
    read_bytes,
)
from xrlcore.inputs.workbooks import is_workbook
from xrlcore.limits import MAX_KM
from xrlcore.network.builtin import TOPOLOGIES
from xrlcore.network.readers import catalogue, gnpy, graphs, net2plan, rl_gym, sndlib
from xrlcore.network.readers.assemble import assemble
from xrlcore.network.readers.draft import Draft
from xrlcore.network.topology import Topology

if TYPE_CHECKING:
    import networkx as nx

SUFFIXES = (*TABLE_SUFFIXES, ".json", ".gml", ".graphml", ".xml", ".n2p")
NAMES = (*TOPOLOGIES, *catalogue.NAMES)
_ACCEPTED = (
    "A topology is an edge list, JSON with 'nodes' and 'links', GML, GraphML, or a network of "
    "SNDlib, GNPy, Net2Plan or Optical RL-Gym"
)


def read_topology(
    source: str | Path | Topology | nx.Graph, default_km: float | None = None
) -> Topology:
    """A topology from a file, one of `NAMES`, or a networkx graph.

    A link's length is the stated one; else the great-circle distance; else `default_km`.
    What was merged, dropped or worked out is in the result's `notes`.
    """
    is_number = isinstance(default_km, int | float) and not isinstance(default_km, bool)
    if default_km is not None and not (is_number and 0 < default_km <= MAX_KM):
        raise bad_value("default_km", default_km, f"a number above 0 and at most {MAX_KM:,.0f}")
    if isinstance(source, Topology):
        return source
    if isinstance(source, str) and source in TOPOLOGIES:
        return TOPOLOGIES[source]
    with gathering() as said:
        draft = _draft(source)
        note_skipped(draft.where, "link attribute", list(draft.skipped))
        topology = assemble(draft, default_km)
    return topology.model_copy(update={"notes": (*topology.notes, *said)})


def _draft(source: object) -> Draft:
    if not isinstance(source, str | Path):
        return graphs.from_networkx(source)
    path = Path(source)
    if is_file(path):
        from xrlcore.network.readers.edge_list import read_edge_list

        return read_structured(path, _ACCEPTED) or read_edge_list(path)
    if found := catalogue.read(str(source)):
        return found
    if path.suffix:
        raise InputError(f"There is no topology file {quote(str(path), 200)}.")
    raise unknown("topology", str(source), NAMES)


def read_structured(path: Path, accepted: str) -> Draft | None:
    """A file in any format but a table, which gives None. The content decides, not the suffix.

    `accepted` tells the owner of some other kind of file what to give instead.
    """
    data = read_bytes(path)
    if is_workbook(data) or path.suffix.lower() in (".xls", ".xlsx"):
        return None
    check_items(data, b"<[{\n", path.name)
    draft = Draft(path.stem, path.name)
    if re.match(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<", data):
        with parsing(path.name, "XML"):
            _read_xml(data, draft, accepted)
        return draft
    with parsing(path.name, "text"):
        text = data.decode(encoding_of(data, path.name))
    if re.match(r"\s*\{", text) or path.suffix.lower() == ".json":
        with parsing(path.name, "a network in JSON"):
            _read_json(text, draft, accepted)
    elif graphs.GML_START.search(text) or path.suffix.lower() == ".gml":
        with parsing(path.name, "GML"):
            graphs.read_gml(text, draft)
    elif sndlib.NATIVE_START.search(text):
        sndlib.read_native(text, draft)
    elif rl_gym.recognises(text):
        rl_gym.read(text, draft)
    else:
        return None
    return draft


def _read_xml(data: bytes, draft: Draft, accepted: str) -> None:
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(data.lstrip())
    except DefusedXmlException:
        raise draft.error("it declares XML entities, which are not allowed") from None
    kind = root.tag.rpartition("}")[2]
    if kind == "graphml":
        graphs.read_graphml(root, draft)
    elif kind == "network" and net2plan.recognises(root):
        net2plan.read(root, draft)
    elif kind == "network":
        sndlib.read_xml(root, draft)
    else:
        raise draft.error(f"it holds XML that starts with {quote(kind)}. {accepted}")


def _read_json(text: str, draft: Draft, accepted: str) -> None:
    content = json.loads(text)
    content = gnpy.unwrapped(content) if isinstance(content, dict) else {}
    if "elements" in content and "connections" in content:
        gnpy.read(content, draft)
    elif "nodes" in content and {"links", "edges"} & set(content):
        graphs.read_node_link(content, draft)
    else:
        found = gnpy.other_kind(content) or "JSON that is neither node-link nor GNPy's network"
        raise draft.error(f"it holds {found}. {accepted}")
