"""What sets GNPy's workbooks apart from other edge lists: two directions, and line sites."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from xrlcore.inputs.columns import KM, Column, squeeze
from xrlcore.inputs.sheets import Sheet
from xrlcore.network.readers.draft import Draft, Edge
from xrlcore.text import plural, some

WEST_LENGTH = Column("west_distance", KM)
SITE_TYPE = Column("type node_type site_type")
_LINE_SITES = ("ila", "fused")


def name_west_columns(sheet: Sheet) -> None:
    """The header repeats, for the way back, under a cell that starts with "west"."""
    for above, header in zip(sheet.head, sheet.head[1:], strict=False):
        west = next((at for at, cell in enumerate(above) if cell.lower().startswith("west")), 0)
        if west and _is_links_header(header):
            header[west:] = [cell and f"west {cell}" for cell in header[west:]]


def line_sites(types: Mapping[str, str], links_header: Sequence[str]) -> list[str]:
    """The sites that only amplify or splice. For GNPy, so does any that is not called a ROADM."""
    if _is_links_header(links_header) and "roadm" in map(squeeze, types.values()):
        return [site for site, kind in types.items() if squeeze(kind) != "roadm"]
    return [site for site, kind in types.items() if squeeze(kind) in _LINE_SITES]


def join_spans(draft: Draft, sites: Sequence[str]) -> None:
    """Make one link of the two spans at each site. One with more or fewer stays a node."""
    touching: dict[str, list[int]] = defaultdict(list)
    edges = dict(enumerate(draft.edges))
    for at, edge in edges.items():
        touching[edge.a].append(at)
        touching[edge.b].append(at)
    joined = []
    for site in sites:
        if len(touching[site]) != 2 or len(set(touching[site])) != 2:
            continue
        kept, gone = touching[site]
        before, after = _from(edges[kept], site).reversed(), _from(edges.pop(gone), site)
        edges[kept] = before.followed_by(after)
        touching[after.b][touching[after.b].index(gone)] = kept
        joined.append(draft.sites.pop(site).label)
    draft.edges = list(edges.values())
    if joined:
        draft.notes.append(
            f"Joined the spans at {plural(len(joined), 'amplifier or splice site')}, which "
            f"add and drop nothing: {some(joined)}."
        )


def _from(edge: Edge, site: str) -> Edge:
    return edge if edge.a == site else edge.reversed()


def _is_links_header(row: Sequence[str]) -> bool:
    return {"nodea", "nodez"} <= set(map(squeeze, row))
