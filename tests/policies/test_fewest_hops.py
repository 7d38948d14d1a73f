"""ksp-ff-hops: first fit on a route list of its own."""

from dataclasses import replace

import numpy as np

from xrlcore import Run
from xrlcore.diagnosis.conduct.opinions import in_this_state

RUN = Run("operator", "ksp-ff-hops")


def test_it_sees_and_decides_as_ksp_ff_does_on_routes_ordered_by_hops():
    ours = RUN.replay().log(3000, 4000)
    theirs = Run("operator", "ksp-ff", overrides=["route_order=hops"]).replay().log(3000, 4000)
    np.testing.assert_array_equal(ours.decisions, theirs.decisions)
    np.testing.assert_array_equal(ours.features, theirs.features)
    assert (ours.decisions != Run("operator", "ksp-ff").replay().log(3000, 4000).decisions).any()


def test_an_agent_asked_in_its_state_sees_the_agent_s_own_routes():
    agent = replace(RUN, policy="masked").open_policy()
    for number in range(3300, 3330):
        moment = RUN.replay().moment(number)
        seen = moment.before.observe(moment.request, agent.network)
        action = agent.probabilities(seen, agent.columns.masks(seen))[0].argmax()
        routes = [*agent.network.candidates(moment.src, moment.dst), None]
        assert in_this_state(RUN, moment, "masked").route == routes[action]
