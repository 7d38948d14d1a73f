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
    """Run the command line in this process. Returns (exit code, standard output, standard error)."""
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
