"""The row of choices that makes a run: study, policy, checkpoint, traffic and load."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from ui import state
from ui.fields import bound, number_input
from xrlcore import serving
from xrlcore.errors import InputError
from xrlcore.limits import MAX_LOAD, MAX_SEED
from xrlcore.pipeline.runs import Run
from xrlcore.policies.registry import PolicyName
from xrlcore.report.study.headlines import loss_note
from xrlcore.text import escape_markdown


def run_bar(policy: bool = True, traffic: bool = True) -> Run:
    """Show the choices that matter to the page, and return the viewer's run."""
    run = state.run()
    with st.container(key="run_bar", horizontal=True, vertical_alignment="bottom"):
        width = min(max(60 + 8 * len(run.scenario), 170), 300)
        _select("Study", "scenario", run.scenario, serving.scenario_names(), _open_scenario, width)
        if policy:
            _policy(run)
        if traffic:
            _traffic(run)
    return run


def say_if_beaten(run: Run) -> None:
    if note := loss_note(run):
        with st.container(key="beaten"):
            st.markdown(f":orange[{escape_markdown(note)}]")


def _select(
    label: str,
    key: str,
    value: Any,
    options: Sequence[Any],
    apply: Callable[[Any], object],
    width: int,
    **extra: Any,
) -> None:
    choices = options if value in options else [*options, value]
    bound(
        st.selectbox, f"run_{key}", value, apply, label=label, options=choices, width=width, **extra
    )


def _open_scenario(name: str) -> None:
    try:
        state.switch(serving.default_run(name))
    except InputError:  # a damaged study: the page says why, and the others stay in the list
        state.switch(Run(name, "ksp-ff"))


def _open_policy(name: str) -> None:
    state.switch(state.run().vary(policy=name), state.place().request)


def _policy(run: Run) -> None:
    name = PolicyName.parse(run.policy).base
    about = run.kind_of(name).description
    _select(
        "Policy",
        "policy",
        name,
        serving.policy_names(run),
        _open_policy,
        170,
        help=f"{about[0].upper()}{about[1:]}.",
    )
    study = run.open_study()
    versions = serving.agent_versions(study, name) if study else {}
    current = run.policy
    if study and versions:
        subject, step = study.locate(run.policy)
        current = str(PolicyName(name, subject.seed, step))
    _select(
        "Checkpoint",
        "checkpoint",
        current,
        list(versions),
        _open_policy,
        250,
        format_func=lambda version: versions.get(version, "not trained here"),
        disabled=not versions,
    )


def _open_seed(seed: int) -> None:
    state.switch(state.run().vary(seed=seed), state.place().request)


def _open_load(load: float) -> None:
    """The warm-up grows with the load, so this starts anew, unless there are changes to look at."""
    run = state.run()
    state.switch(run.at_load(load), state.request() if run.interventions else None)


def _traffic(run: Run) -> None:
    if traces := serving.trace_files(run):
        _select(
            "Traffic",
            "trace",
            run.trace or "",
            ["", *traces.values()],
            lambda new: state.switch(replace(state.run(), trace=new or None, interventions=())),
            170,
            format_func=lambda path: Path(path).name or "random",
        )
    if run.trace:
        return
    bound(
        number_input,
        "run_seed",
        min(run.seed, MAX_SEED),
        _open_seed,
        label="Traffic seed",
        min_value=0,
        max_value=MAX_SEED,
        width=130,
    )
    scenario = run.open_scenario()
    real = f", {scenario.real_load:.0f} real" if scenario.truncate_holding else ""
    bound(
        number_input,
        "run_load",
        float(scenario.load),
        _open_load,
        label=f"Load (Erlang{real})",
        min_value=min(1e-6, float(scenario.load)),  # a network may have no random traffic
        max_value=MAX_LOAD,
        step=50.0 if scenario.load > 100 else 1.0,
        format="%g",
        width=160,
    )
