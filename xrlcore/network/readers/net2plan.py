"""Net2Plan's n2p files. Each direction of a link is listed on its own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xrlcore.inputs.notes import note
from xrlcore.network.readers.draft import Draft

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def recognises(root: Element) -> bool:
    return root.find(".//link[@originNodeId]") is not None


def read(root: Element, draft: Draft) -> None:
    for at, node in enumerate(root.iter("node")):  # early versions number nodes by position
        drawn = node.get("xCoord"), node.get("yCoord")
        draft.add_node(node.get("id", at), node.get("name"), drawn=drawn)

    layers = [layer for layer in root.iter("layer") if layer.find("link") is not None]
    # The links of an upper layer are carried by the demands of the one below.
    carried = {mark.get("upperLayerLinkId") for mark in root.iter("layerCouplingDemand")} - {None}
    lowest = [
        layer
        for layer in layers
        if not any(link.get("id") in carried for link in layer.iter("link"))
    ]
    layer = next(iter(lowest or layers), root)
    if len(layers) > 1:
        name = layer.get("name") or layer.get("id")
        note(f"{draft.where}: of its {len(layers)} layers, only {name!r} was read.")
    for link in layer.iter("link"):
        km = link.get("lengthInKm", link.get("linkLengthInKm"))
        draft.add_edge(link.get("originNodeId"), link.get("destinationNodeId"), km)
    for demand in layer.iter("demand"):
        offered = demand.get("offeredTraffic", demand.get("offeredTrafficInErlangs"))
        draft.add_demand(demand.get("ingressNodeId"), demand.get("egressNodeId"), offered)
