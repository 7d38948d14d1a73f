"""SNDlib's networks by name, from the topohub package."""

from __future__ import annotations

from xrlcore.errors import InputError, quote
from xrlcore.network.readers.draft import Draft

# The others have pixels for coordinates, and topohub's Topology Zoo networks have lost nodes.
NAMES = (
    "abilene",
    "brain",
    "cost266",
    "dfn-bwin",
    "dfn-gwin",
    "geant",
    "germany50",
    "janos-us",
    "janos-us-ca",
    "nobel-eu",
    "nobel-germany",
    "nobel-us",
    "pdh",
    "polska",
)


def read(key: str) -> Draft | None:
    """None if the key is not topohub's."""
    name = key.lower().removeprefix("topohub:").removeprefix("sndlib/")
    if name not in NAMES:
        if key.startswith(("topohub:", "sndlib/", "topozoo/")) and "." not in key:
            raise InputError(
                f"{quote(key)} is not offered: topohub's lengths or nodes are reliable only for "
                f"{', '.join(NAMES)}. For another network, give its original file."
            )
        return None
    import topohub

    content = topohub.get(f"sndlib/{name}", use_names=True)
    draft = Draft(name, name, notes=["From SNDlib (Orlowski et al., 2010), through topohub."])
    for node in content["nodes"]:
        draft.add_node(node["id"], degrees=node["pos"])
    for edge in content["edges"]:
        draft.add_edge(edge["source"], edge["target"])
    for source, targets in content["graph"]["demands"].items():
        for target, value in targets.items():
            draft.add_demand(source, target, value)
    return draft
