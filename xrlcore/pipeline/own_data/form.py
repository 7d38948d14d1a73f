"""The fields of Bring your own, and messages that call them what the page does."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from xrlcore.errors import InputError
from xrlcore.inputs.sources import TABLE_SUFFIXES
from xrlcore.network.readers import SUFFIXES
from xrlcore.network.topology import Topology


class FileField(NamedTuple):
    label: str
    about: str
    suffixes: tuple[str, ...] = TABLE_SUFFIXES
    large: bool = False


FILES = {
    "topology": FileField(
        "Your topology",
        "An edge list (CSV or a workbook), GML, GraphML, node-link JSON, SNDlib, GNPy, Net2Plan "
        "or Optical RL-Gym.",
        SUFFIXES,
    ),
    "traffic": FileField(
        "Your traffic",
        "Optional. A matrix with a row for each source, or a list of source, target and weight.",
        (*TABLE_SUFFIXES, ".xml", ".n2p"),
    ),
    "modulations": FileField("Your modulation formats", "Columns name, bits and reach."),
    "routes": FileField(
        "Your routes",
        "A column `nodes`, such as `A|C|B`. They take the place of the shortest routes.",
    ),
    "transceivers": FileField(
        "Your transceivers",
        "Columns name, gbps and ghz, and reach_km, gsnr_db or both. They replace the formats.",
    ),
    "lightpaths": FileField(
        "Your lit lightpaths",
        "Columns name and nodes, and either centre_thz and ghz, or first_slot and slots.",
    ),
    "reserved": FileField(
        "Your reserved spectrum",
        "Columns source and target (empty for every link), and either from_thz and to_thz, or "
        "first_slot and slots.",
    ),
    "fibres": FileField("Your fibre counts", "Columns source, target and fibres."),
    "equipment": FileField(
        "Your GNPy equipment",
        "For a GNPy topology. GNPy then works out the links' GSNR, the modes and the margin.",
        (".json",),
    ),
    "trace": FileField(
        "Your trace",
        "Columns arrival, holding, src, dst and bit_rate. Times are numbers or timestamps.",
        large=True,
    ),
    "agent": FileField(
        "Your agent",
        "A PPO, MaskablePPO, A2C or DQN zip from Stable-Baselines3. Choose the network, spectrum "
        "and routes that it was trained on. Nothing in the zip is run.",
        (".zip",),
    ),
}

LABELS = {
    "default_km": "Length where unknown (km)",
    "bit_rates": "Bit rates (Gb/s)",
    "load": "Erlang",
    "blocking": "Blocking to aim for (%)",
    "slots": "Slots a link",
    "spectrum": "Spectrum",
    "k": "Routes a pair",
    "route_order": "Shortest by",
    "guard_slots": "Guard slots",
    "max_km": "Reach limit (km)",
    "slot_ghz": "Slot width (GHz)",
    "start_thz": "Slot 0 starts at (THz)",
    "margin_db": "GSNR margin (dB)",
    "add_drop_gsnr_db": "Add/drop GSNR (dB)",
    **{key: field.label for key, field in FILES.items()},
}
"""The page's name for each scenario key."""

REAL_NETWORK_FILES = ("transceivers", "lightpaths", "reserved", "fibres", "equipment")
BIT_RATE_CHOICES = ("25..100", "100/200/400/800", "100:4/200:3/400:2/800:1")
MODULATION_CHOICES = {
    "default": "16QAM to BPSK",
    "optical-rl-gym": "64QAM to BPSK (Optical RL-Gym)",
}

# Messages quote a key, except `default_km`. Those about a file also put it in brackets, and what
# else they quote is the user's own text.
_QUOTED_KEY = re.compile("'({})'".format("|".join(LABELS)))
_KEY_IN_BRACKETS = re.compile(rf"(?<=\(){_QUOTED_KEY.pattern}(?=\))")


def traffic_choices(topology: Topology | None) -> dict[str, str]:
    own = {"demands": "As in the network's own demands"} if topology and topology.demands else {}
    return own | {"uniform": "Even between all pairs"}


def in_page_words(message: str, values: Mapping[str, Any]) -> str:
    """A message about these keys' values, naming the page's fields in place of the keys."""
    message = message.replace("default_km", f"“{LABELS['default_km']}”")
    for key, value in values.items():
        if isinstance(value, Path) and message.startswith((f"{value.name}:", f"{value.name},")):
            return f"{LABELS[key]}: {_KEY_IN_BRACKETS.sub(_label, message)}"
    return _QUOTED_KEY.sub(_label, message)


def _label(key: re.Match[str]) -> str:
    return f"“{LABELS[key[1]]}”"


@contextmanager
def naming_fields(values: Mapping[str, Any]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(in_page_words(str(error), values)) from None
