"""Live can be read on a projector and on a phone, and all of it shows one request."""

import pytest

from support.browser import click, settle, unreadable


@pytest.mark.parametrize(
    "query",
    [
        "policy=allowed@0:0&request=3244&do=cut:3200:9:10&do=inject:3250:4:14:400",  # long texts
        "policy=priced&versus=allowed@0:0&request=3244",
        "policy=ksp-ff&scenario=deeprmsa-cost239&set=k=10",  # 26 links
        "policy=mscl&scenario=carrier",
        'set=fibres=[["12","14",2]]',  # the banner of an upgraded network
        "scenario=paper&policy=allowed",  # the note on an agent that a heuristic beats
    ],
)
def test_live_fits_a_projector_and_nothing_jumps(dashboard, tab, query):
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.goto(f"{dashboard}/live?{query}")
    table = tab.locator(".routes")
    table.wait_for()
    settle(tab)
    assert not unreadable(tab)
    assert tab.get_by_test_id("stMain").evaluate("main => main.scrollHeight") <= 720
    for banner in tab.locator(".st-key-banner").all():
        assert banner.bounding_box()["height"] < 54  # it stays in the row of page links
    box = table.bounding_box()
    click(tab, "Step")
    assert table.bounding_box() == box

    tab.set_viewport_size({"width": 390, "height": 844})
    assert not unreadable(tab)
    assert tab.locator(".spectrum svg").first.bounding_box()["width"] > 150


@pytest.mark.parametrize(
    "address", ["why?request=3236", "assess?view=who-is-refused", "compare?view=features"]
)
def test_charts_can_be_read_on_a_projector(dashboard, tab, address):
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.goto(f"{dashboard}/{address}")
    tab.locator(".marks").first.wait_for()
    settle(tab)
    assert not unreadable(tab)


def test_during_play_the_verdict_is_that_of_the_map(dashboard, tab):
    tab.goto(f"{dashboard}/live?speed=8")
    view = tab.locator(".live-view").evaluate_handle("view => view.getRootNode()")
    tab.get_by_role("button", name="Play").click()
    frames = view.evaluate(
        """async root => {
          const frames = new Map();
          while (frames.size < 6) {
            await new Promise(requestAnimationFrame);
            const ends = [...root.querySelectorAll('.map text[font-weight]')];
            const frame = [root.querySelector(".verdict").innerText, ends.map(e => e.textContent)];
            frames.set(String(frame), frame);
          }
          return [...frames.values()];
        }"""
    )
    for verdict, (one, other) in frames:
        assert f"{one} to {other}" in verdict or f"{other} to {one}" in verdict
