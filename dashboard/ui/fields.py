"""Widgets whose value lives in the URL, and forms whose button uses what is on the screen.

A `key` of `select`, `several`, `toggle` or `number` is a name in `state.CHOICES`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ui import state

T = TypeVar("T")


def bound(
    widget: Callable[..., Any], key: str, shown: Any, apply: Callable[[Any], object], **options: Any
) -> None:
    """A widget that always has the value `shown`, and hands a new one to `apply`."""
    st.session_state[key] = shown
    widget(key=key, on_change=lambda: apply(st.session_state[key]), **options)


def select(
    label: str,
    key: str,
    options: Iterable[T],
    default: T | None = None,
    widget: Callable[..., Any] = st.selectbox,
    **extra: Any,
) -> T:
    """One of `options`, by default the first. Pills need `required=True`."""
    offered = list(options)
    usual = offered[0] if default is None else default
    value = next(iter(_among(offered, key)), usual)
    bound(widget, key, value, _keeper(key, usual), label=label, options=offered, **extra)
    return value


def several(
    label: str,
    key: str,
    options: Iterable[T],
    default: Sequence[T] = (),
    widget: Callable[..., Any] = st.multiselect,
    **extra: Any,
) -> list[T]:
    """Any number of `options`. Pills need `selection_mode="multi"`."""
    offered = list(options)
    values = _among(offered, key) if state.chosen(key) else list(default)
    values = values[: extra.get("max_selections")]
    bound(widget, key, values, _keeper(key, list(default)), label=label, options=offered, **extra)
    return values


def toggle(label: str, key: str, **extra: Any) -> bool:
    is_on = state.chosen(key) == ["on"]
    bound(st.toggle, key, is_on, lambda on: _keep(key, "on" if on else None), label=label, **extra)
    return is_on


def number(label: str, key: str, default: Any, low: float, high: float, **extra: Any) -> Any:
    """A whole number if `low` is one. With a `default` of None, it may stay empty."""
    value = default
    with suppress(IndexError, ValueError):
        if low <= (asked := type(low)(state.chosen(key)[-1])) <= high:
            value = asked
    limits = {"min_value": low, "max_value": high, "required": default is not None}
    bound(number_input, key, value, _keeper(key, default), label=label, **limits, **extra)
    return value


def number_input(label: str, key: str, initial: float | None = None, **extra: Any) -> Any:
    """A number field that is invalid when emptied, where Streamlit's falls back to its default."""
    if key not in st.session_state:
        st.session_state[key] = initial
    return st.number_input(label, value=None, key=key, **{"required": True, **extra})


def form(name: str, **layout: Any) -> DeltaGenerator:
    """A container whose buttons do nothing while a field in it is invalid (see `shell.js`).

    Act in the page's body, as in `if st.button(...)`. A callback's arguments are those of the
    previous rerun, so they miss a value that was typed just before the click.
    """
    return st.container(key=f"form_{name}", **layout)


def _among(options: list[T], key: str) -> list[T]:
    """What the URL names. Options change with the run, so one that has gone is passed over."""
    spelt = {str(option): option for option in options}
    return [spelt[text] for text in dict.fromkeys(state.chosen(key)) if text in spelt]


def _keeper(key: str, default: object) -> Callable[[object], None]:
    return lambda value: _keep(key, None if value == default else value)


def _keep(key: str, value: object) -> None:
    state.go(None, None, **{key: value})
