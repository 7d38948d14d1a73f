"""Every study, how far it has got, and what can be done with it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from ui import show, state
from xrlcore import serving
from xrlcore.errors import InputError
from xrlcore.pipeline.execution import jobs
from xrlcore.pipeline.execution.jobs import Job
from xrlcore.serving import Place
from xrlcore.text import duration, escape_markdown, some

_SHOWN = 6  # of the user's studies, until they ask for all
_BADGES: dict[str, tuple[str, Any, str]] = {
    "running": ("Running", "blue", "sync"),
    "finished": ("Finished", "green", "check"),
    "new": ("Not trained", "gray", "draft"),
    "cancelled": ("Cancelled", "orange", "pause"),
    "stopped": ("Unfinished", "orange", "pause"),
    "failed": ("Failed", "red", "error"),
    "damaged": ("Damaged", "red", "error"),
    "newer": ("Newer format", "violet", "upgrade"),
}


def studies() -> None:
    found = jobs.all_jobs()
    own = [job for job in found if not job.is_shipped]
    st.markdown("#### Your studies")
    if refusal := st.session_state.pop("job_refusal", None):
        st.error(escape_markdown(refusal), icon=":material/error:")
    if not own:
        st.caption("None yet. A study that you start appears here, with its learning curves.")
    _cards(own[:_SHOWN])
    if own[_SHOWN:] and st.toggle(f"Show {len(own) - _SHOWN} older", key="older_studies"):
        _cards(own[_SHOWN:])
    if shipped := [job for job in found if job.is_shipped]:
        st.markdown("#### Shipped studies")
        _cards(shipped)


def _cards(found: list[Job]) -> None:
    for job in found:
        with st.container(border=True, gap="xsmall", key=f"card_{job.name}"):
            _heading(job)
            if job.state == "running":
                _watch(job.folder)
            elif job.message:
                st.markdown(f":red[{escape_markdown(job.message)}]")


def _heading(job: Job) -> None:
    label, colour, icon = _BADGES[job.state]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{escape_markdown(job.name)}**", width="content")
        st.badge(label, color=colour, icon=f":material/{icon}:")
        st.space("stretch")
        if job.state == "running":
            _action("Cancel", "stop", jobs.cancel, job)
        elif job.can_resume:
            _action("Repair" if job.state == "damaged" else "Resume", "resume", jobs.resume, job)
        if job.study:
            with st.popover("Open in", icon=":material/open_in_new:", key=f"open_{job.name}"):
                for page in ("live", "why", "assess", "compare", "explain", "network"):
                    if st.button(page.title(), key=f"open_{job.name}_{page}", type="tertiary"):
                        state.open_page(page, Place(serving.default_run(job.name)))
    if job.study:
        st.caption(escape_markdown(job.summary()))


def _action(label: str, icon: str, act: Callable[[Path], None], job: Job) -> None:
    def clicked() -> None:
        try:
            act(job.folder)
        except (InputError, OSError) as error:
            st.session_state.job_refusal = str(error)

    if not state.view_only():
        key = f"{label.lower()}_{job.name}"
        st.button(label, key=key, on_click=clicked, icon=f":material/{icon}:")


@st.fragment(run_every=1.5)
@state.messages()
def _watch(folder: Path) -> None:
    job = jobs.look(folder)
    if job.state != "running":
        st.rerun()
    st.progress(job.status.fraction if job.status else 0.0, _progress_text(job))
    for failure in job.status.failures if job.status else ():
        st.markdown(f":red[{escape_markdown(failure)}]")
    if curves := job.curves():
        from xrlcore.plots.charts.training import training_chart

        caption = "Lower is better. In training, PPO agents also try routes that they rate less."
        show.chart(training_chart(curves), caption, f"training_{job.name}")


def _progress_text(job: Job) -> str:
    status = job.status
    if status is None:
        return "Starting"
    doing = job.doing()
    now = f" Now {escape_markdown(some(doing, 3))}." if doing else ""
    return f"**{status.fraction:.0%}**, about {duration(status.seconds_left)} left.{now}"
