"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from support.studies import InlineWorkers
from xrlcore.sim.presets import KEYS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(examples(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("xrl ")]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)
    assert len(names) > 1


def write_agent(path):
    from sb3_contrib import MaskablePPO

    from xrlcore.envs.gym_env import RmsaEnv

    MaskablePPO("MlpPolicy", RmsaEnv()).save(path)


def write_links(path):
    links = [("A", "B", 100), ("B", "C", 200), ("A", "C", 400)]
    pd.DataFrame(links, columns=["source", "target", "km"]).to_excel(path, index=False)


def write_scenario(path):
    path.write_text('topology = "nsfnet"\nload = 100\nslots = 40\n')


READERS_OWN = {
    "core.xlsx": write_links,
    "my.toml": write_scenario,
    "my-network.toml": write_scenario,
    "requests.csv": lambda path: shutil.copy(ROOT / "tests/data/nsfnet-100-sp-ff.trace.csv", path),
    "routes.csv": lambda path: shutil.copy(ROOT / "tests/data/nsfnet-routes.csv", path),
    "model.zip": write_agent,
    "best_model.zip": write_agent,
}
"""The files that the manual takes its reader to have."""


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands_run(page, tmp_path, monkeypatch, xrl):
    """All of each, except that a study is only planned, and the dashboard is not served."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XRL_SERVED", "{}")
    monkeypatch.setattr("xrlcore.cli.study._workers", lambda scheduler, jobs: InlineWorkers())
    monkeypatch.setattr("xrlcore.pipeline.execution.schedule.Schedule.run", lambda *_: None)
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: None)
    monkeypatch.setattr("xrlcore.pipeline.evidence.measurements.SPOT_REQUESTS", 2_000)
    for command in commands(page):
        for name in READERS_OWN.keys() & {word.rpartition("=")[2] for word in command}:
            READERS_OWN[name](tmp_path / name)
        code, _, error = xrl(*command)
        assert code == 0, f"xrl {shlex.join(command)}: {error}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_scenario_key_has_its_row():
    documented = set()
    for name in ("own-data.md", "real-network.md"):
        page = (ROOT / "docs" / name).read_text(encoding="utf-8")
        table = page.partition("| Key | Values | Default |")[2].partition("\n\n")[0]
        documented |= set(re.findall(r"^\| `(\w+)` \|", table, re.M))
    assert documented == set(KEYS)
