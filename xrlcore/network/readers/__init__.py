"""Topologies from files, names and networkx graphs."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

from xrlcore.errors import InputError, quote, unknown
from xrlcore.inputs.sources import check_items, encoding_of, is_file, is_zip, parsing, read_bytes
from xrlcore.limits import MAX_KM
from xrlcore.network.builtin import TOPOLOGIES
from xrlcore.network.readers import catalogue, gnpy, graphs, rl_gym, sndlib
from xrlcore.network.readers.assemble import assemble
from xrlcore.network.readers.draft import Draft
from xrlcore.network.topology import Topology

if TYPE_CHECKING:
    import networkx as nx

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".gml", ".graphml", ".xml")
NAMES = (*TOPOLOGIES, *catalogue.NAMES)


def read_topology(
    source: str | Path | Topology | nx.Graph, default_km: float | None = None
) -> Topology:
    """A topology from a file, one of `NAMES`, or a networkx graph.

    A link's length is the stated one; else the great-circle distance; else `default_km`.
    What was merged, dropped or worked out is in the result's `notes`.
    """
    is_number = isinstance(default_km, int | float) and not isinstance(default_km, bool)
    if default_km is not None and not (is_number and 0 < default_km <= MAX_KM):
        raise InputError(
            f"Bad value {quote(default_km)} for 'default_km': it should be a number above 0 and "
            f"at most {MAX_KM:,.0f}."
        )
    if isinstance(source, Topology):
        return source
    if isinstance(source, str) and source in TOPOLOGIES:
        return TOPOLOGIES[source]
    return assemble(_draft(source), default_km)


def _draft(source: object) -> Draft:
    if not isinstance(source, str | Path):
        return graphs.from_networkx(source)
    path = Path(source)
    if is_file(path):
        from xrlcore.network.readers.edge_list import read_edge_list

        return read_structured(path) or read_edge_list(path)
    if found := catalogue.read(str(source)):
        return found
    if path.suffix:
        raise InputError(f"There is no topology file {quote(str(path), 200)}.")
    raise unknown("topology", str(source), NAMES)


def read_structured(path: Path) -> Draft | None:
    """A file in any format but a table, which gives None. The content decides, not the suffix."""
    data = read_bytes(path)
    if is_zip(data) or path.suffix.lower() in (".xls", ".xlsx"):
        return None
    check_items(data, b"<[{\n", path.name)
    draft = Draft(path.stem, path.name)
    if re.match(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<", data):
        with parsing(path.name, "XML"):
            _read_xml(data, draft)
        return draft
    with parsing(path.name, "text"):
        text = data.decode(encoding_of(data, path.name))
    if re.match(r"\s*\{", text) or path.suffix.lower() == ".json":
        with parsing(path.name, "a network in JSON"):
            _read_json(text, draft)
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


def _read_xml(data: bytes, draft: Draft) -> None:
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(data.lstrip())
    except DefusedXmlException:
        raise draft.error("it declares XML entities, which are not allowed") from None
    kind = root.tag.rpartition("}")[2]
    if kind == "graphml":
        graphs.read_graphml(root, draft)
    elif kind == "network":
        sndlib.read_xml(root, draft)
    else:
        raise draft.error(f"XML that starts with {quote(kind)} is neither GraphML nor SNDlib")


def _read_json(text: str, draft: Draft) -> None:
    content = json.loads(text)
    if isinstance(content, dict) and "elements" in content and "connections" in content:
        gnpy.read(content, draft)
    elif isinstance(content, dict) and "nodes" in content and {"links", "edges"} & set(content):
        graphs.read_node_link(content, draft)
    else:
        raise draft.error(
            "the JSON has neither 'nodes' and 'links' (node-link) "
            "nor 'elements' and 'connections' (GNPy)"
        )
