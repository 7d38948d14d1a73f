"""The parts of the answer that the page folds away."""

from __future__ import annotations

from functools import partial

from xrlcore.diagnosis.findings import Findings
from xrlcore.diagnosis.forks import is_slow
from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.text.forks import fork_method, fork_rows, fork_sentence
from xrlcore.diagnosis.text.opinions import opinion_rows, opinions_sentence
from xrlcore.diagnosis.text.routes import route_rows, routes_sentence
from xrlcore.diagnosis.text.shares import share_rows, shares_method, shares_sentence
from xrlcore.report.parts import Drawing, Section, Table
from xrlcore.report.why import charts
from xrlcore.report.why.choices import Choices

ROUTES = "Each route"
LINKS = "Each link's share"
OPINIONS = "Second opinions"
REASONS = "The policy's own reasons"
FORK = "Did the choice pay?"


def routes(findings: Findings, choices: Choices) -> Section:
    diagnosis = findings.diagnosis
    caption = "The largest gap is the longest run of slots that is free on every link."
    table = Table("routes", route_rows(diagnosis), caption)
    return Section(ROUTES, routes_sentence(diagnosis), [table])


def links(findings: Findings, choices: Choices) -> Section:
    return link_shares(findings.diagnosis)


def link_shares(obstacles: Obstacles) -> Section:
    if not obstacles.shares.by_link:
        return Section(LINKS, shares_sentence(obstacles))
    draw = partial(charts.link_forces, obstacles)
    plot = Drawing("link_shares", draw, shares_method(obstacles), share_rows(obstacles))
    return Section(LINKS, shares_sentence(obstacles), [plot])


def second_opinions(findings: Findings, choices: Choices) -> Section | None:
    if not findings.opinions:
        return None
    opinions = findings.diagnosis.moment, findings.opinions, findings.replayed
    caption = "This exact state tests the one decision."
    if findings.replayed is not None:
        caption += (
            " A policy's own run tests its earlier choices too; one that carried this request "
            "may have rejected others."
        )
    table = Table("second_opinions", opinion_rows(*opinions), caption)
    return Section(OPINIONS, opinions_sentence(*opinions), [table])


def fork(findings: Findings, choices: Choices) -> Section | None:
    replay, moment = findings.diagnosis.replay, findings.diagnosis.moment
    if not choices.slow_fork and is_slow(replay, moment):
        return Section(FORK, "Not tested: with this policy and network, it may take minutes.")
    if (found := findings.fork) is None:
        return None
    draw = partial(charts.fork, found, moment.network.k)
    caption = f"Above zero is worse than the action taken. {fork_method(found)}"
    plot = Drawing("forks", draw, caption, fork_rows(moment, found))
    return Section(FORK, fork_sentence(moment, found), [plot])
