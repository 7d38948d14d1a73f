"""The diagnosis with modes, GSNR, fibres, reserved slots and an inventory, on a plain model."""

import copy
import math
from collections import Counter
from functools import cache
from itertools import combinations, permutations

import networkx as nx
import pytest

from support.plain_network import PlainNetwork, real_scenario
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.headroom import highest_rates
from xrlcore.diagnosis.text.remedies import advice
from xrlcore.pipeline.runs import Run
from xrlcore.sim.interventions import Intervention


@cache
def rejections():
    found = []
    for seed in range(14):
        rates = [(100, 3), (200, 3), (400, 2), (600, 1)]
        scenario = real_scenario(seed, slots=20, slot_ghz=12.5, load=40, bit_rates=rates)
        run = Run(scenario, "ksp-ff", seed)
        for number in run.replay().log(0, 100).rejected.nonzero()[0][-4:].tolist():
            diagnosis = Diagnosis(run, number)
            plain = PlainNetwork.like(diagnosis.moment.before, run.open_scenario())
            found.append((diagnosis, plain))
    return found


def starts(plain, nodes, bit_rate):
    return plain.starts(nodes, plain.mode_and_width(nodes, bit_rate)[1])


def fits(plain, moment):
    return any(starts(plain, route.nodes, moment.bit_rate) for route in moment.routes)


def without(plain, names):
    twin = copy.copy(plain)
    twin.taken = plain.taken.difference(*(plain.lit[name].cells for name in names))
    return twin


def test_no_fewer_lightpaths_on_any_fibres_let_it_in():
    sizes = Counter()
    for diagnosis, plain in rejections():
        moment, miss = diagnosis.moment, diagnosis.nearest
        if miss is None:
            assert not fits(without(plain, plain.lit), moment)
        elif len(miss.blockers) <= 3:
            cleared = without(plain, [lightpath.name for lightpath in miss.blockers])
            assert miss.slot in starts(cleared, moment.routes[miss.choice].nodes, moment.bit_rate)
            for fewer in combinations(plain.lit, len(miss.blockers) - 1):
                assert not fits(without(plain, fewer), moment)
        sizes[miss and len(miss.blockers)] += 1
    assert {None, 1, 2} <= set(sizes)


def test_link_shares_count_reservations_and_fibres():
    for diagnosis, plain in rejections():
        moment, links = diagnosis.moment, diagnosis.network.topology.links
        open_by_link = []  # for each place, whether each of its links has room there
        for route in moment.routes:
            width = plain.mode_and_width(route.nodes, moment.bit_rate)[1]
            hops = [plain.starts(route.nodes[at : at + 2], width) for at in range(route.hops)]
            for slot in range(plain.scenario.slots - width + 1 if width else 0):
                open_by_link.append(dict(zip(route.links, (slot in h for h in hops), strict=True)))

        def wins(kept, places=open_by_link):
            return not any(all(place.get(link, True) for link in kept) for place in places)

        count, expected = len(links), Counter()
        for size in range(count):
            for kept in (each for each in combinations(range(count), size) if not wins(each)):
                for link in (each for each in range(count) if wins((*kept, each))):
                    expected[link] += 1 / (count * math.comb(count - 1, size))
        assert diagnosis.shares.by_link == pytest.approx(dict(expected))


def test_the_wait_and_the_other_route():
    for diagnosis, plain in rejections():
        moment, remedies = diagnosis.moment, diagnosis.remedies
        ends = {row.name: row.ends for row in moment.before.inventory(moment.arrival)}
        wait = None
        for time in sorted(set(ends.values()) - {None}):
            gone = [name for name, end in ends.items() if end is not None and end <= time]
            if fits(without(plain, gone), moment):
                wait = time
                break
        assert (remedies.later and remedies.later.wait) == wait
        paths = nx.all_simple_paths(diagnosis.network.topology.graph(), moment.src, moment.dst)
        assert bool(remedies.elsewhere) == any(starts(plain, p, moment.bit_rate) for p in paths)


def test_every_remedy_carries_the_request_when_it_is_tried_from_its_spelling():
    kinds = Counter()
    for diagnosis, _ in rejections():
        for remedy in (each.what_if for each in advice(diagnosis) if each.what_if):
            assert Intervention.parse(str(remedy)) == remedy
            replay = diagnosis.run.intervene(remedy).replay()
            assert replay.moment(remedy.at).accepted
            # Later on, the spectrum still holds exactly what is lit, with no overlap.
            later = replay.moment(remedy.at + 3).after
            plain = PlainNetwork.like(later, replay.policy.scenario)
            assert sum(len(lit.cells) for lit in plain.lit.values()) == len(plain.taken)
            unlit = type(later)(later.network)
            unlit.release(unlit.lightpaths()["request"])
            assert unlit.spectrum().free.sum() - later.spectrum().free.sum() == len(plain.taken)
            kinds[remedy.kind] += 1
    assert set(kinds) == {"change", "mode", "wait", "route", "move"}


def test_headroom_is_the_highest_rate_that_fits():
    for diagnosis, plain in rejections()[::6]:
        rates = highest_rates(diagnosis.moment.before.spectrum())
        for pair in permutations(range(5), 2):
            paths = [route.nodes for route in diagnosis.network.candidates(*pair)]
            assert not any(starts(plain, path, rates[pair] + 1) for path in paths)
            assert not rates[pair] or any(starts(plain, path, rates[pair]) for path in paths)
