"""What the owner gave `xrl dashboard`."""

from xrlcore.serving import SERVED_VARIABLE, Served, from_query


def test_the_dashboard_opens_with_the_owner_s_policy(monkeypatch):
    monkeypatch.setenv(SERVED_VARIABLE, Served(policies=("mine:f", "sp-ff")).model_dump_json())
    assert from_query({}).run.policy == "mine:f"
    assert from_query({"policy": ["sp-ff"]}).run.policy == "sp-ff"
    assert from_query({"scenario": ["deeprmsa-cost239"]}).run.policy == "ksp-ff"
