import numpy as np
import pytest

from xrlcore.diagnosis.costs import costs_of
from xrlcore.plots.charts.cost_charts import options_chart, parts_chart
from xrlcore.plots.charts.curves import curve_charts
from xrlcore.plots.export import chart_data
from xrlcore.plots.pictures.route_table import Side, route_table, shown_routes
from xrlcore.policies.cost.policy import Mscl
from xrlcore.policies.cost.priced import Priced, starting_parameters
from xrlcore.report.why.reasons import by_cost
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.replay import Replay
from xrlcore.sim.traffic import PoissonTraffic

SCENARIO = load_scenario("deeprmsa", load=400)


def rejecting(costs):
    return next(option for option in costs.options if not option.is_placement)


def agent(scenario=SCENARIO):
    changes = {"worth": np.array([1.8]), "price": np.array([2.0, -1, 2])}
    return Priced("priced", scenario, starting_parameters(scenario) | changes)


def first(policy, verdict):
    replay = Replay(policy, PoissonTraffic(policy.scenario))
    code = ("accepted", "no_room", "wrong_route", "declined").index(verdict)
    return replay.moment(replay.find(1500, lambda log: log.decisions["verdict"] == code))


def test_the_bars_add_up_to_the_costs():
    costs = costs_of(first(agent(), "accepted"))
    totals = chart_data(options_chart(costs)).groupby("Option", sort=False)["Cost"].sum()
    assert totals.tolist() == [costs.cost(option) for option in costs.options[: len(totals)]]
    for other in costs.options[1:]:
        saving = chart_data(parts_chart(costs, other))["Saving"].sum()
        assert saving == costs.cost(other) - costs.cost(costs.chosen)


def test_the_live_table_gives_costs_in_place_of_probabilities():
    moment = first(agent(), "accepted")
    sides = [Side(Replay(moment.policy, PoissonTraffic(SCENARIO)), moment)]
    costs, table = costs_of(moment), route_table(sides, shown_routes(sides))
    assert "Cost (points)" in table
    assert (
        f"<td>{moment.slot}</td>" in table.partition('<tr class="chosen"')[2].partition("</tr>")[0]
    )
    assert f">{costs.cost(costs.chosen):,.1f} ◀<" in table
    assert f">{costs.cost(rejecting(costs)):,.1f}<" in table


def test_the_price_curve_is_the_agents():
    policy = agent()
    rows = chart_data(curve_charts(policy)[0].chart).set_index(["Stage", "Link in use (%)"])
    prices = rows["Points a slot"]
    assert prices["Learned", 50] == pytest.approx(1)
    assert prices["Learned", 90] == policy.price_curve[10] > prices["Before training", 90]


@pytest.mark.parametrize(
    ("build", "verdict", "opening"),
    [
        (agent, "declined", "Rejecting cost"),
        (Mscl, "accepted", "Route"),
        (Mscl, "no_room", "No route had room"),
    ],
)
def test_the_answer_comes_first(build, verdict, opening):
    assert by_cost(costs_of(first(build(SCENARIO), verdict))).answer.startswith(opening)


def test_the_choice_can_be_compared_with_rejecting():
    costs = costs_of(first(agent(), "accepted"))
    assert "runner" in by_cost(costs).answer
    section = by_cost(costs, costs.options.index(rejecting(costs)))
    assert "rejecting would have cost" in section.answer
    assert "Rejecting" in section.parts[-1].rows[0]


def test_a_network_where_nothing_fits_still_has_curves():
    assert curve_charts(agent(SCENARIO.replace(max_km=1)))
