"""A presenter's machine: no OpenMP, no way to torch's index, no symbolic links."""

import os
import shutil
import subprocess
import tomllib

import pytest

from support.pages import text_of
from xrlcore.attribution import surrogates
from xrlcore.locations import shipped

CHECKOUT = shipped("dashboard").parent


@pytest.fixture
def no_openmp(monkeypatch):
    def import_module(name):
        raise OSError("Library not loaded: @rpath/libomp.dylib")

    monkeypatch.setattr(surrogates, "import_module", import_module)
    for kind in (surrogates.XGBoost, surrogates.LightGBM):  # other tests leave boosters loaded
        monkeypatch.setattr(kind, "_booster", property(kind._booster.func))


def test_without_openmp_why_lacks_only_the_surrogate(no_openmp, page):
    app = page("why", policy="masked", request=3235, unfolded="reasons", surrogate="on")
    assert "brew install libomp" in text_of(app)
    assert "Route 1" in text_of(app)
    assert not app.error


def test_the_settings_apply_from_the_dashboard_s_folder_without_a_link():
    beside = shipped("dashboard") / ".streamlit" / "config.toml"
    assert beside.resolve() == beside
    assert beside.read_text() == (shipped(".streamlit") / "config.toml").read_text()
    settings = tomllib.loads(beside.read_text())
    assert settings["server"]["address"] == "127.0.0.1"
    assert not settings["browser"]["gatherUsageStats"]


@pytest.mark.parametrize(
    ("options", "hosts"),
    [
        (("--allow-host", "proxy.test"), {"localhost", "127.0.0.1", "::1", "proxy.test"}),
        (("--address", "0.0.0.0"), {"*"}),
    ],
)
def test_the_owner_can_allow_other_host_names(xrl, monkeypatch, options, hosts):
    flags = []
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr("streamlit.web.cli.main", lambda words, prog_name: flags.extend(words))
    assert xrl("dashboard", *options)[0] == 0
    assert {flag.partition("=")[2] for flag in flags if "allowedHosts" in flag} == hosts


def test_make_run_opens_the_dashboard_where_torch_cannot_be_had(tmp_path):
    """With programs that stand in for Python and pip, of which only torch's install fails."""
    for name in ("Makefile", "requirements.txt", "pyproject.toml"):
        shutil.copy(CHECKOUT / name, tmp_path)
    shutil.copytree(CHECKOUT / ".ci", tmp_path / ".ci")
    programs = tmp_path / ".venv" / "bin"
    programs.mkdir(parents=True)
    for name in ("python", "pip", "xrl"):
        script = f'#!/bin/sh\necho {name} "$*" >>calls\ncase "$*" in *torch==*) exit 1;; esac\n'
        (programs / name).write_text(script)
        (programs / name).chmod(0o755)
    for _ in range(2):
        subprocess.run(["make", "-s", "run", f"PYTHON={programs}/python"], cwd=tmp_path, check=True)
    calls = (tmp_path / "calls").read_text()
    assert calls.endswith("xrl dashboard\nxrl dashboard\n")  # the second start tries nothing
    assert "-r requirements.txt" not in calls  # which would fetch the build for CUDA
