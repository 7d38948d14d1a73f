"""Optical RL-Gym's text format: the node count, the link count, then `u v km` for each link."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from itertools import islice

from xrlcore.errors import quote
from xrlcore.network.readers.draft import Draft


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        if words := line.partition("#")[0].split():
            yield number, words


def recognises(text: str) -> bool:
    counts = [" ".join(words) for _, words in islice(_lines(text), 2)]
    return len(counts) == 2 and all(re.fullmatch("[0-9]{1,12}", count) for count in counts)


def read(text: str, draft: Draft) -> None:
    lines = _lines(text)
    nodes, links = (int(words[0]) for _, words in islice(lines, 2))
    for node in range(1, nodes + 1):
        draft.add_node(node)
    for number, words in lines:
        if len(words) != 3:
            found = quote(" ".join(words))
            raise draft.error(f"expected two nodes and a length, not {found}", f"line {number}")
        draft.add_edge(words[0], words[1], words[2], f"line {number}")
    if len(draft.edges) != links:
        raise draft.error(f"it announces {links} links, and lists {len(draft.edges)}")
