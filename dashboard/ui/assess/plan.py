"""What to buy: the cheapest upgrades found, and a way to watch the upgraded network."""

from __future__ import annotations

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ui import state
from ui.assess.findings import job_key, side_by_side
from ui.background import later
from ui.uploads import upload
from xrlcore.assessment.stored import runner_of
from xrlcore.assessment.upgrades import text
from xrlcore.assessment.upgrades.costs import FibreCosts, read_costs
from xrlcore.assessment.upgrades.plan import Plan, free_alternatives, plan_upgrades
from xrlcore.inputs.notes import gathering
from xrlcore.pipeline.runs import Run
from xrlcore.progress import Progress
from xrlcore.report.assessment.plan import plan_section
from xrlcore.serving import Place
from xrlcore.text import escape_markdown


def show_plan(run: Run, target: float, bar: DeltaGenerator) -> None:
    costs = _costs(run, bar)
    answer, alternatives, evidence = st.container(), st.container(), st.container()
    with alternatives:
        rivals = later(
            ("alternatives", job_key(run)),
            "Trying the other policies",
            lambda progress: free_alternatives(runner_of(run), run.policy, progress),
        )
        if rivals is None:
            return
        sentence = text.alternatives_sentence(rivals, target, run.open_scenario())
        st.markdown(escape_markdown(sentence))
    with answer:
        if (plan := _plan(run, target, costs)) is None:
            return
        found = plan_section(plan)
        st.markdown(f"##### {escape_markdown(found.answer)}", anchors=False)
    if plan.upgrades:
        with evidence:
            if st.button(
                "Watch the upgraded network", type="primary", icon=":material/play_arrow:"
            ):
                state.open_page("live", Place(plan.condition.run(run)))
            side_by_side(found.parts)


def _plan(run: Run, target: float, costs: FibreCosts) -> Plan | None:
    news = ["Trying upgrades"]

    def tell(upgrades: tuple[int, ...], blocking: float) -> None:
        news.append(text.so_far(costs, upgrades, blocking))

    def search(progress: Progress) -> Plan:
        return plan_upgrades(runner_of(run), run.policy, target, costs, progress, tell)

    key = "plan", job_key(run), target, costs.are_km, tuple(costs.by_link.items())
    return later(key, lambda: news[-1], search)


def _costs(run: Run, bar: DeltaGenerator) -> FibreCosts:
    file = None
    if not state.view_only():
        with bar.popover("Costs", icon=":material/payments:"):
            about = "Columns source, target and cost. A link that is left out is not upgraded."
            label = "What another fibre costs on each link. Without a table, its km."
            file = upload(label, "costs", ("csv", "tsv", "txt", "xlsx", "xls"), about)
    with gathering(pass_on=False) as notes:
        costs = read_costs(file, run.open_scenario().topology)
    for note in notes:
        st.caption(escape_markdown(note))
    return costs
