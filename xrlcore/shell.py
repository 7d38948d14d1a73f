"""Commands that users can paste into their own shell."""

import re
import shlex
import sys
from collections.abc import Iterable

_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:=+-][\w./\\:=+@-]*")


def command_line(words: Iterable[object]) -> str:
    """The words as one line: for sh, bash and zsh, or on Windows for PowerShell and cmd."""
    quote = _quote_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def _quote_for_windows(word: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if "$" in word or "`" in word:
        # PowerShell expands these inside double quotes. It is the default shell, so it wins.
        return "'" + word.replace("'", "''") + "'"
    # Both shells read a doubled quote as one. Backslashes before a quote would escape it.
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
