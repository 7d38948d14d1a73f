import os
import subprocess
import sys

import pandas as pd
import pytest

from xrlcore import Run


@pytest.mark.parametrize("policy", ["random", "masked"])
def test_a_log_is_a_trace_that_gives_itself_back(xrl, xrl_json, tmp_path, policy):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    options = "operator", "--policy", policy, "--seed", 3
    figures = xrl_json("simulate", *options, "--requests", 20_000, "--log", first)
    code, _, notes = xrl("simulate", *options, "--trace", first, "--log", second)
    assert (code, "skipped" in notes) == (0, False)
    log, again = pd.read_csv(first), pd.read_csv(second)
    pd.testing.assert_frame_equal(log.drop(columns="warm_up"), again.drop(columns="warm_up"))
    counted = log[log["warm_up"] == 0]
    rejected = counted[counted["accepted"] == 0]
    assert len(counted) == figures["requests"] == 20_000
    assert figures["blocking"] == len(rejected) / len(counted)
    assert figures["bitrate_blocking"] == pytest.approx(
        rejected["bit_rate"].sum() / counted["bit_rate"].sum()
    )
    assert figures["ci95"][0] < figures["blocking"] < figures["ci95"][1]
    assert (rejected[["route", "first_slot"]] == -1).all(axis=None)
    carried = log[log["accepted"] == 1]
    assert (carried["nodes"].str.split("|").str[-1].astype(int) == carried["dst"]).all()


def test_a_function_runs_by_its_name(xrl_json, tmp_path, monkeypatch):
    (tmp_path / "my_rule.py").write_text("def choose(features, masks): return masks.argmax(1)")
    monkeypatch.syspath_prepend(tmp_path)
    mine, built_in = (
        xrl_json("simulate", "deeprmsa", "--policy", policy, "--requests", 5000)
        for policy in ("my_rule:choose", "ksp-ff")
    )
    assert mine["blocking"] == built_in["blocking"]


@pytest.mark.parametrize(
    ("arguments", "quoted"),
    [
        ("operatr --policy ksp-ff", "'operatr'. Did you mean 'operator'"),
        ("operator --policy maskd", "'maskd'. Did you mean 'masked'"),
        ("operator --policy masked@9", "'masked@9'"),
        ("operator --policy masked@0:7", "'masked@0:7'"),
        ("operator --policy masked@x", "masked@SEED"),
        ("operator --policy nowhere:choose", "'nowhere:choose'"),
        ("operator --policy masked --set k=3", "'k' = 3"),
        ("operator --policy masked --study missing", "'missing'"),
        ("operator --policy ksp-ff --study missing", "'missing'"),
        ("operator --policy ksp-ff --trace=", "no file"),
        ("deeprmsa-cost239 --policy masked", "xrl run"),
        ("deeprmsa-cost239 --policy masked --study operator", "another 'topology'"),
        ("operator --policy ksp-ff --set slot=100", "'slot'. Did you mean 'slots'"),
        ("operator --policy ksp-ff --set slots", "KEY=VALUE"),
        ("operator --policy ksp-ff --set slots=0", "0 for 'slots'"),
        ("operator --policy ksp-ff --set slots=1000000000", "1000000000 for 'slots'"),
        ("operator --policy ksp-ff --set load=-3", "-3 for 'load'"),
        ("operator --policy ksp-ff --set load=nan", "nan for 'load'"),
        ("operator --policy ksp-ff --set load=1e30", "for 'load'"),
        ("operator --policy ksp-ff --set k=true", "True for 'k'"),
        ("operator --policy ksp-ff --set spectrum=both", "'both' for 'spectrum'"),
        ("operator --policy ksp-ff --requests 0", "0 for 'requests'"),
        ("operator --policy ksp-ff --seed -1", "-1 for 'seed'"),
        ("operator --policy ksp-ff --trace missing.csv", "missing.csv"),
    ],
)
def test_bad_input_exits_2_and_quotes_the_cause(xrl, arguments, quoted):
    code, out, err = xrl("simulate", *arguments.split(), "--json")
    assert (code, out) == (2, "")
    assert quoted in err


def test_results_lists_every_surrogate(xrl, xrl_json):
    records = [r for r in xrl_json("results", "operator")["surrogates"] if r["seed"] == 0]
    assert len({(r["variant"], r["target"], r["family"]) for r in records}) == 18
    assert sum(record["chosen"] for record in records) == 6
    assert "lightgbm" in xrl("results", "operator")[1]


