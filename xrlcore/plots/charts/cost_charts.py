"""What each option of one decision cost, and where the choice won or lost against another."""

from __future__ import annotations

import altair as alt
import pandas as pd

from xrlcore.diagnosis.costs import Costs, Option
from xrlcore.diagnosis.text.costs import TERMS, amount, fold, option_label, option_path, phrase
from xrlcore.plots.theme import NEUTRAL, REJECT, VERDICT_COLOURS

TERM_COLOURS = dict(zip(TERMS, ("#2f7fe0", "#e69f00", "#a764d9", "#17b0c4", REJECT), strict=True))
MOST_PARTS = 3  # named on each side; the others are summed
_ROW = alt.Step(24)


def options_chart(costs: Costs) -> alt.LayerChart:
    """A bar for each option, cheapest first, split by term."""
    options = costs.contenders
    labels = [
        f"{'✓ ' if option == costs.chosen else ''}{option_label(option)}" for option in options
    ]
    rows = pd.DataFrame(
        {
            "Option": label,
            "Path": option_path(costs, option),
            "Term": TERMS[term],
            "Cost": cost,
            "Total": costs.cost(option),
        }
        for label, option in zip(labels, options, strict=True)
        for term, cost in (costs.by_term(option) or {"pairs": 0.0}).items()
    )
    terms = [term for term in TERMS if TERMS[term] in set(rows["Term"])]
    names = [TERMS[term] for term in terms]
    scale = alt.Scale(domain=names, range=[TERM_COLOURS[term] for term in terms])
    extent = alt.Scale(domain=[0, 1.12 * rows["Total"].max() or 1], nice=False)
    base = alt.Chart(rows).encode(
        alt.Y("Option:N", sort=labels, title=None, axis=alt.Axis(labelLimit=220))
    )
    bars = (
        base.transform_calculate(rank=f"indexof({names}, datum.Term)")
        .mark_bar()
        .encode(
            alt.X("Cost:Q", title=f"Cost ({costs.policy.unit})", scale=extent),
            alt.Color("Term:N", scale=scale, title=None).legend(orient="top", columns=2),
            alt.Order("rank:Q"),
            tooltip=["Option", "Path", "Term", *_numbers("Cost", "Total")],
        )
    )
    totals = (
        base.transform_aggregate(total="max(Total)", groupby=["Option"])
        .mark_text(align="left", dx=4, color=NEUTRAL)
        .encode(alt.X("total:Q"), alt.Text("total:Q", format=",.2f"))
    )
    return alt.layer(bars, totals).properties(height=_ROW)


def parts_chart(costs: Costs, other: Option) -> alt.Chart:
    """How much less, or more, the choice cost than another option, by link and pair."""
    every = costs.parts(other)
    won, lost = ([part for part in every if sign * part.saving > 0] for sign in (1, -1))
    parts = fold(won, MOST_PARTS) + fold(lost, MOST_PARTS)
    sides = {
        "Favours the choice": VERDICT_COLOURS["accepted"],
        "Favours the other": NEUTRAL,
    }
    rows = pd.DataFrame(
        [
            (
                phrase(part)[0].upper() + phrase(part)[1:],
                part.note,
                amount(part.chosen),
                amount(part.other),
                part.saving,
                list(sides)[part.saving < 0],
            )
            for part in parts
        ],
        columns=["Part", "State", "The choice", "The other", "Saving", "Side"],
    )
    scale = alt.Scale(domain=list(sides), range=list(sides.values()))
    return (
        alt.Chart(rows, height=_ROW)
        .mark_bar()
        .encode(
            alt.X("Saving:Q", title=f"Saved by the choice ({costs.policy.unit})"),
            alt.Y("Part:N", sort=None, title=None, axis=alt.Axis(labelLimit=300)),
            alt.Color("Side:N", scale=scale, title=None).legend(orient="top"),
            tooltip=["Part", "State", "The choice", "The other", *_numbers("Saving")],
        )
    )


def _numbers(*fields: str) -> list[alt.Tooltip]:
    return [alt.Tooltip(f"{field}:Q", format=",.3f") for field in fields]
