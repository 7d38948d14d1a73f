"""A run's surrogate on a page: fitted on demand, and its account of one decision."""

from __future__ import annotations

import streamlit as st

from ui import fields, show
from ui.background import later
from xrlcore.attribution.choices import TARGETS, Target
from xrlcore.attribution.imitation import Attribution, SurrogateExplanations
from xrlcore.pipeline import explained
from xrlcore.pipeline.runs import Run
from xrlcore.plots.attribution import feature_pushes, force_plot, waterfall
from xrlcore.sim.features import action_labels
from xrlcore.sim.replay import Moment
from xrlcore.text import escape_markdown

WHAT_SHAP_IS = (
    "A *surrogate* is a tree model that imitates the policy. SHAP splits its score for an action "
    "into one push for each feature."
)
TARGET_LABELS = {"outcome": "What happened", "action": "What it chose"}
TARGET_HELP = (
    "**What happened** (`outcome`) counts every request that was not carried as rejected. "
    "**What it chose** (`action`, the paper's label) counts only the reject action."
)


def choose_target() -> Target:
    label = TARGET_LABELS.__getitem__
    return fields.select(
        "Explain", "target", TARGETS, format_func=label, help=TARGET_HELP, width=170
    )


def explanations_of(run: Run, target: Target = "outcome") -> SurrogateExplanations | None:
    """None while a surrogate is being fitted; its progress then stands here."""
    return explained.stored_explanations(run, target) or later(
        ("surrogate", run.open_policy(), target),
        f"Fitting a surrogate of {run.policy}. It is kept for next time.",
        lambda progress: explained.explanations(run, target, progress),
    )


def show_agreement(attribution: Attribution) -> None:
    trusted = attribution.agrees and not attribution.unlike
    say = st.success if trusted else st.warning
    say(
        escape_markdown(attribution.agreement),
        icon=f":material/{'check' if trusted else 'warning'}:",
    )


def show_pushes(
    attribution: Attribution, moment: Moment, action: int, with_waterfall: bool = False
) -> None:
    """The force plot towards one action, and perhaps the waterfall below it."""
    name = action_labels(attribution.k)[action]
    if action not in attribution.classes:
        st.info(f"“{name}” never occurred in the surrogate's data, so it has no reasons for it.")
        return
    base, values = attribution.towards(action)
    rows = feature_pushes(moment, values)
    axis = f"The surrogate's score for “{name}” ({attribution.unit})"
    caption = f"**Force plot.** Red features push towards “{name}”, blue away; longer is stronger."
    show.chart(force_plot(base, rows, axis), caption, "force_plot", rows)
    if with_waterfall:
        caption = "**Waterfall.** Read upwards, from the average (dashed) to this request's score."
        show.chart(waterfall(base, rows, axis), caption, "waterfall", rows)
