import json
import os
import tempfile

import pytest
from hypothesis import settings

# Before xrlcore is imported, and inherited by every process that a test starts.
_home = tempfile.TemporaryDirectory(prefix="xrl-home-")
os.environ["XRL_HOME"] = _home.name

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def xrl(capsys):
    """Run the command line in this process. Returns (exit code, stdout, stderr)."""
    from xrlcore.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return (stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def xrl_json(xrl):
    def run(*arguments):
        code, out, err = xrl(*arguments, "--json")
        assert code == 0, err
        return json.loads(out)

    return run


@pytest.fixture
def page():
    """Open a dashboard page in AppTest: `page("live", policy="ksp-ff")`. Slow parts are awaited."""
    from support.pages import open_page

    return open_page


@pytest.fixture(scope="session")
def dashboard():
    """The address of a running `xrl dashboard`."""
    from support.browser import serve

    with tempfile.TemporaryDirectory() as elsewhere, serve(cwd=elsewhere) as (address, _):
        yield address


@pytest.fixture(scope="session")
def browser():
    from support.browser import chromium

    with chromium() as found:
        yield found


@pytest.fixture
def tab(browser):
    """A Chromium tab. The test fails on a script error, or on a request to another host."""
    from support.browser import open_tab

    opened = open_tab(browser)
    yield opened
    opened.context.close()
    assert not opened.problems
