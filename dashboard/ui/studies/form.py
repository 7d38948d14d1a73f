"""The form for a new study. Its fields come from `StudySettings`, as the command's options do."""

from __future__ import annotations

from typing import Any, get_origin

import streamlit as st

from ui import fields, state
from xrlcore import serving
from xrlcore.errors import InputError
from xrlcore.limits import MAX_LOAD
from xrlcore.pipeline.execution.jobs import look
from xrlcore.pipeline.execution.proposal import Proposal, explainable, suggested_name
from xrlcore.pipeline.execution.run_study import INSTALL_TRAIN, can_train
from xrlcore.pipeline.methods import RECIPES
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.settings import OPTIONS, QUICK, StudySettings
from xrlcore.policies.registry import AGENTS
from xrlcore.text import duration, escape_markdown, plural
from xrlcore.threads import core_count

_ON_TOP = ("variants", "seeds", "recipe")
_KEPT: dict[str, Any] = {"persist_state": "session"}  # a draft outlasts a visit to another page


def new_study() -> None:
    st.markdown("#### New study")
    st.caption("A study trains agents on one scenario, measures them, and explains them.")
    try:
        with fields.form("study"):
            _summary(_form())
    except (InputError, OSError) as error:
        st.error(escape_markdown(error), icon=":material/error:")


def _form() -> Proposal:
    run, name = _scenario()
    changes = {"variants": _field("variants", StudySettings(), "")}
    left, middle, right = st.columns([3, 4, 4])
    usual = StudySettings().for_network(len(run.open_scenario().topology.nodes)).recipe.name
    recipe = middle.selectbox(
        "Recipe",
        list(RECIPES),
        list(RECIPES).index(usual),
        key=f"study_recipe_{usual}",
        help=OPTIONS["recipe"].description,
        **_KEPT,
    )
    with left:
        changes["seeds"] = _field("seeds", StudySettings(), "")
    about = "Quick is enough to see every page work, and too little to judge an agent."
    budget = right.segmented_control(
        "Budget",
        ["Quick", "Full"],
        default="Full",
        required=True,
        key="budget",
        help=about,
        **_KEPT,
    )
    defaults = StudySettings() if recipe == usual else StudySettings(recipe=recipe)
    if budget == "Quick":
        defaults = defaults.quick()
    # A new budget resets the sizes, and a new scenario has other imported agents.
    scopes = dict.fromkeys(QUICK, budget + recipe) | {"policies": run.scenario}
    offered = [*explainable(run), *serving.Served.current().policies]
    with st.expander("All settings"):
        columns = st.columns(2, vertical_alignment="top")
        rest = (key for key in OPTIONS if key not in _ON_TOP)
        for index, key in enumerate(rest):
            with columns[index % 2]:
                changes[key] = _field(key, defaults, scopes.get(key, ""), offered)
    return Proposal(name, run.scenario, run.overrides, defaults.replace(**changes))


def _scenario() -> tuple[Run, str]:
    """At first the viewer's own scenario, with whatever they changed in it."""
    current, names = state.run(), serving.scenario_names()
    first, second, third = st.columns([4, 3, 4])
    scenario = first.selectbox(
        "Scenario",
        names,
        names.index(current.scenario) if current.scenario in names else 0,
        key=f"study_scenario_{current.scenario}",
        help="To train on a network of your own, save it on the Network page.",
        **_KEPT,
    )
    run = Run(scenario, overrides=current.overrides if scenario == current.scenario else ())
    usual = float(run.open_scenario().load)
    with second:
        key, limits = f"study_load_{scenario}_{usual}", {"min_value": 1e-6, "max_value": MAX_LOAD}
        load = fields.number_input(
            "Load (Erlang)", key, usual or None, step=50.0, format="%g", **limits, **_KEPT
        )
    name = third.text_input(
        "Name", suggested_name(scenario), max_chars=40, key=f"study_name_{scenario}", **_KEPT
    )
    if load is None:
        raise InputError("This scenario has no load. Enter the one at which agents should train.")
    return run.at_load(load), name


def _field(key: str, defaults: StudySettings, scope: str, offered: list[str] | None = None) -> Any:
    field, value = OPTIONS[key], getattr(defaults, key)
    shared: dict[str, Any] = {
        "label": key.replace("_", " ").capitalize(),
        "key": f"study_{key}_{scope}",
        "help": field.description,
        **_KEPT,
    }
    if isinstance(value, bool):
        return st.toggle(value=value, **shared)
    if get_origin(field.annotation) is not tuple:
        low, high = (
            next((getattr(rule, side) for rule in field.metadata if hasattr(rule, side)), None)
            for side in ("ge", "le")
        )
        step = max(10 ** (len(str(value)) - 2), 1)
        return fields.number_input(
            initial=value, min_value=low, max_value=high, step=step, **shared
        )
    if key == "variants":
        choices = list(AGENTS)
        lines = (f"- **{name}**: {AGENTS[name].description}" for name in choices)
        shared["help"] += "\n\n" + "\n".join(lines)
        picked = st.pills(options=choices, selection_mode="multi", default=value, **shared)
        return [choice for choice in choices if choice in picked]
    options = list(dict.fromkeys(offered or ()))
    return st.multiselect(options=options, default=value, placeholder="None", **shared)


def _summary(proposal: Proposal) -> None:
    if state.view_only():
        st.info(
            "This dashboard is view-only, so it starts no studies. Its owner can allow that with "
            "`xrl dashboard --allow-jobs`. On your own machine, run:"
        )
        st.code(proposal.command(proposal.folder.name), "sh", wrap_lines=True)
        return
    lacks_extra = not can_train() and bool(proposal.settings.definitions)
    if lacks_extra:
        st.warning(
            f"PPO agents need the `train` extra. In a clone of xrlcore, run `{INSTALL_TRAIN}`, "
            "then reload this page. The priced agent trains without it."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        is_started = st.button(
            "Start",
            key="start_study",
            type="primary",
            icon=":material/play_arrow:",
            disabled=lacks_extra,
        )
        st.markdown(
            f"About **{duration(proposal.seconds())}** on {plural(core_count(), 'idle core')}. "
            f"It will be called **{escape_markdown(proposal.folder.name)}**."
        )
    if is_started:
        _start(proposal)
    st.caption("It carries on if you close this tab or stop the dashboard. The same, as a command:")
    st.code(proposal.command(), "sh", wrap_lines=True)


def _start(proposal: Proposal) -> None:
    # A second click on the same form, while its study runs, is a slip.
    earlier, folder = st.session_state.get("study_started", (None, None))
    if earlier == proposal and look(folder).state == "running":
        raise InputError(f"This study is already running, as {folder.name!r}.")
    st.session_state.study_started = proposal, proposal.start()
    st.rerun()
