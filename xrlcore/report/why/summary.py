"""The part of the answer that fits one screen: verdict, blame, picture, blockers and remedies."""

from __future__ import annotations

from functools import partial

from xrlcore.diagnosis.findings import Findings
from xrlcore.diagnosis.text.blame import blame_sentence
from xrlcore.diagnosis.text.blockers import blocker_text, blockers_sentence
from xrlcore.diagnosis.text.labels import lightpath_label
from xrlcore.diagnosis.text.remedies import advice
from xrlcore.diagnosis.text.routes import by_hand_sentence, route_sentence
from xrlcore.diagnosis.text.what_if import early_note, what_if_sentence
from xrlcore.diagnosis.what_if import released
from xrlcore.plots.miss import route_map, stacked_spectra
from xrlcore.report.parts import Drawing, Item, Section
from xrlcore.report.study.headlines import loss_note
from xrlcore.report.why.choices import Choices


def verdict(findings: Findings, choices: Choices) -> Section:
    diagnosis, run = findings.diagnosis, findings.diagnosis.run
    notes = [loss_note(run), what_if_sentence(run, diagnosis.moment.number), early_note(run)]
    return Section(*diagnosis.verdict, list(filter(None, notes)))


def blame(findings: Findings, choices: Choices) -> Section | None:
    if findings.diagnosis.moment.accepted:
        return None
    return Section("Was the policy to blame?", blame_sentence(findings))


def pictures(findings: Findings, choices: Choices) -> Section | None:
    """The map, then the spectrum."""
    diagnosis, moment = findings.diagnosis, findings.diagnosis.moment
    if moment.by_hand:
        x, sentence = None, by_hand_sentence(moment)
    elif diagnosis.checks:
        x = _route(findings, choices)
        sentence = route_sentence(diagnosis, x)
    else:
        return None
    map_caption = "Thicker links are fuller."
    if diagnosis.shares.by_link:
        map_caption = "Red is each link's share of the rejection."
    elif x is not None and diagnosis.checks[x].bottlenecks:
        map_caption += " A red badge marks a bottleneck."
    spectra_caption = "Each bar is a lightpath, red if it is in the way."
    if diagnosis.network.reserved.any():
        spectra_caption += " Hatched slots are reserved."
    drawings = [
        Drawing("map", partial(route_map, diagnosis, x), map_caption),
        Drawing("stack", partial(stacked_spectra, diagnosis, x), spectra_caption),
    ]
    return Section("Where", sentence, drawings)


def in_the_way(findings: Findings, choices: Choices) -> Section | None:
    diagnosis, title = findings.diagnosis, "What was in the way"
    miss = diagnosis.in_the_way(_route(findings, choices))
    if diagnosis.moment.by_hand:
        return None
    if miss is None:
        return Section(title, blockers_sentence(diagnosis, miss)) if diagnosis.checks else None
    if not miss.blockers:
        return None
    placements = findings.placements(miss) or [None] * len(miss.blockers)
    items = [
        Item(
            lightpath_label(diagnosis.network, lightpath),
            blocker_text(diagnosis, lightpath, placement),
            what_if=released(diagnosis.moment, lightpath.request),
            request=None if lightpath.in_inventory else lightpath.request,
        )
        for lightpath, placement in zip(miss.blockers, placements, strict=True)
    ]
    return Section(title, blockers_sentence(diagnosis, miss), items)


def remedies(findings: Findings, choices: Choices) -> Section | None:
    diagnosis = findings.diagnosis
    if diagnosis.moment.accepted:
        return None
    found = findings.get("Searching for room", lambda _: advice(diagnosis), quick=True)
    return Section("Remedies", "", [Item(*each) for each in found or ()])


def _route(findings: Findings, choices: Choices) -> int:
    return findings.diagnosis.focus.route if choices.route is None else choices.route
