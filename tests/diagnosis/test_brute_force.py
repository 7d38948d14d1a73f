"""Causes, blockers and remedies against exhaustive search, on small random networks."""

import math
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from support.cases import Case, all_cases, cells, random_replay
from xrlcore.diagnosis.decisions import decision_table
from xrlcore.diagnosis.obstacles.causes import check_routes
from xrlcore.diagnosis.remedies import rearrange


@pytest.fixture(scope="module")
def cases():
    return all_cases()


@pytest.fixture(scope="module")
def rejections(cases):
    return [case for case in cases if case.moment.verdict == "no_room"]


def longest_run(taken, grids, slots):
    text = "".join(" " if any((g, s) in taken for g in grids) else "x" for s in range(slots))
    return max(map(len, text.split()), default=0)


def test_causes_and_bottlenecks(cases):
    seen = Counter()
    for case in cases:
        taken, slots = case.taken(), case.network.slots
        for x, check in enumerate(case.checks):
            grids, needed = check.route.grids, check.needed
            cut = {g for g in grids if g // case.network.directions in case.moment.before.down}
            short = {g for g in grids if sum((g, s) not in taken for s in range(slots)) < needed}
            broken = {g for g in grids if longest_run(taken, [g], slots) < needed}
            largest = longest_run(taken, grids, slots)
            holds = {
                "link_down": cut,
                "out_of_reach": not needed,
                "capacity": short,
                "contiguity": broken,
                "continuity": largest < needed,
                "fits": True,
            }
            assert check.cause == next(cause for cause in holds if holds[cause])
            assert (check.largest_block, check.fits) == (largest, case.moment.mask[x])
            blamed = set(check.bottleneck_grids)
            if check.cause == "continuity":
                assert set() < blamed < set(grids)
                assert longest_run(taken, set(grids) - blamed, slots) >= needed
            else:
                assert blamed == (cut or short or broken)
            seen[check.cause] += 1
    assert len(seen) == 6
    assert min(seen.values()) >= 5


def test_no_smaller_set_of_lightpaths_lets_the_request_in(rejections):
    sizes = Counter()
    for case in rejections:
        miss = case.obstacles.nearest
        if miss is None:
            assert not case.fits(case.taken(without=case.lightpaths))
            continue
        place = cells(case.moment.routes[miss.choice], miss.slot, miss.width)
        assert not place & case.taken(without=miss.blockers)
        for fewer in combinations(case.lightpaths, len(miss.blockers) - 1):
            assert not case.fits(case.taken(without=fewer))
        sizes[len(miss.blockers)] += 1
    assert {1, 2, 3} <= set(sizes)


def test_highest_bit_rate(cases):
    for case in cases:
        rate = case.remedies.lower.bit_rate if case.remedies.lower else 0
        assert not case.fits(case.taken(), bit_rate=rate + 1)
        assert rate == 0 or case.fits(case.taken(), bit_rate=rate)


def test_wait(cases):
    waits = set()
    for case in cases:
        now, expected = case.moment.arrival, None
        for time in sorted([now, *(lightpath.end for lightpath in case.lightpaths)]):
            if case.fits(case.taken(without=[p for p in case.lightpaths if p.end <= time])):
                expected = time - now
                break
        assert (case.remedies.later and case.remedies.later.wait) == expected
        waits.add(expected)
    assert {None, 0} < waits


def test_route_beyond_the_candidates(rejections):
    found = 0
    for case in rejections:
        paths = nx.all_simple_paths(case.network.topology.graph(), case.moment.src, case.moment.dst)
        lengths = [r.km for r in map(case.network.along, paths) if case.fits(case.taken(), [r])]
        other = case.remedies.elsewhere
        assert (other and other.route.km) == min(lengths, default=None)
        if other:
            assert other.route not in case.moment.routes
            assert not cells(other.route, other.slot, other.width) & case.taken()
            found += 1
    assert 5 <= found < len(rejections)


def fewest_moves(case):
    def can_place(lightpaths, taken):
        if not lightpaths:
            return True
        routes = case.network.candidates(*lightpaths[0].ends)
        places = case.places(routes, lightpaths[0].bit_rate, taken)
        return any(can_place(lightpaths[1:], taken | place) for place in places)

    best = math.inf
    empty = case.taken(without=case.lightpaths)
    for place in case.places(case.moment.routes, case.moment.bit_rate, empty):
        movers = [p for p in case.lightpaths if cells(p.route, p.slot, p.width) & place]
        if len(movers) <= 3 and can_place(movers, case.taken(without=movers) | place):
            best = min(best, len(movers))
    return best


def test_rearrangement(rejections):
    counts = Counter()
    for case in rejections:
        found, complete = case.remedies.moves
        assert complete
        assert (len(found.moves) if found else math.inf) == fewest_moves(case)
        counts[len(found.moves) if found else None] += 1
        if found:
            check = case.checks[found.choice]
            parts = [
                case.taken(without=[move.lightpath for move in found.moves]),
                cells(check.route, found.slot, check.needed),
                *(cells(move.route, move.slot, move.width) for move in found.moves),
            ]
            assert len(set().union(*parts)) == sum(map(len, parts))
    assert {None, 1, 2} <= set(counts)


def test_a_search_that_runs_out_of_tries_says_so(rejections, monkeypatch):
    case = next(c for c in rejections if c.remedies.moves.found)
    monkeypatch.setattr(rearrange, "MOST_TRIES", 0)
    assert Case(case.moment).remedies.moves == (None, False)


def test_remedies_leave_the_network_as_it_was(rejections):
    for old in rejections[:40]:
        case, before = Case(old.moment), old.moment.before.spectrum().free.any(axis=0).copy()
        for remedy in ("lower", "later", "elsewhere", "moves"):
            getattr(case.remedies, remedy)
        assert np.array_equal(case.moment.before.spectrum().free.any(axis=0), before)
        assert np.count_nonzero(~before) == len(case.taken())


@pytest.mark.parametrize("seed", [0, 1, 3, 6])
def test_the_table_agrees_with_each_diagnosis_across_a_cut(seed):
    replay = random_replay(seed)
    table = decision_table(replay, 100, 60)
    assert list(table["request"]) == list(range(100, 160))
    for row in table.itertuples():
        moment = replay.moment(row.request)
        assert row.verdict == moment.verdict
        if moment.verdict == "no_room":
            first = check_routes(moment)[0]
            assert (row.cause, row.link) == (first.cause, (*first.bottleneck_links, -1)[0])
        else:
            assert (row.cause, row.link) == ("fits", -1)
