"""SNDlib's XML and native formats. Neither states lengths; x is longitude."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from xrlcore.errors import quote
from xrlcore.network.readers.draft import Draft, Site

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

NATIVE_START = re.compile(r"^(\?SNDlib native|[ \t]*NODES[ \t]*\(\s{0,9}$)", re.MULTILINE)


def read_xml(root: Element, draft: Draft) -> None:
    for nodes in root.iterfind("{*}networkStructure/{*}nodes"):
        for node in nodes.iterfind("{*}node"):
            point = [node.findtext(f"{{*}}coordinates/{{*}}{axis}") for axis in "xy"]
            draft.add_node(node.attrib["id"], degrees=point)
        _settle_coordinates(draft, pixels=nodes.get("coordinatesType") == "pixel")
    for link in root.iterfind("{*}networkStructure/{*}links/{*}link"):
        draft.add_edge(link.findtext("{*}source"), link.findtext("{*}target"))
    for demand in root.iterfind("{*}demands/{*}demand"):
        a, b, value = (demand.findtext(f"{{*}}{t}") for t in ("source", "target", "demandValue"))
        draft.add_demand(a, b, value)


def read_native(text: str, draft: Draft) -> None:
    section, depth = "", 0
    for number, line in enumerate(text.splitlines(), start=1):
        place = f"line {number}"
        words = line.partition("#")[0].replace("(", " ( ").replace(")", " ) ").split()
        if not words or line.startswith("?"):
            continue
        inside, depth = depth == 1, depth + words.count("(") - words.count(")")
        if not inside:
            section = words[0].upper() if depth == 1 and words[-1] == "(" else section
            continue
        match section, words:
            case _, [")"]:
                section = ""
            case "NODES", [name] | [name, "(", ")"]:
                draft.add_node(name, place=place)
            case "NODES", [name, "(", x, y, ")"]:
                draft.add_node(name, degrees=(x.rstrip(","), y), place=place)
            case "LINKS", [_, "(", a, b, ")", *_]:
                draft.add_edge(a, b, place=place)
            case "DEMANDS", [_, "(", a, b, ")", _, value, *_]:
                draft.add_demand(a, b, value, place)
            case "NODES" | "LINKS" | "DEMANDS", _:
                raise draft.error(f"{quote(line.strip())} is not an entry of {section}", place)
    if depth:
        raise draft.error("its brackets do not balance. It may have been cut short")
    _settle_coordinates(draft, pixels=False)


def _settle_coordinates(draft: Draft, pixels: bool) -> None:
    """Whatever a file declares, pixels are whole numbers, or too large for degrees."""
    values = [value for site in draft.sites.values() for value in site.degrees or ()]
    if pixels or all(value.is_integer() for value in values):
        draft.sites = {name: Site(s.label, drawn=s.degrees) for name, s in draft.sites.items()}
