"""Lightpaths in a binary heap by end time. `heapq` needs lists, which kernels cannot hold."""

from xrlcore.jit import inline
from xrlcore.sim.records import Array


@inline
def make_room(heap: Array, size: int, end: float) -> int:
    """Open the place for a lightpath that ends at `end`, and return it."""
    place = size
    while place > 0:
        parent = (place - 1) >> 1
        if heap[parent]["end"] <= end:
            break
        heap[place] = heap[parent]
        place = parent
    return place


@inline
def remove_first(heap: Array, size: int) -> None:
    last = size - 1
    # The last entry nearly always belongs at the bottom, so sink the hole without looking at it.
    place, child = 0, 1
    while child < last:
        child += heap[child + 1]["end"] < heap[child]["end"]
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[make_room(heap, place, heap[last]["end"])] = heap[last]
