"""Link shares against Shapley's definition, worked out coalition by coalition."""

from itertools import combinations
from math import comb

import numpy as np
import pytest

from support.cases import all_cases
from xrlcore.diagnosis.link_summary import link_summary
from xrlcore.diagnosis.obstacles import shares
from xrlcore.diagnosis.obstacles.shares import link_shares, share_table
from xrlcore.diagnosis.text.link_summary import leading_link
from xrlcore.pipeline.runs import Run


def shares_of(moment):
    return link_shares(moment.before, moment.routes, moment.bit_rate)


def by_definition(case):
    links = sorted({link for route in case.moment.routes for link in route.links})
    taken, directions = case.taken(), case.network.directions
    worth = {
        frozenset(kept): not case.fits({cell for cell in taken if cell[0] // directions in kept})
        for size in range(len(links) + 1)
        for kept in combinations(links, size)
    }
    values = {
        link: sum(
            (worth[kept | {link}] - worth[kept]) / (len(links) * comb(len(links) - 1, len(kept)))
            for kept in worth
            if link not in kept
        )
        for link in links
    }
    return {link: value for link, value in values.items() if value}


def test_exact_shares_with_cuts_directions_and_routes_out_of_reach():
    sizes = set()
    for case in all_cases():
        found = shares_of(case.moment)
        assert found.by_link == pytest.approx(by_definition(case))
        assert found.error == 0
        if found.by_link:
            assert case.moment.verdict == "no_room"
            assert sum(found.by_link.values()) == pytest.approx(1)
        sizes.add(len(found.by_link))
    assert {0, 1, 2, 3, 4, 5} <= sizes


def test_sampled_shares_lie_within_their_error(monkeypatch):
    replay = Run("operator", "ksp-ff").replay()
    moment = replay.moment(replay.find(4000))
    exact = shares_of(moment).by_link
    monkeypatch.setattr(shares, "EXACT_LINKS", 0)
    sampled = shares_of(moment)
    assert 0 < sampled.error < 0.016
    assert sampled.by_link == pytest.approx(exact, abs=1.5 * sampled.error)
    assert sum(sampled.by_link.values()) == pytest.approx(1)


def test_the_table_has_each_rejection_as_it_is_alone():
    replay = Run("operator", "ksp-ff").replay()
    table = share_table(replay, 4000, 400)
    assert list(table.requests) == list(4000 + np.flatnonzero(replay.log(4000, 4400).rejected))
    for number, row in zip(table.requests, table.shares, strict=True):
        alone = shares_of(replay.moment(number)).by_link
        assert {link: row[link] for link in np.flatnonzero(row)} == alone


def test_no_link_is_blamed_for_what_is_mostly_out_of_reach():
    run = Run("deeprmsa", "ksp-ff", overrides=["max_km=1500", "slots=12"])
    assert "largest share" in (answer := leading_link(link_summary(run, 50)))
    assert "would not fit even in an empty network" in answer
