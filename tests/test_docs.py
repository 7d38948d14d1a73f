"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from xrlcore.sim.presets import KEYS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)
    assert len(names) > 1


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
