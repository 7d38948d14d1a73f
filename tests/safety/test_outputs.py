"""Commands replace only files of the kind that they write."""

import pytest

COMMANDS = {
    ".csv": ("simulate", "deeprmsa", "--policy", "ksp-ff", "--requests", 10, "--log"),
    ".html": ("why", "deeprmsa", "--policy", "ksp-ff", "--request", 0, "--html"),
}


@pytest.mark.parametrize("suffix", COMMANDS)
@pytest.mark.parametrize("name", ["mine.py", "a.safetensors", "a.toml", "links.csv", "notes.html"])
def test_a_file_of_another_kind_is_kept(xrl, tmp_path, suffix, name):
    (tmp_path / name).write_text("the user's own")
    code, _, err = xrl(*COMMANDS[suffix], tmp_path / name)
    assert code == 2
    assert name in err
    assert (tmp_path / name).read_text() == "the user's own"


@pytest.mark.parametrize("suffix", COMMANDS)
def test_an_earlier_result_is_replaced(xrl, tmp_path, suffix):
    out, results = tmp_path / f"out{suffix}", []
    for seed in (0, 1):
        assert xrl(*COMMANDS[suffix], out, "--seed", seed)[0] == 0
        results.append(out.read_bytes())
    assert results[0] != results[1]


def test_a_log_that_is_the_trace_is_kept_under_any_name(xrl, tmp_path):
    log, alias = tmp_path / "log.csv", tmp_path / "alias.csv"
    xrl(*COMMANDS[".csv"], log)
    alias.hardlink_to(log)
    code, _, err = xrl(*COMMANDS[".csv"], alias, "--trace", log)
    assert code == 2
    assert "overwrite an input" in err