def test_help_imports_nothing_heavy_and_viewing_needs_no_torch():
    script = """
import sys
from xrlcore.cli import app
assert not {"numpy", "numba", "pandas", "streamlit"} & set(sys.modules)
app(["why", "operator", "--policy", "masked", "--request", "3300"], standalone_mode=False)
assert "torch" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("raises", "def f(features, masks):\n    return {}['x']", "'x' (raises.py, line 2)"),
        ("wordy", "def f(features, masks): return 'first'", "It returned 'first'"),
        ("unary", "def f(features): return 0", "takes 1 positional argument"),
        ("constant", "f = 3", "should be a function"),
        ("garbled", "def f(:", "garbled.py, line 1"),
    ],
)
def test_a_faulty_function_gets_a_message(xrl, tmp_path, monkeypatch, name, source, message):
    (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    code, out, err = xrl("simulate", "deeprmsa", "--policy", f"{name}:f")
    assert (code, out) == (2, "")
    assert f"'{name}:f'" in err
    assert message in err


def test_a_log_never_takes_the_place_of_a_folder_or_a_pipe(xrl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkfifo("pipe")
    for name in (".", "pipe"):
        code, _, err = xrl("simulate", "deeprmsa", "--policy", "ksp-ff", "--log", name)
        assert code == 2
        assert f"Cannot write {name!r}" in err
    assert (tmp_path / "pipe").is_fifo()


@pytest.fixture
def own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.csv").write_text("source,target,km\nA,B,100\n")
    (tmp_path / "trace.csv").write_text("arrival,holding,src,dst,bit_rate\n0,1,A,B,100\n")
    (tmp_path / "mine.toml").write_text('topology = "net.csv"\nload = 5\n')
    return tmp_path


@pytest.mark.parametrize("name", ["net.csv", "trace.csv", "mine.toml"])
def test_a_log_never_overwrites_an_input(xrl, own_files, name):
    before = (own_files / name).read_bytes()
    options = "--policy", "ksp-ff", "--trace", "trace.csv", "--log", own_files / name
    code, _, err = xrl("simulate", "mine.toml", *options)
    assert code == 2
    assert "overwrite" in err
    assert (own_files / name).read_bytes() == before


@pytest.mark.parametrize(
    "scenario", ["mine.toml", "deeprmsa --set topology=net.csv", "net.csv --set load=5"]
)
def test_an_edited_topology_is_read_again(xrl_json, own_files, scenario):
    def needed():
        options = "--policy", "ksp-ff", "--trace", "trace.csv", "--request", 0
        return xrl_json("why", *scenario.split(), *options)["routes"][0]["req_slots"]

    assert needed() == 3
    (own_files / "net.csv").write_text("source,target,km\nA,B,3000\n")
    os.utime("net.csv", (1, 1))  # two writes may fall in one tick of the file system's clock
    assert needed() == 9


def test_results_takes_the_overrides_that_made_the_study_and_no_others(xrl):
    assert xrl("results", "paper", "--set", "load=500", "--study", "operator")[0] == 0
    code, out, err = xrl("results", "operator", "--set", "load=600")
    assert (code, out) == (2, "")
    assert "'load=600'" in err


@pytest.mark.parametrize("command", ["simulate --requests 10", "why --request 3"])
def test_what_a_function_prints_stays_out_of_the_json(xrl_json, own_files, monkeypatch, command):
    verb, *options = command.split()
    source = "print('loaded')\ndef f(features, masks):\n    print('hm')\n    return masks.argmax(1)"
    (own_files / f"chatty_{verb}.py").write_text(source)
    monkeypatch.syspath_prepend(own_files)
    assert xrl_json(verb, "mine.toml", "--policy", f"chatty_{verb}:f", *options)


def test_interventions_are_those_of_the_replay(xrl, xrl_json):
    events = "cut:0:1:2", "inject:1800:3:4:400", "repair:2000:1:2"
    options = ["deeprmsa", "--policy", "ksp-ff", *(f"--do={event}" for event in events)]
    figures = xrl_json("simulate", *options, "--requests", 1000)
    replay = Run("deeprmsa", "ksp-ff", interventions=events).replay()
    assert figures["blocking"] == replay.log(replay.warm_up, replay.warm_up + 1000).rejected.mean()
    assert "comes after the last request" in xrl("simulate", *options, "--requests", 10)[2]
