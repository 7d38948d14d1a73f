"""Printed commands can be pasted."""

import subprocess
import sys

import pytest

from xrlcore.shell import command_line


def test_a_posix_shell_gets_the_same_words_back():
    words = ["my net.toml", 'fibres=[["A","B",2]]', "it's", "$HOME", "`id`", "a;b", "*", ""]
    line = command_line(["printf", "%s\\n", *words])
    assert subprocess.check_output(["sh", "-c", line], text=True).splitlines() == words


@pytest.mark.parametrize(
    ("word", "written"),
    [
        (r"C:\nets\mine.toml", r"C:\nets\mine.toml"),
        ("masked@0:4096", "masked@0:4096"),
        ("C:\\My nets\\", '"C:\\My nets\\\\"'),
        ("allowed,masked", '"allowed,masked"'),
        ("R&D", '"R&D"'),
        ('fibres=[["A","B",2]]', '"fibres=[[""A"",""B"",2]]"'),
        ("it's $5", "'it''s $5'"),
    ],
)
def test_windows_gets_its_own_quotes(monkeypatch, word, written):
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line([word]) == written
