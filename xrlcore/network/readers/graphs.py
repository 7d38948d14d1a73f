"""General graph formats: networkx graphs, node-link JSON, GML and GraphML."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from xrlcore.errors import check_type
from xrlcore.inputs.columns import SOURCE, TARGET, find_column
from xrlcore.limits import MAX_GML_BYTES
from xrlcore.network.readers.draft import Draft

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

GML_START = re.compile(r"^[ \t]*graph\s{0,99}\[", re.MULTILINE)


def from_networkx(graph: Any, draft: Draft | None = None) -> Draft:
    import networkx as nx

    check_type("topology", graph, nx.Graph, "a name, a file or a networkx graph")
    draft = draft or Draft(str(graph.name or "graph"), "The graph")
    for node, attributes in graph.nodes(data=True):
        draft.add_graph_node(node, attributes)
    for a, b, attributes in graph.edges(data=True):
        draft.add_graph_edge(a, b, attributes)
    return draft


def read_node_link(content: dict[str, Any], draft: Draft) -> None:
    for at, node in enumerate(content["nodes"]):
        draft.add_graph_node(node.get("id", at), node)
    for link in content.get("links") or content.get("edges") or ():
        keys, others = list(link), dict(link)
        found = [(find_column(keys, end), end.name) for end in (SOURCE, TARGET)]
        ends = [others.pop(matches[0].header if matches else name) for matches, name in found]
        draft.add_graph_edge(ends[0], ends[1], others)


def read_gml(text: str, draft: Draft) -> None:
    import networkx as nx

    if len(text) > MAX_GML_BYTES:
        raise draft.error(f"it is larger than {MAX_GML_BYTES // 2**20} MB, the limit for GML")
    # As a multigraph keyed by id, networkx accepts repeated links and labels.
    graph = nx.parse_gml(GML_START.sub("graph [ multigraph 1 ", text, count=1), label=None)
    if any(graph.number_of_edges(a, b) > 1 for a, b in graph.edges()):
        # Only their directions tell a link listed once each way from two fibres.
        directed = GML_START.sub("graph [ multigraph 1 directed 1 ", text, count=1)
        graph = nx.parse_gml(directed, label=None)
    nodes = graph.nodes(data=True)
    if all("label" in node and "name" in node for _, node in nodes):
        # networkx writes a node's own id as its label, and numbers the nodes afresh.
        ids = {number: str(node["label"]) for number, node in nodes}
        if len(set(ids.values())) == len(ids):
            graph = nx.relabel_nodes(graph, ids)
            for _, node in graph.nodes(data=True):
                del node["label"]
    from_networkx(graph, draft)


def read_graphml(root: Element, draft: Draft) -> None:
    keys = {key.get("id"): key for key in root.iterfind("{*}key")}

    def name(key: str | None) -> str | None:
        return keys[key].get("attr.name", key) if key in keys else key

    def defaults(kind: str) -> dict[str | None, str | None]:
        own = (at for at, key in keys.items() if key.get("for", "all") in (kind, "all"))
        return {name(at): text for at in own if (text := keys[at].findtext("{*}default"))}

    def attributes(element: Element) -> dict[str | None, str | None]:
        return {name(data.get("key")): data.text for data in element.iterfind("{*}data")}

    if len(root.findall(".//{*}graph")) != 1:
        raise draft.error("it should hold exactly one graph, with no groups inside it")
    for_nodes, for_edges = defaults("node"), defaults("edge")
    for node in root.iterfind("{*}graph/{*}node"):
        draft.add_graph_node(node.attrib["id"], for_nodes | attributes(node))
    for edge in root.iterfind("{*}graph/{*}edge"):
        ends = edge.attrib["source"], edge.attrib["target"]
        draft.add_graph_edge(*ends, for_edges | attributes(edge))
