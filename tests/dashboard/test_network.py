import json
import re

import networkx as nx
import pytest

from support.pages import finish, open_page, pictures, text_of
from xrlcore.network.readers import read_topology
from xrlcore.network.tables.templates import TEMPLATES
from xrlcore.pipeline.study import Study
from xrlcore.plots.export import to_csv
from xrlcore.plots.pictures.explorer import explorer
from xrlcore.report.network import link_table
from xrlcore.sim.presets import load_scenario

HOSTILE = ["</script><img src=x onerror=alert(1)>", "[href](http://example.com)", "=1+1"]


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    monkeypatch.setenv("XRL_HOME", str(tmp_path))
    monkeypatch.setenv("XRL_SERVED", '{"allow_jobs": true}')


def upload(app, key, name, content):
    return finish(app.file_uploader(key=key).set_value((name, content, "text/csv")).run())


@pytest.mark.parametrize("k", [1, 10])
def test_a_pairs_routes(k):
    app = open_page("network", scenario="operator", policy="ksp-ff", set=f"k={k}")
    rows = app.dataframe[0].value
    assert len(rows) == k
    assert rows.iloc[0].tolist() == ["Route 1", 300, 1, "16QAM", 3, "Ithaca → College Park"]
    to = next(box for box in app.selectbox if box.label == "To")
    assert "two different nodes" in text_of(finish(to.set_value("Ithaca").run()))


def test_a_real_networks_routes_and_links(tmp_path):
    app = open_page("network", scenario="carrier", policy="ksp-ff", src="Hamburg", dst="München")
    routes, links = (frame.value for frame in app.dataframe)
    assert routes.loc[0, ["GSNR (dB)", "Mode", "Slots needed"]].tolist() == [
        20.12,
        "2 × 400G long-haul",
        16,  # at the highest rate, 800 Gb/s
    ]
    assert "16QAM" not in text_of(app)
    (tmp_path / "links.csv").write_bytes(to_csv(links))
    again = read_topology(tmp_path / "links.csv")
    assert link_table(again)[["Fibres", "GSNR (dB)"]].equals(links[["Fibres", "GSNR (dB)"]])


def test_from_uploads_to_a_saved_study():
    app = open_page("network", view="bring-your-own")
    app = upload(app, "topology", "core.csv", b"from;to\nA;B")
    assert re.search("Your topology: core.csv: no length.*“Length where unknown", text_of(app))

    app = upload(app, "topology", "core.xlsx", TEMPLATES["topology.xlsx"]())
    app = upload(app, "traffic", "list.csv", b"from,to,weight\nParis,Milan,1\nParis,Rome,2")
    assert "Your traffic: list.csv, row 3: Unknown node 'Rome'" in text_of(app)
    app = upload(app, "traffic", "list.csv", b"from,to,weight,class\nParis,Milan,1,gold")
    assert "list.csv: skipped the column 'class'" in text_of(app)

    app = upload(app, "traffic", "matrix.csv", TEMPLATES["traffic-matrix.csv"]())
    app = upload(app, "trace", "March.csv", TEMPLATES["trace.csv"]())
    said = text_of(app)
    for fact in ("5 nodes, 7 links", "busiest, Amsterdam to Frankfurt", "hold for 65 min"):
        assert fact in said

    app = finish(app.button(key="to_live").click().run())
    run, scenario = app.session_state.place.run, Study("core").scenario
    assert (run.scenario, run.traffic().length) == ("core", 3)
    assert f"At **{scenario.load:,g} Erlang**, the best first-fit heuristic, {run.policy}," in said
    assert not app.error


def test_a_view_only_dashboard_takes_no_uploads(monkeypatch):
    open_page("network")
    monkeypatch.setattr("ui.state.view_only", lambda: True)
    app = open_page("network", view="bring-your-own")
    assert "view-only" in text_of(app)
    assert not app.file_uploader


def test_names_stay_text_in_the_explorer_and_its_table(tmp_path):
    topology = read_topology(nx.cycle_graph(HOSTILE), default_km=10)
    page = explorer(topology)
    assert "<img" not in page
    assert not re.search(r"<(script|link)[^>]*(src|href)=", page)
    nodes = json.loads(
        re.search(r"\{nodes: (\[.*\]), edges: \[", page.rpartition("<script>")[2])[1]
    )
    assert [node["label"] for node in nodes] == HOSTILE

    (tmp_path / "links.csv").write_bytes(to_csv(link_table(topology)))
    assert b",=" not in (tmp_path / "links.csv").read_bytes()
    again = read_topology(tmp_path / "links.csv")
    assert (again.labels, again.links) == (topology.labels, topology.links)


def test_explore_shows_what_is_lit():
    picture = pictures(open_page("network", scenario="carrier", policy="ksp-ff"))
    assert all(f"<title>{row.name}: " in picture for row in load_scenario("carrier").lightpaths)
    assert 'class="reserved"' in picture


def test_explore_opens_a_public_network():
    app = open_page("network", network="germany50", src="Hamburg", dst="Muenchen")
    assert "50 nodes, 88 links" in text_of(app)
    assert "Erlang" not in text_of(app)
    assert all(path.startswith("Hamburg") for path in app.dataframe[0].value["Through"])
