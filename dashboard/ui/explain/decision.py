"""One decision: its force plot by link or by feature, and its waterfall."""

from __future__ import annotations

import streamlit as st

from ui import changes, fields, show, state
from ui.explain.method import Method, choose_action, choose_method, surrogate_of, trust
from ui.verdict import verdict_lines
from xrlcore.attribution import captions
from xrlcore.attribution.explanations import Pushes, own_pushes
from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.pipeline.runs import Run
from xrlcore.plots.charts.attribution import feature_pushes, force_plot, waterfall
from xrlcore.report.why.details import link_shares
from xrlcore.serving import Place
from xrlcore.sim.features import action_labels
from xrlcore.sim.replay import Moment
from xrlcore.text import escape_markdown


def decision_view(run: Run) -> None:
    moment = state.moment()
    changes.banner()
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        fields.bound(
            fields.number_input,
            "request",
            moment.number,
            lambda number: state.go(request=number),
            label="Request",
            min_value=0,
            max_value=run.replay().length - 1,
            width=150,
        )
        by_link = moment.verdict == "no_room" and _choose_players(moment) == "link"
        if moment.policy.uses_features and not by_link:
            k = moment.policy.columns.k
            taken = k if moment.verdict == "no_room" else moment.action
            action = choose_action(k, taken, "towards")
            method = choose_method([run], action)
        st.page_link(
            "app_pages/why.py",
            label="The full answer, on Why",
            icon=":material/troubleshoot:",
            query_params=state.link_query(Place(run, moment.number)),
        )
    obstacles = Obstacles(moment)
    verdict_lines(obstacles, "decision")
    if by_link:
        section = link_shares(obstacles)
        for part in section.parts or [section.answer]:  # the verdict has named the link
            show.part(part)
    elif not moment.policy.uses_features:
        from ui.priced import show_costs

        show_costs(moment)
    elif method.by_surrogate:
        _by_surrogate(run, moment, method, action)
    else:
        pushes = own_pushes(moment, method.target, run.replay().traffic)
        _plots(pushes, moment, action, captions.quantity(action, k, method.target))


def _choose_players(moment: Moment) -> str:
    other = "By feature" if moment.policy.uses_features else "By cost"
    labels = {"link": "By link", "feature": other}
    return fields.select(
        "Rejection",
        "by",
        labels,
        widget=st.segmented_control,
        format_func=labels.get,
        required=True,
    )


def _by_surrogate(run: Run, moment: Moment, method: Method, action: int) -> None:
    if not (found := surrogate_of(run, method)):
        return
    account, name = found.of(moment), action_labels(found.k)[action]
    if account.agrees and not account.unlike:
        st.success(escape_markdown(account.agreement), icon=":material/check:")
    else:
        st.warning(escape_markdown(account.agreement), icon=":material/warning:")
    if action in account.classes:
        _plots(account, moment, action, f"{found.family}'s score for “{name}” ({account.unit})")
        st.caption(trust(found, run, action))
    else:
        st.info(f"“{name}” never occurred in the surrogate's data, so it has no reasons for it.")


def _plots(pushes: Pushes, moment: Moment, action: int, axis: str) -> None:
    base, values = pushes.towards(action)
    rows, name = feature_pushes(moment, values), action_labels(moment.policy.columns.k)[action]
    caption = f"**Force plot.** Red features push towards “{name}”, blue away; longer is stronger."
    show.chart(force_plot(base, rows, axis), caption, "force_plot", rows)
    caption = "**Waterfall.** Read upwards, from the average (dashed) to this request."
    show.chart(waterfall(base, rows, axis), caption, "waterfall", rows)
