"""Users' code, which runs only once the person at this process has named it. Cheap to import.

A study records the name of a function and a digest of its answers, but never imports it.
"""

from __future__ import annotations

import sys
import tomllib
import traceback
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from xrlcore.errors import InputError, describe, quote
from xrlcore.inputs.sources import encoding_of, parsing, read_bytes
from xrlcore.policies.variants import OwnFunction, Variant

NAMED: list[OwnFunction] = []
"""The functions of every variant that `define` was given, latest first."""
DEFINED_IN: dict[str, str] = {}
"""For a variant whose agents need a function: the file that defined it."""


def define(source: str | Path | Variant) -> dict[str, Variant]:
    """The variants of a TOML file, or one given, by name. Their functions may run from now on."""
    if isinstance(source, Variant):
        return {source.name: _with_code(source)}
    path = Path(source)
    data = read_bytes(path)
    with parsing(path.name, "TOML"):
        tables = tomllib.loads(data.decode(encoding_of(data, path.name)))
    variants: dict[str, Variant] = {}
    try:
        for name, table in tables.items():
            if not isinstance(table, dict) or "name" in table:
                raise InputError(f"Begin each variant with its name in brackets, as in [{name}].")
            base = variants.get(str(table.get("base")), table.get("base"))
            variants[name] = _with_code(Variant(name, **table | {"base": base}))
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error.__cause__
    if not variants:
        raise InputError(f"{path.name} defines no variant.")
    DEFINED_IN.update({name: str(source) for name, one in variants.items() if one.features})
    return variants


def _with_code(variant: Variant) -> Variant:
    """One that a study recorded has a digest, and is not imported."""
    found = {}
    for role in ("reward", "features"):
        own = getattr(variant, role)
        if isinstance(own, OwnFunction) and (own.function or not own.digest):
            function = own.function or import_function(own.name, "function")
            found[role] = own.model_copy(update={"function": function})
            NAMED[:] = [found[role], *(one for one in NAMED if one.function is not function)]
    return variant.model_copy(update=found)


def import_function(name: str, role: str) -> Callable[..., Any]:
    """The function that `module:function` names. The module may lie in the working folder."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # last, so that nothing there shadows an installed module
    try:
        function: Callable[..., Any] = resolve_name(name)
    except Exception as error:  # importing runs the user's code
        raise InputError(f"Cannot import the {role} {name!r}. {describe(error)}") from error
    if not callable(function):
        raise InputError(f"The {role} {name!r} should be a function; it is {quote(function)}.")
    return function


def call(title: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Its answer. A failure is reported under `title`, with the line of the user's code."""
    try:
        return function(*arguments)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]  # the first is this one
        where = f" ({Path(frames[0].filename).name}, line {frames[0].lineno})" if frames else ""
        raise InputError(f"{title} failed. {describe(error).rstrip('.')}{where}.") from error
